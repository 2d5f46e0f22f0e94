"""Lets one side of a pair in the review supersede the other."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from base.paths import join
from base.projects import project_folder
from documents import writing
from documents.lookup import find_document
from documents.markdown.structure import read_structure
from documents.models import Document
from documents.sections import positions_under
from operations.documents.superseding import Superseding
from search.models import Shelf
from search.querying.hits import Hit
from spaces.access import Access

UPDATES = "/updates"


class Plan(NamedTuple):
    target: str  # As `supersedes` takes it.
    needs_note: bool  # An entry or a session cannot declare anything, so a new note repeats its statement.


def plan_superseding(documents: Mapping[int, Document], *, kept: Hit, outdated: Hit) -> Plan | None:
    """Choose the smallest text that holds the outdated statement. None if that holds the kept one too."""
    needs_note, is_one_text = kept.shelf == Shelf.ENTRIES, kept.path == outdated.path
    whole = None if is_one_text else Plan(outdated.path, needs_note)
    document = documents.get(outdated.ref) if outdated.shelf == Shelf.DOCUMENTS else None
    if not (document and outdated.heading):
        return whole
    structure = read_structure(document.content)
    # Where several sections have one heading, the one above tells them apart.
    for above in dict.fromkeys(["", *(f"{heading.text}#" for heading in structure.headings)]):
        name = above + outdated.heading
        if outdated.position in (section := positions_under(structure, name)):
            if name == document.title:
                return whole
            holds_both = is_one_text and kept.position in section
            return None if holds_both else Plan(f"{outdated.path}#{name}", needs_note)
    return None


def supersede(access: Access, *, path: str, target: str) -> None:
    superseding = Superseding(access, path, None, adding=[target])
    superseding.check(writing.set_fields(access, path=path, given=superseding.given))


def supersede_by_new_note(access: Access, *, kept: Hit, outdated: Hit, target: str) -> str:
    """Write the kept statement as a note that supersedes the target, and return that note's path."""
    project = kept.project or outdated.project
    first = join((project_folder(project) if project else "") + UPDATES, f"{kept.written_at:%Y-%m-%d}")
    path = next(
        one for one in chain([first], writing.numbered_paths(first)) if not find_document(access, one)
    )
    subject = ", ".join(dict.fromkeys(filter(None, [outdated.title, outdated.heading])))
    content = f"# Update: {subject}\n\n{kept.snippet}\n\nFrom [[{kept.path}]].\n"
    superseding = Superseding(access, path, [target])
    superseding.check(writing.write_document(access, path=path, content=content, given=superseding.given))
    return path
