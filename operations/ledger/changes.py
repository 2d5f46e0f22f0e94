"""The feed of changes: one for each call that changed anything."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from django.db.models import Count as RowCount
from django.db.models import Exists, Min, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from base.errors import NotFound
from base.sessions import SESSION_PREFIX, session_in
from documents.kinds import kind_of
from ledger.models import Change, ChangeItem, StoreId
from ledger.stores import Label as ThingLabel
from operations.core.arguments import Arguments
from operations.core.fields import Count, Label, Limit, ProjectName, Time, Until, ZonedArguments, at_most
from operations.core.operation import operation
from operations.core.paging import ListLimit, page_slice
from operations.core.replies import Omittable, Part, Reply
from operations.ledger.stores import labels_of, visible
from search.models import SESSION
from spaces.access import Access
from spaces.actors import find_actor

LedgerId = Annotated[int, Field(ge=0, le=2**62)]
ItemLimit = Annotated[Limit, at_most(1000)]

_PURGED_KINDS = {StoreId.RELATIONS: "relation", StoreId.ENTRIES: "entry", StoreId.ATTACHMENTS: "attachment"}


class ChangedThing(Part):
    path: str = Field(description="As it was after this change")
    kind: str
    title: str = Field(description="As it is now. Blank for what is purged, or belongs to a `userId`")
    action: str
    version: Omittable[int] = Field(None, description="For a document or an attachment")
    current_path: Omittable[str] = Field(None, description="Left out for what is purged")
    label: SkipJsonSchema[ThingLabel | None] = Field(None, exclude=True)  # The pages link to it by this.


class ShownChange(Part):
    id: int
    at: datetime
    actor: str
    operation: str
    items: list[ChangedThing]
    item_count: int = Field(description="With those that `items` has no room for")


class ChangesArguments(ZonedArguments):
    project: ProjectName = ""
    actor: Label | None = None
    since: Time | None = None
    until: Until | None = None
    cursor: LedgerId | None = None
    limit: ListLimit = 20
    item_limit: ItemLimit = Field(
        100, description="For each change. /api/changes/{id} pages through the rest"
    )


class ChangesReply(Reply):
    changes: list[ShownChange]
    next_cursor: Omittable[str] = None


@operation("changes", folder_aware=True, project_aware=True, example={"limit": 20})
def list_changes(access: Access, arguments: ChangesArguments) -> ChangesReply:
    """Every call that changed something, newest first, with the things that it touched."""
    access = access.narrowed_to(arguments.project)
    changes = _visible_changes(access)
    if arguments.actor is not None:
        changes = changes.filter(actor=find_actor(access.space, arguments.actor))
    tests = {"ended_at__gte": arguments.since, "at__lte": arguments.until, "pk__lt": arguments.cursor}
    changes = changes.filter(**{test: value for test, value in tests.items() if value is not None})
    found = list(changes.order_by("-pk")[: arguments.limit + 1])
    page = found[: arguments.limit]
    return ChangesReply(
        changes=_shown(access, page, slice(0, arguments.item_limit)),
        next_cursor=str(page[-1].pk) if len(found) > len(page) else None,
    )


class ChangeArguments(Arguments):
    id: LedgerId
    limit: ItemLimit = 100
    offset: Count = 0


class ChangeReply(Reply, ShownChange):
    pass


@operation("read_change", folder_aware=True, project_aware=True, example={"id": 2})
def read_change(access: Access, arguments: ChangeArguments) -> ChangeReply:
    """One change, with a page of its items."""
    if not (change := _visible_changes(access).filter(pk=arguments.id).first()):
        raise NotFound(f"There is no change {arguments.id}. /api/changes lists them, with their ids.")
    return ChangeReply(**dict(_shown(access, [change], page_slice(arguments))[0]))


def _visible_changes(access: Access) -> QuerySet[Change]:
    changes = access.without_folder_limit().query(Change).select_related("actor")
    if condition := visible(access):
        return changes.filter(Exists(ChangeItem.objects.filter(condition, change=OuterRef("pk"))))
    return changes


def _shown(access: Access, changes: Sequence[Change], part: slice) -> list[ShownChange]:
    """Describe changes in a fixed number of queries, each with the given part of its items."""
    # The turns of a transcript all have their session's path, and the first of them stands for the rest.
    is_turn = Q(store=StoreId.ENTRIES, path__startswith=SESSION_PREFIX)
    turns = ChangeItem.objects.filter(is_turn, change__in=changes).values("change", "path")
    firsts = turns.annotate(first=Min("pk")).values("first")
    items = ChangeItem.objects.filter(visible(access), ~is_turn | Q(pk__in=firsts)).order_by("pk")
    counts = dict(
        items.filter(change__in=changes).order_by().values_list("change").annotate(count=RowCount("*"))
    )
    placed = items.filter(change__in=changes).annotate(place=Window(RowNumber(), "change", "pk"))
    listed = list(items.filter(pk__in=placed.filter(place__range=(part.start + 1, part.stop)).values("pk")))
    labels = labels_of(access, listed)
    things = defaultdict(list)
    for item in listed:
        things[item.change_id].append(_thing(access, item, labels.get(item.pk)))
    return [
        ShownChange(
            id=change.pk,
            at=change.at,
            actor=change.actor.name,
            operation=change.operation,
            items=things[change.pk],
            item_count=counts.get(change.pk, 0),
        )
        for change in changes
    ]


def _thing(access: Access, item: ChangeItem, label: ThingLabel | None) -> ChangedThing:
    if label is None:
        kind = _PURGED_KINDS.get(StoreId(item.store)) or kind_of(item.path)
        kind = SESSION if item.store == StoreId.ENTRIES and session_in(item.path) else kind
        return ChangedThing(path=item.path, kind=kind, title="", action=item.action)
    return ChangedThing(
        # A limited token does not learn where a document lay before it was moved into view.
        path=item.path if access.sees(item.path) else label.path,
        kind=label.kind,
        title=label.title,
        action=item.action,
        version=item.after if item.store in (StoreId.DOCUMENTS, StoreId.ATTACHMENTS) else None,
        current_path=label.path,
        label=label,
    )
