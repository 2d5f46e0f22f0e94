"""Finds headings by name.

`Errors` fits a heading of any level, and `## Errors` one of that level. `CLI > Errors` and `CLI#Errors` fit
one that stands below the heading `CLI`.
"""

import re
from collections.abc import Callable, Iterator

from base.paths import fold
from documents.markdown.structure import Heading, Structure
from documents.markdown.titles import plain_text, title_heading

Trail = list[Heading]  # A heading with those above it, outermost first.

_MARKS = re.compile(r"(?:^|(?<=> ))#{1,6} \Z")
_SEPARATOR = re.compile(r" ?[>#] ?\Z")


def trails(structure: Structure) -> Iterator[Trail]:
    trail: Trail = []
    for heading in structure.headings:
        yield (trail := [*(above for above in trail if above.level < heading.level), heading])


def trails_named(structure: Structure, name: str) -> list[Trail]:
    """List the headings that a name fits best.

    A heading's own text beats a trail, and a trail that skips no level beats one that does. The same case
    beats another. The title's heading also answers to the title, which lacks its markup.
    """
    name = " ".join(name.split())
    for spell in (str, fold):
        wanted = spell(name)
        skips = [(_skipped(trail, wanted, spell), trail) for trail in trails(structure)]
        if fitting := [(count, trail) for count, trail in skips if count is not None]:
            fewest = min(min(count, 1) for count, _ in fitting)
            return [trail for count, trail in fitting if min(count, 1) == fewest]
    title = title_heading(structure)
    return [[title]] if title and name and fold(plain_text(title.text)) == fold(name) else []


def full_name(trail: Trail) -> str:
    *above, own = trail
    return " > ".join([*(heading.text[:100] for heading in above), f"{'#' * own.level} {own.text[:100]}"])


def _skipped(trail: Trail, name: str, spell: Callable[[str], str]) -> int | None:
    """Count the levels that a name skips in a trail. It is -1 for a heading alone, and None for a misfit."""
    *above, own = trail
    if not name.endswith(text := spell(own.text)):
        return None
    rest = name.removesuffix(text)
    if marks := _MARKS.search(rest, max(0, len(rest) - 7)):
        if len(marks[0]) != own.level + 1:
            return None
        rest = rest[: marks.start()]
    if not rest:
        return -1
    if not (separator := _SEPARATOR.search(rest, max(0, len(rest) - 3))):
        return None
    for skipped in range(len(above)):
        count = _skipped(above[: len(above) - skipped], rest[: separator.start()], spell)
        if count is not None:
            return skipped + max(count, 0)
    return None
