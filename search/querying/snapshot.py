"""Keeps what ranking needs to know of a space's passages in memory, and updates it from the change log."""

import math
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Iterable
from copy import copy
from dataclasses import replace
from datetime import datetime

import numpy as np
from django.db.models import Q

from base.batches import batches
from search import changes
from search.columns import Columns, Flags, Ints, OutOfOrder
from search.embedding.vectors import StoredVectors, VectorMatrix, VectorModel, open_vectors
from search.models import AGENT, SESSION, Item, Passage
from search.querying.layout import Layout
from search.supersessions import Successions, load_edges
from spaces.access import Access

TURN = "turn"
NOBODY = 0
_SPACES_KEPT = 64
_RESULTS_KEPT = 3


class Snapshot:
    """A space's items and passages as arrays, without their text.

    Rows are only added at the end or marked as gone, so a search can go on during an update.
    """

    def __init__(self, space_id: int) -> None:
        self.space_id = space_id
        self.position = changes.latest(space_id)
        self.users = {"": NOBODY}
        self._projects: dict[str, int] = {}
        self._kinds: dict[str, int] = {}
        self._sessions: dict[str, int] = {}
        self.items = Columns(
            turn=bool,
            session=np.int32,  # A number that the turns of one session share, or 0.
            by_agent=bool,
            kind=np.int8,
            user=np.int32,
            project=np.int32,
            expires=float,
            updated=float,
            dated=float,
        )
        # `item` is a row of the items, and `before` the row of the passage above, or -1.
        self.passages = Columns(
            item=np.int32, position=np.int32, length=np.float32, before=np.int32, live=bool
        )
        self.matrix: VectorMatrix | StoredVectors | None = None
        self._layouts: deque[Layout] = deque(maxlen=_RESULTS_KEPT)
        self._selections: deque[tuple[str, Flags]] = deque(maxlen=_RESULTS_KEPT)
        self.edges = load_edges(space_id)
        self._successions: deque[tuple[object, Successions]] = deque(maxlen=_RESULTS_KEPT)
        self._load([(Q(space=space_id), Q(space=space_id))])

    def catch_up(self) -> bool:
        """Apply the latest changes. Return False if loading a new snapshot is necessary or better."""
        if changes.latest(self.space_id) == self.position:
            return True
        if self.position is None or (changed := changes.since(self.space_id, self.position)) is None:
            return False
        if changed.items:
            live = self.passages["live"]
            if len(live) - 2 * np.count_nonzero(live) > 1000:
                return False
            try:
                self._reload(changed.items)
            except OutOfOrder:
                return False
        if self.matrix:
            self.matrix.add(self.passages, changed.embedded)
        self.position = changed.position
        return True

    def frozen(self) -> "Snapshot":
        """Make a cheap copy for one search, which later updates do not disturb."""
        frozen = copy(self)
        frozen.items, frozen.passages = self.items.frozen(), self.passages.frozen()
        frozen.matrix = copy(self.matrix)
        return frozen

    def in_project(self, project: str) -> Flags:
        """Flag the items that belong to a project, or with a blank name, those that are general."""
        flags: Flags = self.items["project"] == self._projects.get(project, -1)
        return flags

    def in_session(self, path: str) -> Flags:
        flags: Flags = self.items["session"] == self._sessions.get(path, -1)
        return flags

    def layout_of(self, passing: Flags) -> Layout:
        for layout in list(self._layouts):
            if np.array_equal(layout.passing, passing):
                return layout
        self._layouts.append(layout := Layout(self.passages, passing, self.items["session"]))
        return layout

    def remembered(self, name: str, select: Callable[[], Flags]) -> Flags:
        """Cache a selection of items under a name, for as long as no item changes."""
        if (selection := dict(list(self._selections)).get(name)) is None:
            self._selections.append((name, selection := select()))
        return selection

    def successions(self, access: Access, project: str) -> Successions:
        """Say what supersedes what for a caller in a project. No other project's document counts there."""
        view = (access.folder, access.project or project)
        if (found := dict(list(self._successions)).get(view)) is None:
            found = Successions(self.edges, replace(access, project=view[1]).sees)
            self._successions.append((view, found))
        return found

    def _reload(self, item_ids: Collection[int]) -> None:
        self._layouts, self._selections = deque(maxlen=_RESULTS_KEPT), deque(maxlen=_RESULTS_KEPT)
        self.edges, self._successions = load_edges(self.space_id), deque(maxlen=_RESULTS_KEPT)
        changed = np.zeros(len(self.items), bool)
        changed[self.items.rows_of(np.array(list(item_ids)))] = True
        # A search that is under way must not see an item without its passages, or with half of them.
        self.passages.detach("live", "before")
        self.passages["live"][changed[self.passages["item"]]] = False
        self._load([(Q(pk__in=batch), Q(item__in=batch)) for batch in batches(item_ids)])

    def _load(self, selections: list[tuple[Q, Q]]) -> None:
        # Passages first: then each one's item is among those read next, unless it has been dropped.
        rows = [
            row
            for _, passages in selections
            for row in Passage.objects.filter(passages).values_list("pk", "item", "position", "length")
        ]
        self._load_items(items for items, _ in selections)
        table = np.array(rows, np.int64).reshape(-1, 4)
        self._load_passages(table[np.isin(table[:, 1], self.items["id"])])

    def _load_items(self, selections: Iterable[Q]) -> None:
        fields = ("pk", "kind", "user_id", "project", "expires_at", "updated_at", "dated_at", "role", "path")
        rows = [
            row for selection in selections for row in Item.objects.filter(selection).values_list(*fields)
        ]
        if rows:
            ids, kinds, users, projects, expires, updated, dated, roles, paths = zip(*rows, strict=True)
            self.items.put(
                np.array(ids),
                turn=[kind == TURN for kind in kinds],
                session=[
                    self._sessions.setdefault(path, len(self._sessions) + 1) if kind == SESSION else 0
                    for kind, path in zip(kinds, paths, strict=True)
                ],
                by_agent=[role == AGENT for role in roles],
                kind=[self._kinds.setdefault(kind, len(self._kinds)) for kind in kinds],
                user=[self.users.setdefault(user, len(self.users)) for user in users],
                project=[self._projects.setdefault(project, len(self._projects)) for project in projects],
                expires=_seconds(expires),
                updated=_seconds(updated),
                dated=_seconds(dated),
            )

    def _load_passages(self, table: Ints) -> None:
        ids, item_ids, positions, lengths = table[np.lexsort((table[:, 2], table[:, 1]))].T
        rows = self.passages.put(
            ids, item=self.items.rows_of(item_ids), position=positions, length=lengths, live=True
        )
        self.passages["before"][rows] = np.where(positions > 0, np.roll(rows, 1), -1)


class _CacheEntry:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.snapshot: Snapshot | None = None


_cache: OrderedDict[int, _CacheEntry] = OrderedDict()
_cache_lock = threading.Lock()


def current(space_id: int, model: VectorModel | None) -> Snapshot:
    """Get an up-to-date snapshot of a space, with a model's vectors if a model is given."""
    with _cache_lock:
        cached = _cache.setdefault(space_id, _CacheEntry())
        _cache.move_to_end(space_id)
        if len(_cache) > _SPACES_KEPT:
            _cache.popitem(last=False)
    with cached.lock:
        snapshot, cached.snapshot = cached.snapshot, None  # One that fails half-way is not used again.
        if snapshot is None or not snapshot.catch_up():
            snapshot = Snapshot(space_id)
        if model and not (snapshot.matrix and snapshot.matrix.model == model):
            snapshot.matrix = open_vectors(space_id, model, snapshot.passages)
        cached.snapshot = snapshot
        return snapshot.frozen()


def _seconds(moments: Iterable[datetime | None]) -> list[float]:
    return [moment.timestamp() if moment else math.inf for moment in moments]
