"""Timing calls and printing what was measured."""

import math
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

WARM_UP_CALLS = 5


class Timings:
    def __init__(self) -> None:
        self.milliseconds: list[float] = []

    async def take(self, call: Awaitable[T]) -> T:
        started = time.perf_counter()
        result = await call
        self.milliseconds.append((time.perf_counter() - started) * 1000)
        return result

    def percentile(self, percent: int) -> float:
        return sorted(self.milliseconds)[math.ceil(len(self.milliseconds) * percent / 100) - 1]


async def time_calls(make_call: Callable[[], Awaitable[object]], *, calls: int) -> Timings:
    """One after another. `make_call` prepares its arguments before the clock starts."""
    for _ in range(WARM_UP_CALLS):
        await make_call()
    timings = Timings()
    for _ in range(calls):
        await timings.take(make_call())
    return timings


def print_timings(title: str, timings: dict[str, Timings]) -> None:
    rows = [[name, *(f"{taken.percentile(p):.1f}" for p in (50, 95, 99))] for name, taken in timings.items()]
    print_table([f"{title}, ms", "p50", "p95", "p99"], rows)


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    print_head(head)
    for row in rows:
        print_row(row)
    print()


def print_head(head: Sequence[str]) -> None:
    print()
    print_row(head)
    print_row(["---"] * len(head))


def print_row(row: Sequence[object]) -> None:
    print("|", " | ".join(map(str, row)), "|", flush=True)
