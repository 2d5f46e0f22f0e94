"""A record's history, from its versions or the ledger, so that it has what agents and the pages did too."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple, cast

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from journal.models import Entry
from journal.text import title_of
from ledger.models import ChangeItem, StoreId
from projects.models import Identity
from spaces.models import Space

_NOUNS = {"log": "Work log", "memory": "Memory", "turn": "Turn"}


class Event(NamedTuple):
    """One row of a history."""

    at: datetime
    actor: str
    action: str
    what: str
    space: Space
    change: int | None  # The ledger's change. Imported history has none.
    address: str = ""


def ledger_items() -> QuerySet[ChangeItem]:
    return ChangeItem.objects.select_related("change__actor", "space").order_by("-pk")


def events_of(items: Iterable[ChangeItem]) -> list[Event]:
    """Describe items of the ledger. An entry's path is only an id, so it goes by its title at that time."""
    items = list(items)
    rows = Entry.objects.filter(pk__in=[item.after for item in items if item.store == StoreId.ENTRIES])
    shown = rows.exclude(expires_at__lte=timezone.now()).only("kind", "name", "content")
    titles = {(StoreId.ENTRIES.value, row.pk): f"{_NOUNS[row.kind]}: {title_of(row)}" for row in shown}
    for one in Identity.objects.filter(
        pk__in=[item.after for item in items if item.store == StoreId.IDENTITIES]
    ):
        titles[StoreId.IDENTITIES, one.pk] = f"{one}, which leads to the project {one.project}"
    return [
        Event(
            item.change.at,
            item.change.actor.name,
            item.action if item.reverts is None else f"{item.action} by an undo",
            titles.get((item.store, item.after), item.path),
            item.space,
            item.change_id,
        )
        for item in items
    ]


def versions_of(record: Any, store: StoreId) -> QuerySet[Any]:
    """Select the versions of a document or an attachment, each with the id of the change that made it."""
    items = ChangeItem.objects.filter(
        space=record.space_id, store=store, subject=str(record.pk), after=OuterRef("number")
    )
    versions = record.versions.select_related("actor", "space").order_by("-number")
    return cast(QuerySet[Any], versions.annotate(change=Subquery(items.values("change")[:1])))


def version_event(version: Any, address: str) -> Event:
    what = f"Version {version.number} of {version.path}"
    actor = f"{version.label} (imported)" if version.label else version.actor.name
    return Event(version.at, actor, version.action, what, version.space, version.change, address)
