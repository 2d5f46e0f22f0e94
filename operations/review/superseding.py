"""Lets one side of a pair in the review supersede the other."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from base.paths import join
from base.projects import project_folder
from documents import writing
from documents.lookup import find_document
from documents.markdown.structure import Heading, Structure, read_structure
from documents.models import Document
from documents.sections import heading_named, positions_under
from operations.documents.hidden import statements_at
from operations.documents.superseding import Superseding
from operations.review.replacing import Span, span_of
from search.facts.statements import statements_in
from search.models import SESSION, Shelf
from search.querying.hits import Hit
from spaces.access import Access

UPDATES = "/updates"


class Plan(NamedTuple):
    """How one statement gives way to another. It has a `target`, a `span` or a `refusal`."""

    target: str | None = None  # As `supersedes` takes it.
    needs_note: bool | None = None  # An entry or a session cannot declare anything, so a new note does.
    span: Span | None = None  # The text to replace in the outdated note.
    refusal: str | None = None


def plan_superseding(access: Access, documents: Mapping[int, Document], *, kept: Hit, outdated: Hit) -> Plan:
    """Choose a way that leaves every other statement in force."""
    needs_note = kept.shelf == Shelf.ENTRIES
    if outdated.shelf == Shelf.ENTRIES:
        if kept.path == outdated.path or len(statements_at(access, outdated.path)) > 1:
            noun = "session" if outdated.kind == SESSION else "entry"
            name = f" “{outdated.title}”" if outdated.title and noun == "entry" else ""
            return Plan(refusal=f"The {noun}{name} says more than that, and cannot be edited.")
        return Plan(outdated.path, needs_note)
    if not (document := documents.get(outdated.ref)):
        return Plan(refusal=f"{outdated.path} is gone.")
    structure = read_structure(document.content)
    name = _section_of(structure, outdated)
    is_whole = name in ("", document.title)
    if (
        kept.path == outdated.path
        and kept.heading == outdated.heading
        and (not name or kept.position in positions_under(structure, name))
    ):
        return Plan(refusal="Both statements are in one section.")
    if _is_alone(structure, None if is_whole else heading_named(structure, name), outdated.snippet):
        return Plan(outdated.path if is_whole else f"{outdated.path}#{name}", needs_note)
    if kept.project and not outdated.project:
        return Plan(refusal=f"{outdated.path} is for all projects, and says more than that.")
    if span := span_of(structure, outdated):
        return Plan(span=span)
    return Plan(refusal=f"{outdated.path} has those words more than once.")


def _section_of(structure: Structure, hit: Hit) -> str:
    """Name the section that holds a passage. Of several with one heading, the one above tells which."""
    above = dict.fromkeys(["", *(f"{heading.text}#" for heading in structure.headings)])
    names = (start + hit.heading for start in above if hit.heading)
    return next((name for name in names if hit.position in positions_under(structure, name)), "")


def _is_alone(structure: Structure, heading: Heading | None, statement: str) -> bool:
    """Say whether a section, or else the note, has no words but the statement's. Code and tables count."""
    start = heading.body_start if heading else structure.front_matter.end
    text = structure.content[start : structure.section_end(heading) if heading else None]
    for one in structure.headings:
        text = text.replace(structure.content[one.start : one.body_start], "", 1)
    return not any(map(str.isalpha, " ".join(text.split()).replace(statement, "", 1))) and (
        len(statements_in(text, ())) == 1
    )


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
