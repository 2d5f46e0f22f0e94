"""Defines what every importer is given, and how much it stores in one transaction."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from base.batches import sized_batches
from base.limits import KIB
from operations.transfer.report import ImportReport
from operations.transfer.sources.files import ImportSource
from spaces.access import Access

T = TypeVar("T")

OUTSIDE = "outside this token's folder"  # Why something is skipped.

# The most that one transaction stores. Other writers wait for it, so it is small.
BATCH_ITEMS = 100
BATCH_BYTES = 128 * KIB


@dataclass(frozen=True)
class ImportJob:
    """One run of an import. The importer opens `writing(space)` itself, once for each of `small_batches`."""

    access: Access
    source: ImportSource
    folder: str  # Where notes go.
    report: ImportReport
    overwrite: bool = False  # Whether the files win over what was done in Memory since an earlier import.


def small_batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    return sized_batches(items, size_of, most_items=BATCH_ITEMS, most_size=BATCH_BYTES)
