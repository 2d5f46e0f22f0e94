"""The index's change log, from which each process learns what the others have written to the index."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from base import rows
from base.prepared import Prepared, Slot
from search.models import Change

KEPT = 2000
_PRUNE_ONE_IN = 100

_LOG = Change.objects.filter(space=Slot("space"))
_LATEST = Prepared(_LOG.order_by("-pk").values_list("pk", "stamp")[:1])
_SINCE = Prepared(
    _LOG.filter(pk__gte=Slot("id")).order_by("pk").values_list("pk", "stamp", "items", "embedded")
)


class LogPosition(NamedTuple):
    """A place in a space's change log. The stamp tells it from a later row that got the same id."""

    id: int
    stamp: int


class ChangesSince(NamedTuple):
    """The ids of changed items and newly embedded passages, up to and including `position`."""

    position: LogPosition
    items: set[int]
    embedded: set[int]


def announce(space_id: int, *, items: Sequence[int] = (), embedded: Sequence[int] = ()) -> None:
    """Log a write to the index. Call it inside `writing(space)`, so that ids follow the commit order."""
    stamp = secrets.randbits(62)
    rows.insert(Change, [{"space_id": space_id, "stamp": stamp, "items": [*items], "embedded": [*embedded]}])
    if stamp % _PRUNE_ONE_IN == 0:
        log = Change.objects.filter(space=space_id)
        log.filter(pk__lt=log.order_by("-pk").values("pk")[KEPT : KEPT + 1]).delete()


def latest(space_id: int) -> LogPosition | None:
    found = _LATEST.rows(space=space_id)
    return LogPosition(*found[0]) if found else None


def since(space_id: int, position: LogPosition) -> ChangesSince | None:
    """Collect the changes after a position, or return None if the log no longer holds that position."""
    log = _SINCE.rows(space=space_id, id=position.id)
    if not log or LogPosition(*log[0][:2]) != position:
        return None
    items = {item for change in log[1:] for item in change[2]}
    embedded = {passage for change in log[1:] for passage in change[3]}
    return ChangesSince(LogPosition(*log[-1][:2]), items, embedded)
