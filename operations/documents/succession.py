"""The fields of a reply that say what supersedes a document, and what it supersedes."""

from typing import Any

from documents.markdown.edits import find_heading
from documents.markdown.structure import read_structure
from documents.models import Document
from documents.sections import heading_named
from operations.core.replies import Part
from search.models import Item, Shelf
from search.supersessions import Edge, successions
from spaces.access import Access


class SupersededSection(Part):
    heading: str
    superseded_by: str


def succession_of(access: Access, document: Document, *, section: str | None = None) -> dict[str, Any]:
    """Give `superseded_by`, `superseded_sections` and `supersedes`, for a document or one of its sections."""
    known = successions(access, around=document.pk)
    successor = known.successor_of(document.pk)
    sections: dict[str, str] = {}
    for edge in known.sections_of(document.pk):
        sections.setdefault(edge.heading, known.ends(edge)[0].path)
    if section and sections and not successor:
        structure = read_structure(document.content)
        start = find_heading(structure, section).start
        for name, path in sections.items():
            if (heading := heading_named(structure, name)) and heading.start <= start < structure.section_end(
                heading
            ):
                successor = path
    superseded = [edge.superseded for edge in known.declared_by(document.pk) if _is_there(access, edge)]
    return {
        "superseded_by": successor,
        "superseded_sections": [SupersededSection(heading=h, superseded_by=p) for h, p in sections.items()]
        or None,
        "supersedes": list(dict.fromkeys(superseded)) or None,
    }


def _is_there(access: Access, edge: Edge) -> bool:
    """Check that a superseded entry or session is live, and within a token's limits."""
    entries = access.query(Item).filter(shelf=Shelf.ENTRIES, path=edge.target_path, user_id="")
    return bool(edge.target_item) or entries.exists()
