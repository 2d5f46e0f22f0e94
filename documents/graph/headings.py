"""Notices that someone has edited an entity's heading, which looks like its name and is not."""

from documents.graph.facts import quoted
from documents.kinds import DocumentKind
from documents.markdown.structure import read_structure
from documents.models import Document


def heading_warnings(document: Document, *, before: str, after: str) -> list[str]:
    """Warn if an edit from one text to another has changed the heading and left the entity's name."""
    if document.kind != DocumentKind.ENTITY:
        return []
    if _heading(after) in ("", _heading(before), " ".join(document.title.split())):
        return []
    return [
        f"The entity is still named {quoted([document.title])}, because its name is its title and not its "
        "heading. To rename it, edit it again and change Title. Its relations then follow."
    ]


def _heading(content: str) -> str:
    return next((one.text for one in read_structure(content).headings if one.level == 1), "")
