"""The fields of a reply that say what supersedes a document, and what it supersedes."""

from typing import Any

from pydantic import Field

from documents.markdown.edits import find_heading
from documents.markdown.structure import Structure, read_structure
from documents.models import Document
from documents.sections import heading_named
from operations.core.replies import Part
from search.models import Item, Shelf
from search.supersessions import Edge, Successions, successions
from spaces.access import Access


class SupersededSection(Part):
    heading: str
    superseded_by: str
    start: int = Field(exclude=True)  # Where the section lies in the content.
    end: int = Field(exclude=True)


def succession_of(access: Access, document: Document, *, section: str | None = None) -> dict[str, Any]:
    """Give what supersedes a document, or the section that is read, and what the document supersedes."""
    known = successions(access, around=document.pk)
    successor = known.successor_of(document.pk)
    sections: list[SupersededSection] = []
    if known.sections_of(document.pk):
        structure = read_structure(document.content)
        sections = _sections(known, document, structure)
        if section and not successor:
            start = find_heading(structure, section).start
            successor = next((one.superseded_by for one in sections if one.start <= start < one.end), None)
    declared = {edge.superseded: edge for edge in known.declared_by(document.pk) if _is_there(access, edge)}
    return {
        "superseded_by": successor,
        "superseded_sections": sections or None,
        "supersedes": list(declared) or None,
        "superseded_places": [(edge.target_path, edge.heading) for edge in declared.values()],
    }


def _sections(known: Successions, document: Document, structure: Structure) -> list[SupersededSection]:
    sections = {
        heading.start: SupersededSection(
            heading=edge.heading,
            superseded_by=known.ends(edge)[0].path,
            start=heading.start,
            end=structure.section_end(heading),
        )
        for edge in reversed(known.sections_of(document.pk))
        if (heading := heading_named(structure, edge.heading))
    }
    return [sections[start] for start in sorted(sections)]


def _is_there(access: Access, edge: Edge) -> bool:
    """Check that a superseded entry or session is live, and within a token's limits."""
    entries = access.query(Item).filter(shelf=Shelf.ENTRIES, path=edge.target_path, user_id="")
    return bool(edge.target_item) or entries.exists()
