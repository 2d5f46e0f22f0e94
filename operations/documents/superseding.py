"""Checks the `supersedes` of a write or an edit, and turns it into a field of the next version."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from base.errors import Forbidden, InvalidArgument, Refusal
from base.limits import MAX_PATH_CHARACTERS, MAX_SUPERSEDED
from base.paths import clean_path, path_key
from base.sessions import session_path
from documents.history.versions import revision_at
from documents.indexing import index_documents
from documents.lookup import find_live_document, get_document, live_documents
from documents.markdown.edits import list_headings
from documents.markdown.front_matter import read_front_matter
from documents.markdown.mentions import WIKILINK
from documents.markdown.structure import read_structure
from documents.models import Action, Document
from documents.saving import Saved
from documents.sections import heading_named
from documents.superseding.declarations import (
    SUPERSEDES,
    WITHIN,
    Declaration,
    declarations_of,
    in_front_matter,
    set_by_calls,
)
from documents.superseding.limits import is_visible
from documents.superseding.updating import declaration_in
from journal.entries import get_entry
from journal.sessions.turns import get_turns
from operations.documents.entry_paths import entry_id_at, session_id_at
from operations.documents.hidden import hiding_warnings
from search.models import Supersession
from search.supersessions import successions
from spaces.access import Access

Superseded = Annotated[
    list[Annotated[str, Field(max_length=2 * MAX_PATH_CHARACTERS)]], Field(max_length=MAX_SUPERSEDED)
]


class Superseding:
    """What one call declares. Make it before the save, pass on its `given`, and then call `check`.

    `replacing` takes the place of what earlier calls have set, unless it is None, and `adding` adds to it.
    """

    def __init__(
        self, access: Access, path: str, replacing: Sequence[str] | None, adding: Sequence[str] = ()
    ) -> None:
        self._access, self._path = access, path
        self._named: dict[Declaration, Document | None] = {}
        self._is_stale = False
        self.given: dict[str, Any] = {}
        if replacing is None and not adding:
            return
        access.require_write(path)
        self._named = dict(map(self._find, [*(replacing or []), *adding]))
        document = find_live_document(access, path)
        kept = self._kept(document, replaces=replacing is not None) if document else []
        declared = list(dict.fromkeys(one.stored for one in (*kept, *self._named)))
        if len(declared) > MAX_SUPERSEDED:
            raise InvalidArgument(f"A document may supersede {MAX_SUPERSEDED} texts.", path=path)
        has_any = document and (document.given.get(SUPERSEDES) or _front_matter_of(document))
        if declared or has_any:
            # An empty list is stored only to overrule front matter. None takes the field away.
            self.given[SUPERSEDES] = declared or ([] if document and _front_matter_of(document) else None)
        if document and (folders := document.given.get(WITHIN)):
            named = {one.stored for one in self._named}
            self.given[WITHIN] = {text: folder for text, folder in folders.items() if text not in named}

    def check(self, saved: Saved) -> None:
        """Refuse what the call has declared in vain, and warn of front matter that does.

        Warn too of a new declaration that covers several statements.
        """
        document = saved.document
        if self._is_stale:
            index_documents(self._access.space, {document: read_structure(document.content)})
        in_text = _front_matter_of(document)
        if not (self._named or in_text):
            return
        if in_text and document.given.get(SUPERSEDES) == []:
            saved.warnings.append("The front matter's `supersedes` has no effect, because a call cleared it.")
        elif len(in_text) > MAX_SUPERSEDED:
            saved.warnings.append(f"Only the first {MAX_SUPERSEDED} of `supersedes` count.")
        self._check_each(saved)

    def _check_each(self, saved: Saved) -> None:
        document = saved.document
        circles = {
            edge.target: edge.target_path
            for edge in successions(self._access).circular
            if edge.successor == document.pk
        }
        earlier = _declared_before(saved)
        for row in Supersession.objects.filter(successor=document.pk).order_by("pk"):
            declaration = declaration_in(row)
            if declaration._replace(within="") in self._named:
                if problem := self._problem(row, circles):
                    raise InvalidArgument(f"{declaration} cannot be superseded. {problem}", path=self._path)
            elif row.exact:
                continue
            elif problem := self._problem(row, circles):
                saved.warnings.append(f"The front matter does not supersede {declaration}. {problem}")
                continue
            if declaration.stored not in earlier:
                saved.warnings.extend(hiding_warnings(self._access, row, str(declaration)))

    def _problem(self, row: Supersession, circles: dict[int | str, str]) -> str:
        if declaration_in(row).names_an_entry:
            return "" if row.exact or (row.entry and self._exists(row.entry)) else "There is no such entry."
        if not (target := live_documents(self._access).filter(pk=row.target or 0).first()):
            return f"It names no other document{f' inside {row.within}' * bool(row.within)}."
        if row.heading and row.start == row.stop:
            return f"There is no such heading. {list_headings(read_structure(target.content).headings)}"
        if target.pk in circles:
            return f"That would make a circle, because {target.path} supersedes this document."
        return ""

    def _exists(self, path: str) -> bool:
        try:
            return self._find_entry(path) is not None
        except Refusal:
            return False

    def _find(self, text: str) -> tuple[Declaration, Document | None]:
        """Read `path`, `path#Heading` or `#Heading`. A path may hold a `#` too, so each cut is tried."""
        text = link[1] if (link := WIKILINK.fullmatch(text.strip())) else text.strip()
        if entry := self._find_entry(text):
            return Declaration(entry), None
        cuts = [(text[:place], text[place:].lstrip("# ")) for place, mark in enumerate(text) if mark == "#"]
        name, heading = next(
            (cut for cut in [(text, ""), *cuts[:8]] if self._is_self(cut[0]) or self._is_live(cut[0])),
            cuts[0] if cuts else (text, ""),
        )
        if self._is_self(name):
            if not heading:
                raise InvalidArgument(
                    "A document cannot supersede itself. Name another, or a section of it as #Heading.",
                    path=self._path,
                )
            return Declaration("", heading), None
        try:
            target = get_document(self._access, clean_path(name))
        except Refusal as refusal:
            raise _names_nothing(refusal) from None
        if not self._access.may_write_at(target.path):
            raise Forbidden(
                f"This token may only supersede what is inside {self._access.writable_folder}.",
                path=target.path,
            )
        found = heading_named(read_structure(target.content), heading) if heading else None
        # The heading is kept in the document's own spelling, unless it is given with those above it.
        return Declaration(target.path, found.text if found and "#" not in heading else heading), target

    def _find_entry(self, text: str) -> str | None:
        access = self._access
        try:
            if key := entry_id_at(access, text):
                entry = get_entry(access, key)
                path = entry.path
            elif session := session_id_at(access, text):
                entry, path = get_turns(access, session)[0], session_path(session)
            else:
                return None
        except Refusal as refusal:
            raise _names_nothing(refusal) from None
        access.require_write_in(entry.project)
        return path

    def _is_self(self, name: str) -> bool:
        return not name or path_key(name.strip()) == path_key(self._path)

    def _is_live(self, name: str) -> bool:
        return find_live_document(self._access, f"/{name.strip().lstrip('/')}") is not None

    def _kept(self, document: Document, *, replaces: bool) -> list[Declaration]:
        """List the earlier declarations that stay. A limited token cannot take away what it does not see."""
        rows = {(row.name, row.heading): row for row in Supersession.objects.filter(successor=document.pk)}
        kept = []
        for one in set_by_calls(document.given):
            row, named = rows.get((one.name, one.heading)), self._named.get(one)
            if row and named and row.target != named.pk:  # Another document has the path by now.
                moved = live_documents(self._access).filter(pk=row.target or 0).first()
                kept += [one._replace(name=moved.path)] if moved and not replaces else []
                row.delete()
                self._is_stale = True
            elif not replaces or not is_visible(self._access, one):
                kept.append(one)
        return kept


def _declared_before(saved: Saved) -> set[str]:
    if saved.action == Action.CREATED or not saved.previous_version:
        return set()
    before = revision_at(saved.document, saved.previous_version)
    return {one.stored for one in declarations_of(before.given, read_front_matter(before.content).values)}


def _front_matter_of(document: Document) -> list[Declaration]:
    return in_front_matter(read_front_matter(document.content).values)


def _names_nothing(refusal: Refusal) -> InvalidArgument:
    return InvalidArgument(f"`supersedes` names nothing. {refusal.message}", **refusal.details)
