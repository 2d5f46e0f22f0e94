"""Follows the chain of an entry's causes or effects. Either end may state a link, and there may be cycles."""

from operator import attrgetter
from typing import Literal, NamedTuple

from journal.entries import OLDEST_FIRST, find_entries
from journal.models import Consequence, Entry, EntryKind
from spaces.access import Access

MAX_CHAIN = 50

Direction = Literal["cause", "effect"]


class ChainEntry(NamedTuple):
    entry: Entry
    distance: int  # 1 for a direct cause or effect.


def follow(access: Access, start: Entry, direction: Direction, *, depth: int = MAX_CHAIN) -> list[ChainEntry]:
    """List an entry's causes or effects up to `depth` links away, nearest first and each entry once."""
    origin = "effect" if direction == "cause" else "cause"
    chain: list[ChainEntry] = []
    seen, frontier = [start.key], [start.key]
    for distance in range(1, depth + 1):
        links = access.query(Consequence).filter(**{f"{origin}__in": frontier})
        named = set(links.values_list(direction, flat=True)).difference(seen)
        # Sorted here: asked to sort, a database may walk the whole log by time.
        reached = sorted(find_entries(access, named).values(), key=attrgetter(*OLDEST_FIRST))
        if not (entries := [one for one in reached if one.kind == EntryKind.LOG][: MAX_CHAIN - len(chain)]):
            break
        chain += [ChainEntry(entry, distance) for entry in entries]
        frontier = [entry.key for entry in entries]
        seen += frontier
    return chain
