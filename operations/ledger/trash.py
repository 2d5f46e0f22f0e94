"""The trash: every thing whose newest item in the ledger left it deleted."""

from datetime import datetime
from typing import Annotated

from django.db.models import Count as RowCount
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from pydantic import Field

from base.errors import Conflict, InvalidArgument, NotFound
from documents.models import Relation
from journal.entries import live_entries, of_user, unexpired
from journal.models import LIVE, Entry, EntryKind
from journal.text import title_of
from ledger.models import ChangeItem, StoreId
from ledger.stores import Label
from operations.core.arguments import COMMA_SEPARATED, Arguments
from operations.core.fields import Count, ProjectName, UserId
from operations.core.operation import operation
from operations.core.paging import ListLimit, page_slice
from operations.core.replies import Part, Reply
from operations.ledger.changes import LedgerId
from operations.ledger.stores import by_store, labels_of, visible_items
from spaces.access import Access

SESSION = "session"
_NAMED_TURNS = 10


class TrashedThing(Part):
    id: int = Field(description="For restoring or purging it. It is another after each deletion")
    path: str
    kind: str = Field(description="A document's or an entry's kind, `attachment`, `session` or `relation`")
    title: str
    deleted_at: datetime
    deleted_by: str
    change_id: int


class TrashArguments(Arguments):
    project: ProjectName = ""
    user_id: UserId = ""
    limit: ListLimit = 50
    offset: Count = 0


class TrashReply(Reply):
    items: list[TrashedThing]
    total: int


@operation("trash", folder_aware=True, project_aware=True)
def list_trash(access: Access, arguments: TrashArguments) -> TrashReply:
    """What has been deleted, newest first: documents, attachments, entries, sessions and relations. The
    relations of a deleted entity come back with it, and are not listed."""
    access = access.narrowed_to(arguments.project)
    items, turns = _trashed(access, arguments.user_id), _cleared_turns(access, arguments.user_id)
    # Rows that a correction or a merge has replaced are not live either, but nobody has deleted them.
    turns = turns.filter(pk__in=items.filter(store=StoreId.ENTRIES).values("after"))
    # A session's last turn stands for all of its turns.
    last_turns = turns.values("session").annotate(last=Max("pk")).values("last")
    items = items.exclude(store=StoreId.ENTRIES, after__in=turns.exclude(pk__in=last_turns).values("pk"))
    page = list(items.select_related("change__actor").order_by("-pk")[page_slice(arguments)])
    labels, sessions = labels_of(access, page), _sessions_of(turns, page)
    counts = dict(
        turns.filter(session__in=sessions.values()).values_list("session").annotate(count=RowCount("*"))
    )
    openings = turns.filter(session__in=sessions.values(), position=0).order_by("removed_at")
    titles = {turn.session: title_of(turn) for turn in openings}
    for pk, label in labels.items():
        if label.kind == SESSION:  # One turn of a transcript, unless it stands for all of them below.
            labels[pk] = label._replace(kind=EntryKind.TURN, title=f"Turn {label.turn} of {label.title}")
    for pk, session in sessions.items():
        title = f"{titles.get(session, session)} ({counts[session]:,} turn{'s' * (counts[session] != 1)})"
        labels[pk] = Label(f"{SESSION}:{session}", SESSION, title)
    things = [
        TrashedThing(
            id=item.pk,
            **labels[item.pk]._asdict(),
            deleted_at=item.change.at,
            deleted_by=item.change.actor.name,
            change_id=item.change_id,
        )
        for item in page
        if item.pk in labels
    ]
    return TrashReply(items=things, total=items.count())


class ChosenTrash(Arguments):
    ids: Annotated[list[LedgerId], COMMA_SEPARATED] = Field(max_length=200, description="From /api/trash")
    user_id: UserId = ""


class EmptiedReply(Reply):
    changed: int


@operation("restore_from_trash", writes=True, folder_aware=True, project_aware=True, example={"ids": [1]})
def restore_from_trash(access: Access, arguments: ChosenTrash) -> EmptiedReply:
    """Take things of any kind out of the trash: all of them, or none."""
    for store, items in by_store(_chosen(access, arguments)):
        store.restore(access, items)
    return EmptiedReply(changed=len(set(arguments.ids)))


@operation("purge_from_trash", writes=True, folder_aware=True, project_aware=True, example={"ids": [1]})
def purge_from_trash(access: Access, arguments: ChosenTrash) -> EmptiedReply:
    """Destroy things that are in the trash, with their history. This needs a purge token."""
    access.require_purge()
    for store, items in by_store(_chosen(access, arguments)):
        store.purge(access, items)
    return EmptiedReply(changed=len(set(arguments.ids)))


def restore_at(access: Access, path: str, *, user_id: str) -> None:
    """Restore the session or the relation that the trash lists under a path."""
    kind, _, name = path.partition(":")
    trashed = _trashed(access, user_id)
    if kind == SESSION:
        turns = _cleared_turns(access, user_id).filter(session=name)
        items = list(trashed.filter(store=StoreId.ENTRIES, after__in=turns.values("pk")))
    else:
        items = list(trashed.filter(store=StoreId.RELATIONS, path=path))
    if not items:
        raise _not_listed(access, path, trashed)
    for store, own in by_store(items):
        store.restore(access, own)


def _not_listed(access: Access, path: str, trashed: QuerySet[ChangeItem]) -> Conflict | NotFound:
    kind, _, name = path.partition(":")
    if kind != SESSION:
        advice = "A relation that went with its entity comes back when that is restored."
        return NotFound(f"The trash does not list {path}. {advice}", path=path)
    turns = access.query(Entry).filter(kind=EntryKind.TURN, session=name).values("pk")
    deleted = trashed.filter(store=StoreId.ENTRIES, after__in=turns).order_by("pk")
    if not (paths := list(deleted.values_list("path", flat=True)[: _NAMED_TURNS + 1])):
        return NotFound(f"The trash does not list {path}. No session with that id is deleted.", path=path)
    named = ", ".join(paths[:_NAMED_TURNS]) + " and more" * (len(paths) > _NAMED_TURNS)
    return Conflict(
        f"The session {name} is in use, so the trash lists its deleted turns one by one. To put them back "
        f"among its present turns, restore each, or undo the change that deleted them: {named}.",
        path=path,
    )


def _trashed(access: Access, user_id: str) -> QuerySet[ChangeItem]:
    same_thing = {name: OuterRef(name) for name in ("space", "store", "subject")}
    later = ChangeItem.objects.filter(**same_thing, pk__gt=OuterRef("pk"))
    readable = Entry.objects.filter(unexpired(), of_user(access, user_id), pk=OuterRef("after"))
    alone = newest_rows(access.query(Relation)).filter(waits_for=None, pk=OuterRef("after"))
    listed = (
        Q(store__in=(StoreId.DOCUMENTS, StoreId.ATTACHMENTS))
        | Q(Exists(readable), store=StoreId.ENTRIES)
        | Q(Exists(alone), store=StoreId.RELATIONS)
    )
    return visible_items(access).filter(~Exists(later), listed, trashed=True)


def newest_rows(relations: QuerySet[Relation]) -> QuerySet[Relation]:
    """Leave out the rows of relations that have come back, which they may have under another name."""
    later = relations.exclude(origin=None).values("origin")
    newest = later.annotate(last=Max("pk")).values("last")
    return Relation.objects.filter(Q(origin=None) & ~Q(pk__in=later) | Q(pk__in=newest))


def _cleared_turns(access: Access, user_id: str) -> QuerySet[Entry]:
    """Select the deleted turns of sessions that have no live turn left."""
    live = live_entries(access).filter(
        of_user(access, user_id), kind=EntryKind.TURN, session=OuterRef("session")
    )
    deleted = access.query(Entry).filter(~LIVE, of_user(access, user_id), kind=EntryKind.TURN)
    return deleted.filter(~Exists(live))


def _sessions_of(turns: QuerySet[Entry], items: list[ChangeItem]) -> dict[int, str]:
    """For those items that stand for a whole session, give its id."""
    entries = {item.after: item.pk for item in items if item.store == StoreId.ENTRIES}
    return {entries[pk]: session for pk, session in turns.filter(pk__in=entries).values_list("pk", "session")}


def _chosen(access: Access, arguments: ChosenTrash) -> list[ChangeItem]:
    if not arguments.ids:
        raise InvalidArgument("Choose something first.")
    trashed, turns = _trashed(access, arguments.user_id), _cleared_turns(access, arguments.user_id)
    items = list(trashed.filter(pk__in=arguments.ids))
    if len(items) < len(set(arguments.ids)):
        raise Conflict(
            "Some of these are no longer in the trash, so nothing was changed. Choose from what is there now."
        )
    whole_sessions = turns.filter(session__in=_sessions_of(turns, items).values()).values("pk")
    return list({*items, *trashed.filter(store=StoreId.ENTRIES, after__in=whole_sessions)})
