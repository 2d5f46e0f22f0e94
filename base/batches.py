"""Splits a long sequence into batches, mostly so that one SQL statement does not get too many values."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

# Few enough values for one SQL statement on every engine.
BATCH_SIZE = 500


def batches(values: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def sized_batches(
    values: Iterable[T], size_of: Callable[[T], int], *, most_items: int, most_size: int
) -> Iterator[list[T]]:
    """Cut values into batches that end as soon as they reach either limit."""
    batch: list[T] = []
    size = 0
    for value in values:
        batch.append(value)
        size += size_of(value)
        if len(batch) >= most_items or size >= most_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
