"""Keeps a folder or project token from superseding what it may not write, and from seeing what it may not."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from documents.history.reversals import Revision
from documents.lookup import find_live_document
from documents.markdown.front_matter import read_front_matter
from documents.superseding.declarations import SUPERSEDES, WITHIN, Declaration, declarations_of, set_by_calls
from documents.superseding.updating import is_entry_within
from spaces.access import Access


def confined(access: Access, revision: Revision, before: Revision | None) -> Revision:
    """Record the token's folder with each declaration that it adds, so that it never reaches further.

    Front matter may name a document that arrives later, so checking it at the write would not be enough.
    """
    if access.change.is_undo or (access.sees_whole_space and WITHIN not in revision.given):
        return revision
    declared = _declared(revision)
    if not access.sees_whole_space:
        earlier = {one._replace(within=""): one for one in _declared(before)} if before and declared else {}
        declared = [earlier.get(one._replace(within="")) or _limited(access, one) for one in declared]
    folders = {one.stored: one.within for one in declared if one.within}
    given = {name: value for name, value in revision.given.items() if name != WITHIN}
    return replace(revision, given=given | ({WITHIN: folders} if folders else {}))


def visible_given(access: Access, given: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out of the fields that calls have set the declarations that a limited token may not know of."""
    if access.sees_whole_space:
        return dict(given)
    shown = {name: value for name, value in given.items() if name not in (SUPERSEDES, WITHIN)}
    visible = [one.stored for one in set_by_calls(given) if is_visible(access, one)]
    return shown | ({SUPERSEDES: visible} if visible or given.get(SUPERSEDES) == [] else {})


def is_visible(access: Access, declaration: Declaration) -> bool:
    """Say whether a caller may know of a declaration that a call has set."""
    if access.sees_whole_space or not declaration.name:
        return True
    if declaration.names_an_entry:
        return bool(access.project) and is_entry_within(
            access.space, declaration.name, access.writable_folder
        )
    return access.sees(declaration.name)


def _declared(revision: Revision) -> list[Declaration]:
    return declarations_of(revision.given, read_front_matter(revision.content).values)


def _limited(access: Access, one: Declaration) -> Declaration:
    if one.names_an_entry:
        is_own = is_visible(access, one)
    else:
        is_own = not one.name or bool(
            one.exact and access.may_write_at(one.name) and find_live_document(access, one.name)
        )
    return one._replace(within="" if is_own else access.writable_folder)
