"""Picks the passages that one search may see, by access, project, filters, user and expiry."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from search.columns import Columns, Flags, Floats, Ints
from search.embedding.embedder import Embedder
from search.embedding.vectors import VectorModel
from search.engines import Lookup, engine
from search.models import Item
from search.querying import snapshot
from search.querying.filters import Filters
from spaces.access import Access

_NONE = np.zeros(0, np.int64)


class SearchScope:
    """The passages that one search may see. Every count and score is taken from these alone.

    They are numbered from 0 to `size`, and their items from 0 to `item_count`. Ranking works on arrays in
    that order. `item_of` gives each passage's item, `source_of` its document, entry or whole session, and
    `rows` its row in the snapshot.
    """

    def __init__(self, access: Access, filters: Filters, embedder: Embedder | None) -> None:
        self.embedder = embedder
        self.project = filters.project or access.project
        model = VectorModel(embedder.key, embedder.size) if embedder else None
        self.snapshot = whole = snapshot.current(access.space.pk, model)
        self.matrix = whole.matrix if embedder else None
        self.layout = whole.layout_of(_passing(access, filters, whole))
        self.successions = whole.successions(access, self.project)
        self.rows, self.item_of = self.layout.rows, self.layout.item_of
        self.size, self.item_count = len(self.rows), len(self.layout.item_rows)
        self.source_of, self.source_count = self.layout.source_of, len(self.layout.source_lengths)

    def similarities(self, vector: Floats) -> Floats:
        """Compare each passage with a vector, scaled so that unrelated texts get about 0 with any model."""
        if not (self.matrix and self.embedder):
            return np.zeros(self.size, np.float32)
        chance = self.embedder.chance
        return np.maximum((self.matrix.similarities(self.rows, vector) - chance) / (1 - chance), 0)

    def unembedded(self) -> int:
        """Count the passages that have no vector yet."""
        return self.size - int(np.count_nonzero(self.matrix.has[self.rows])) if self.matrix else 0

    def find(self, lookups: Sequence[Lookup]) -> list[Ints]:
        """Ask the full-text index, and return the numbers of the passages in scope for each lookup."""
        answers = engine().find(self.snapshot.space_id, lookups) if lookups else []
        return [
            self.layout.numbers_of(np.fromstring(ids, np.int64, sep=",")) if ids else _NONE for ids in answers
        ]

    def passage_ids(self, passages: Ints) -> list[int]:
        return list(self.layout.ids[passages].tolist())

    def of_items(self, column: str) -> Floats:
        """Get one column of the snapshot's items, for the items in scope."""
        return self.snapshot.items[column][self.layout.item_rows]

    def own_items(self) -> Flags:
        """Flag the items in scope that belong to the search's project, and so are not general."""
        return self.snapshot.in_project(self.project)[self.layout.item_rows]

    def items_with(self, passages: Ints) -> Flags:
        """Flag the items that have any of these passages."""
        flags = np.zeros(self.item_count, bool)
        flags[self.item_of[passages]] = True
        return flags


def _passing(access: Access, filters: Filters, whole: snapshot.Snapshot) -> Flags:
    items = whole.items
    passing: Flags = items["expires"] > time.time()
    if snapshot.TURN not in filters.kinds:
        passing &= ~items["turn"]
    if not filters.every_user:
        asker = whole.users.get(filters.user_id, snapshot.NOBODY)
        passing &= (items["user"] == snapshot.NOBODY) | (items["user"] == asker)
    if filters.without_session:
        passing &= ~whole.in_session(filters.without_session)
    for project in filter(None, {access.project, filters.project}):
        passing &= whole.in_project(project) | whole.in_project("")
    if filters.narrow(access):
        # Without the project, so that the searches of all projects share one remembered selection.
        access, filters = replace(access, project=""), replace(filters, project="", without_session="")
        passing &= whole.remembered(repr((access.folder, filters)), lambda: _chosen(access, filters, items))
    return passing


def _chosen(access: Access, filters: Filters, items: Columns) -> Flags:
    ids = access.query(Item).filter(filters.condition(access)).values_list("pk", flat=True)
    chosen = np.zeros(len(items), bool)
    chosen[items.rows_of(np.sort(np.fromiter(ids, np.int64)))] = True
    return chosen
