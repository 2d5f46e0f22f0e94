"""Splits a long sequence into batches, mostly so that one SQL statement does not get too many values."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

# Few enough values for one SQL statement on every engine.
BATCH_SIZE = 500


def batches(values: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch
