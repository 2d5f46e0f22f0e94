"""What every importer is given."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from base.limits import KIB
from operations.transfer.report import Report
from operations.transfer.sources.files import Source
from spaces.access import Access

T = TypeVar("T")

# What one transaction takes on. Other writers wait for it, so it is small.
TURN_ITEMS = 100
TURN_SIZE = 128 * KIB


@dataclass(frozen=True)
class Job:
    """An importer opens `writing(job.access.space)` itself, once for each of `turns(...)`."""

    access: Access
    source: Source
    folder: str  # Where notes go.
    report: Report


def turns(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    turn: list[T] = []
    size = 0
    for item in items:
        turn.append(item)
        size += size_of(item)
        if len(turn) >= TURN_ITEMS or size >= TURN_SIZE:
            yield turn
            turn, size = [], 0
    if turn:
        yield turn
