"""Flags the passages in a search's scope, and works out the totals that BM25 needs of them."""

import numpy as np

from search.columns import Columns, Flags, Floats, Ints

NEIGHBOUR_DIVISOR = 4  # In the passages next to its own, a word counts for a quarter.


class Layout:
    """The passages of the `passing` items. Its arrays have the rows of the snapshot's tables.

    Most searches see the same items, so the snapshot keeps its latest layouts until an item changes.
    """

    def __init__(self, items: Columns, passages: Columns, passing: Flags) -> None:
        self.passing = passing
        self.visible: Flags = passages["live"] & passing.take(passages["item"])
        self.size = int(np.count_nonzero(self.visible))
        counts = items["passages"] * passing
        sessions = items["session"] * (counts > 0)
        turns = np.flatnonzero(sessions)
        last_turns = np.zeros(sessions.max(initial=0) + 1, int)
        last_turns[sessions[turns]] = turns
        # A source is what one result stands for: a document, an entry, or all turns of a session. Its number
        # is the row of its last item.
        self.source_of_item: Ints = np.arange(len(items))
        self.source_of_item[turns] = last_turns[sessions[turns]]
        lengths = np.bincount(self.source_of_item, items["length"] * passing, len(items))
        self.source_lengths: Floats = lengths.astype(np.float32)
        self.session_count = int(np.count_nonzero(np.bincount(sessions[turns])))
        self.source_count = int(np.count_nonzero(counts)) - len(turns) + self.session_count
        # A witness is what counts once towards how common a word is: a passage, or a whole session, since an
        # agent repeats the rarest word of a question all through its answer.
        self.witness_count = self.size - int(counts[turns].sum()) + self.session_count
        self.mean_source_length = float(lengths.sum()) / max(self.source_count, 1)
        self.mean_span = float((items["span"] * passing).sum(dtype=float)) / max(self.size, 1)
