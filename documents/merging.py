"""Merges one note into another. The caller holds `writing(access.space)`."""

from dataclasses import replace
from typing import Any

from base.errors import Conflict
from base.metadata import clean_tags
from base.paths import name_of, path_key
from documents.attributes import aliases_in, derive_attributes
from documents.given import metadata_to_give
from documents.markdown.combining import combine
from documents.markdown.structure import read_structure
from documents.models import Document
from documents.saving import Saved, save_change
from documents.superseding.declarations import SUPERSEDES, WITHIN
from documents.writing import plan_delete, plan_write
from spaces.access import Access


def merge_documents(access: Access, *, kept: Document, other: Document) -> Saved:
    """Give `kept` all that `other` adds, and its names as aliases, and move `other` to the trash."""
    content = combine(kept.content, other.content, aliases=_aliases(access, kept, other))
    plan = plan_write(kept, path=kept.path, content=content)
    derived = derive_attributes(plan.revision)
    if derived.structure.front_matter.problem:
        raise Conflict(
            f"The front matter of {kept.path} cannot be read, so it cannot take the other note's names. "
            "Correct it first, or keep the other note.",
            path=kept.path,
        )
    # Tags and metadata that a call has set are not in the text.
    given: dict[str, Any] = {}
    if (tags := clean_tags([*derived.tags, *kept.tags, *other.tags])) != derived.tags:
        given["tags"] = tags
    theirs = {key: other.metadata[key] for key in other.given.get("metadata", {}) if key in other.metadata}
    if theirs.keys() - derived.metadata.keys():
        in_text = derive_attributes(replace(plan.revision, given={})).metadata
        given["metadata"] = metadata_to_give(theirs | derived.metadata, in_text)
    if inherited := other.given.get(SUPERSEDES):
        given[SUPERSEDES] = list(dict.fromkeys([*kept.given.get(SUPERSEDES, []), *inherited]))
    if folders := other.given.get(WITHIN):
        given[WITHIN] = folders | kept.given.get(WITHIN, {})
    save_change(access, plan_delete(other))
    revision = replace(plan.revision, given=plan.revision.given | given)
    return save_change(access, replace(plan, revision=revision))


def _aliases(access: Access, kept: Document, other: Document) -> list[str]:
    own, theirs = (aliases_in(read_structure(document.content)) for document in (kept, other))
    is_new_title = path_key(other.title) not in map(path_key, (kept.title, name_of(other.path)))
    return [
        *own,
        other.path,
        *filter(access.sees, other.former_paths),
        *[other.title] * is_new_title,
        *theirs,
    ]
