"""Splits a document into the sections that the index takes, and finds a section by its heading."""

from collections.abc import Iterator

from documents.markdown.headings import trails, trails_named
from documents.markdown.payloads import drawings_in, without_payloads
from documents.markdown.structure import Heading, Structure
from documents.markdown.titles import plain_text
from search.indexing.passages import texts_by_section
from search.indexing.records import Section

HEADING_CHARACTERS = 200


def sections_of(structure: Structure, title: str = "") -> Iterator[Section]:
    """Split a document at its headings. Front matter counts as text, so it is found even when invalid.

    The heading that `title` comes from is spelled as the title is, so that a result does not show both.
    """
    starts = [*(heading.start for heading in structure.headings), len(structure.content)]
    drawings = drawings_in(structure)
    first = next((one.text for one in structure.headings if one.level == 1), "")
    spellings = {first: title} if title and first != title and plain_text(first) == title else {}

    def words(start: int, end: int) -> str:
        return without_payloads(structure.content, start, end, drawings)

    if (top := words(0, starts[0])).strip():
        yield Section(top)
    for trail, end in zip(trails(structure), starts[1:], strict=True):
        own = trail[-1]
        # A heading too long to label a passage is searched as text.
        start = own.body_start if len(own.text) <= HEADING_CHARACTERS else own.start
        headings = tuple(spellings.get(one.text, one.text)[:HEADING_CHARACTERS] for one in trail)
        yield Section(words(start, end), headings)


def heading_named(structure: Structure, name: str) -> Heading | None:
    """Find the first heading that a name fits."""
    return next((trail[-1] for trail in trails_named(structure, name)), None)


def positions_under(structure: Structure, name: str) -> range:
    """Give the positions of the passages under a heading, with those of its subsections, if there is one."""
    if not (heading := heading_named(structure, name)):
        return range(0)
    counts = [len(texts) for texts in texts_by_section(list(sections_of(structure)))]
    top = len(counts) - len(structure.headings)
    start, stop = (
        sum(counts[: top + sum(other.start < place for other in structure.headings)])
        for place in (heading.start, structure.section_end(heading))
    )
    return range(start, stop)


def opening_position(structure: Structure) -> int:
    """Give the position of the first passage that holds more than front matter."""
    fields = structure.content[: structure.front_matter.end]
    top = next(sections_of(structure), Section(""))
    return 0 if top.headings else sum(text in fields for text in texts_by_section([top])[0])
