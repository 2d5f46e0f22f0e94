"""Fills the ledger from the history that 0.1.0 kept in each store.

That release did not record which writes belonged to one call. Writes become one change only where that is
certain or nearly so, because an undo takes a change back whole.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any, NamedTuple

from django.db import migrations

DOCUMENTS, RELATIONS, ENTRIES = 1, 2, 3
TRASH_SHELF = 2
OPERATION = "unrecorded"
ROWS_OF_ONE_CALL = timedelta(milliseconds=1)  # Each relation of a call got a time of its own.


class Event(NamedTuple):
    at: datetime
    actor: int
    store: int
    subject: str
    path: str
    action: str
    before: int | None
    after: int
    trashed: bool
    cause: int | None = None


def document_events(apps: Any, space: int) -> Iterator[Event]:
    versions = apps.get_model("documents", "Version").objects.filter(space=space)
    for pk, at, actor, path in versions.filter(document=None, label="").values_list(
        "pk", "at", "actor", "path"
    ):
        yield Event(at, actor, DOCUMENTS, str(-pk), path, "purged", None, 0, False)
    columns = ("document", "document__shelf", "number", "at", "actor", "path", "action", "label")
    rows = versions.exclude(document=None).order_by("document", "-number")
    # The whole reversal is read, because PostgreSQL stores it as text and cannot look inside.
    for (document, shelf), history in groupby(
        rows.values_list(*columns, "reversal").iterator(), lambda row: row[:2]
    ):
        events: list[Event] = []
        trashed = shelf == TRASH_SHELF
        for _, _, number, at, actor, path, action, label, reversal in history:
            at = min(at, events[-1].at) if events else at  # A clock may have been set back.
            # Labelled versions came with an export, so the import created the document as the last of them.
            action, before = ("created", None) if label else (action, number - 1 or None)
            events.append(Event(at, actor, DOCUMENTS, str(document), path, action, before, number, trashed))
            trashed = bool((reversal or {}).get("trashed", trashed))
            if label:
                break
        yield from reversed(events)


def relation_events(apps: Any, space: int) -> Iterator[Event]:
    rows = apps.get_model("documents", "Relation").objects.filter(space=space)
    for _, group in groupby(
        sorted(rows, key=lambda row: (row.origin or row.pk, row.pk)), lambda row: row.origin or row.pk
    ):
        lineage = list(group)
        for earlier, row, later in zip([None, *lineage], lineage, [*lineage[1:], None], strict=False):
            place = (RELATIONS, row.digest, f"relation:{row.source} -[{row.type}]-> {row.target}")
            before = earlier.pk if earlier and is_renaming(earlier, row) else None
            action = "updated" if before else "restored" if earlier else "created"
            yield Event(
                row.created_at, row.created_by_id, *place, action, before, row.pk, False, row.created_with_id
            )
            if row.deleted_at and not (later and is_renaming(row, later)):
                yield Event(
                    row.deleted_at,
                    row.deleted_by_id,
                    *place,
                    "deleted",
                    row.pk,
                    row.pk,
                    True,
                    row.deleted_with_id,
                )


def is_renaming(earlier: Any, later: Any) -> bool:
    return bool(
        earlier.deleted_with_id and not earlier.waits_as and later.created_with_id == earlier.deleted_with_id
    )


def entry_events(apps: Any, space: int) -> Iterator[Event]:
    rows = apps.get_model("journal", "Entry").objects.filter(space=space).order_by("key", "pk")
    columns = ("key", "pk", "recorded_at", "actor", "removed_at", "removed_by")
    for key, group in groupby(rows.values_list(*columns, named=True), lambda row: row.key):
        place, history = (ENTRIES, key, f"entry:{key}"), list(group)
        # A row that no one removed came with an export, and was never live here.
        lived = [row for row in history if row.removed_by or not row.removed_at]
        if not lived:
            yield Event(
                history[-1].recorded_at, history[-1].actor, *place, "deleted", None, history[-1].pk, True
            )
        for row in lived:
            yield Event(
                row.recorded_at,
                row.actor,
                *place,
                "created" if row is lived[0] else "restored",
                None,
                row.pk,
                False,
            )
            if row.removed_at:
                yield Event(row.removed_at, row.removed_by, *place, "deleted", row.pk, row.pk, True)


def is_same_call(earlier: Event, later: Event) -> bool:
    if earlier.actor != later.actor:
        return False
    if earlier.at == later.at or later.cause:
        return True
    return earlier.store == later.store == RELATIONS and later.at - earlier.at < ROWS_OF_ONE_CALL


def fill(apps: Any, editor: object) -> None:
    change_model, item_model = apps.get_model("ledger", "Change"), apps.get_model("ledger", "ChangeItem")
    for space in apps.get_model("spaces", "Space").objects.order_by("pk").values_list("pk", flat=True):
        events = (
            event for read in (document_events, relation_events, entry_events) for event in read(apps, space)
        )
        calls: list[list[Event]] = []
        for event in sorted(events, key=lambda event: event.at):
            if calls and is_same_call(calls[-1][-1], event):
                calls[-1].append(event)
            else:
                calls.append([event])
        for start in range(0, len(calls), 500):
            batch = calls[start : start + 500]
            changes = change_model.objects.bulk_create(
                change_model(
                    space_id=space,
                    actor_id=call[0].actor,
                    operation=OPERATION,
                    at=call[0].at,
                    ended_at=call[-1].at,
                )
                for call in batch
            )
            items = [
                item_model(
                    space_id=space,
                    change_id=change.pk,
                    **dict(zip(Event._fields[2:], event[2:], strict=True)),
                )
                for change, call in zip(changes, batch, strict=True)
                for event in call
            ]
            item_model.objects.bulk_create(items, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial"), ("documents", "0005_seen_file"), ("journal", "0001_initial")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
