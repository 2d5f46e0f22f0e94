"""Splits a document into the sections that the index takes, and finds a section by its heading."""

from collections.abc import Iterator

from base.paths import fold
from documents.markdown.structure import Heading, Structure
from search.indexing.passages import texts_by_section
from search.indexing.records import Section

HEADING_CHARACTERS = 200


def sections_of(structure: Structure) -> Iterator[Section]:
    """Split a document at its headings. Front matter counts as text, so it is found even when invalid."""
    starts = [*(heading.start for heading in structure.headings), len(structure.content)]
    if (top := structure.content[: starts[0]]).strip():
        yield Section(top)
    for trail, end in zip(_trails(structure), starts[1:], strict=True):
        own = trail[-1]
        # A heading too long to label a passage is searched as text.
        start = own.body_start if len(own.text) <= HEADING_CHARACTERS else own.start
        yield Section(structure.content[start:end], tuple(one.text[:HEADING_CHARACTERS] for one in trail))


def heading_named(structure: Structure, name: str) -> Heading | None:
    """Find the first heading with a name, in any case. `Staging#Host` is the `Host` right under `Staging`."""
    wanted = fold(" ".join(name.split()))
    for trail in _trails(structure):
        texts = [fold(heading.text) for heading in trail]
        if any("#".join(texts[start:]) == wanted for start in range(len(texts))):
            return trail[-1]
    return None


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


def _trails(structure: Structure) -> Iterator[list[Heading]]:
    """Yield each heading with those above it, outermost first."""
    trail: list[Heading] = []
    for heading in structure.headings:
        yield (trail := [*(above for above in trail if above.level < heading.level), heading])
