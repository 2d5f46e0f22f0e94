"""Remembers which passages hold the words that were searched for, so that the database lists them only once.

A passage's words never change, and a new passage gets a higher id. So a remembered answer stays true, and
after a write only its end has to be asked for.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from search.columns import Columns, Ints
from search.engines import Lookup, engine

# Room is counted in rows, which take four bytes each. The answers that were used last are kept.
_LEAST_ROOM, _ROOM_FOR_A_PASSAGE, _MOST_ROOM = 100_000, 50, 8_000_000
_ROOM_OF_A_TERM = 100
_NO_ROWS = np.zeros(0, np.int32)


class _Answer(NamedTuple):
    rows: Ints  # In order.
    covers: int  # How many rows the table of passages had.
    relabellings: int  # How many of these there had been.


class RememberedPostings:
    """The full-text index's answers for one snapshot, as rows of its passages. Threads share it."""

    def __init__(self, space_id: int) -> None:
        self._space_id = space_id
        self._answers: OrderedDict[Lookup, _Answer] = OrderedDict()
        self._taken = 0
        self._lock = threading.Lock()

    def find(self, lookups: Sequence[Lookup], passages: Columns, relabelled: Sequence[int]) -> list[Ints]:
        """Find the rows that match each lookup, which may include rows that are no longer live.

        `relabelled` has a row for each time that older passages were indexed under another path or other
        tags. From that row on, an earlier answer no longer holds.
        """
        keys = [Lookup(match, tuple(terms)) for match, terms in lookups]
        with self._lock:
            known = {key: self._answers[key] for key in keys if key in self._answers}
        holds_to = {key: min([old.covers, *relabelled[old.relabellings :]]) for key, old in known.items()}
        found = {key: _below(old.rows, len(passages)) for key, old in known.items()}
        if behind := [key for key in known if holds_to[key] < len(passages)]:
            start = min(holds_to[key] for key in behind)
            for key, end in self._ask(behind, passages, start).items():
                found[key] = np.concatenate([_below(found[key], start), end])
        found |= self._ask([key for key in keys if key not in known], passages, 0)
        for key, rows in found.items():
            self._keep(key, _Answer(rows, len(passages), len(relabelled)))
        return [found[key] for key in keys]

    def _ask(self, lookups: list[Lookup], passages: Columns, start: int) -> dict[Lookup, Ints]:
        after = int(passages["id"][start - 1]) if start else 0
        answers = engine().find(self._space_id, lookups, after=after) if lookups else []
        return {
            lookup: passages.rows_of(np.sort(np.fromstring(ids, np.int64, sep=","))).astype(np.int32)
            if ids
            else _NO_ROWS
            for lookup, ids in zip(lookups, answers, strict=True)
        }

    def _keep(self, key: Lookup, answer: _Answer) -> None:
        with self._lock:
            if old := self._answers.pop(key, None):
                self._taken -= _room(key, old)
            self._answers[key] = answer
            self._taken += _room(key, answer)
            while self._taken > min(_LEAST_ROOM + _ROOM_FOR_A_PASSAGE * answer.covers, _MOST_ROOM):
                self._taken -= _room(*self._answers.popitem(last=False))


def _room(key: Lookup, answer: _Answer) -> int:
    return len(answer.rows) + _ROOM_OF_A_TERM * len(key.terms)


def _below(rows: Ints, end: int) -> Ints:
    return rows[: rows.searchsorted(np.int32(end))]
