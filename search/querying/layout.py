"""Numbers the passages and items in a search's scope, and records their lengths and neighbours."""

from functools import cached_property

import numpy as np

from search.columns import Columns, Flags, Floats, Ints

_SPARSEST_TABLE = 8


class Layout:
    """The passages of the `passing` items. Both are numbered from 0, and score arrays use these numbers.

    Most searches see the same items, so the snapshot keeps its latest layouts until an item changes.
    """

    def __init__(self, passages: Columns, passing: Flags, sessions: Ints) -> None:
        self.passing = passing
        self.rows: Ints = np.flatnonzero(passages["live"] & passing[passages["item"]])
        owners = passages["item"][self.rows]
        counts = np.bincount(owners, minlength=len(passing))
        self.item_rows: Ints = np.flatnonzero(counts > 0)
        self.item_of: Ints = (np.cumsum(counts > 0) - 1)[owners]  # The number of each passage's item.
        # A source is what one result stands for: a document, an entry, or all turns of a session.
        self.source_of: Ints = _numbered(sessions[self.item_rows])[self.item_of]
        # A witness is what counts once towards how common a word is: a passage, or a whole session, since an
        # agent repeats the rarest word of a question all through its answer.
        self.witness_of: Ints = _numbered(sessions[owners])
        self.witness_count = int(self.witness_of.max(initial=-1)) + 1
        self.passage_counts: Floats = counts[self.item_rows].astype(np.float32)
        self.ids: Ints = passages["id"][self.rows]
        self.lengths: Floats = passages["length"][self.rows]
        self.source_lengths: Floats = np.bincount(self.source_of, self.lengths).astype(np.float32)
        numbers = np.arange(len(self.rows))
        number_of_row = np.full(len(passages) + 1, -1)
        number_of_row[self.rows] = numbers
        # The passages next to each in its item, or -1.
        self.above: Ints = number_of_row[passages["before"][self.rows]]
        below = np.full(len(self.rows) + 1, -1)
        below[self.above] = numbers
        self.below: Ints = below[:-1]

    @cached_property
    def lengths_around(self) -> Floats:
        padded = np.append(self.lengths, np.float32(0))
        return padded[self.above] + padded[self.below]

    def numbers_of(self, ids: Ints) -> Ints:
        """Turn passage ids into numbers, leaving out the passages that are not in this layout."""
        if not len(self.ids) or not len(ids):
            return ids[:0]
        if len(ids) > 1000 and self._number_by_id is not None:
            numbers = self._number_by_id.take(ids - (self.ids[0] - 1), mode="clip")
        else:
            numbers = np.searchsorted(self.ids, ids).clip(max=len(self.ids) - 1)
        here: Ints = numbers[self.ids[numbers] == ids]
        return here

    @cached_property
    def _number_by_id(self) -> Ints | None:
        span = self.ids[-1] - self.ids[0] + 2
        if span > _SPARSEST_TABLE * len(self.ids):
            return None
        table = np.zeros(span, np.int32)
        table[self.ids - (self.ids[0] - 1)] = np.arange(len(self.ids))
        return table


def _numbered(sessions: Ints) -> Ints:
    """Number things from 0, giving one number to all that have the same session. Session 0 is none."""
    places = np.arange(len(sessions))
    last = np.zeros(sessions.max(initial=0) + 1, int)
    last[sessions] = places
    leader = np.where(sessions > 0, last[sessions], places)
    numbers: Ints = (np.cumsum(leader == places) - 1)[leader]
    return numbers
