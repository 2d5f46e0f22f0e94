"""The interface to a database's full-text index. Each engine's SQL is one module of this package.

An engine only says which passages hold which terms. Scores are worked out above it from the passages that the
caller may see, so they are the same on every engine, and one space never shapes another's results.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from importlib import import_module
from typing import NamedTuple, Protocol, cast, runtime_checkable

from django.db import connection


class Match(Enum):
    ANY = auto()
    ALL = auto()
    PHRASE = auto()  # All of them, side by side and in order.
    PREFIX = auto()  # A term that starts with the only one given.


class Lookup(NamedTuple):
    """One question to the full-text index: which passages hold these terms, in the way that `match` says?"""

    match: Match
    terms: Sequence[str]  # One or more.


class Engine(Protocol):
    """A full-text index. Terms have up to 64 characters, and those in ASCII are among `a-z 0-9 + # ~`."""

    def add(self, space_id: int, passages: Mapping[int, Sequence[str]]) -> None:
        """Index each passage id under its terms, in their order, in place of what it had."""

    def remove(self, space_id: int, passage_ids: Sequence[int]) -> None: ...

    def clear(self, space_id: int) -> None: ...

    def compact(self) -> None:
        """Drop every trace of the terms that no passage has any longer. The caller holds a transaction."""

    def indexed(self, space_id: int) -> list[int]:
        """List the id of every passage of the space that the index holds."""

    def find(self, space_id: int, lookups: Sequence[Lookup], *, after: int = 0, newest: int = 0) -> list[str]:
        """For each lookup, find the ids above `after` of all matching passages, in any order.

        With `newest`, only that many are given, so that a common term costs no more than a rare one.
        Each answer is one string of ids joined by commas, because a row for each id would cost ten times as
        much as the search.
        """


@runtime_checkable
class VectorEngine(Protocol):
    """An engine that compares vectors itself. With any other, each process keeps them in memory."""

    def cosines(self, space_id: int, model: str, vector: Sequence[float], ids: Sequence[int] | None) -> bytes:
        """Compare a vector with these passages, or with all if `ids` is None.

        The result packs a big-endian int64 id and a float32 cosine for each passage that has a vector.
        """


def engine() -> Engine:
    """Get the engine's module, which the database settings name as `SEARCH_ENGINE`."""
    return cast(Engine, import_module(connection.settings_dict.get("SEARCH_ENGINE", "search.engines.sqlite")))
