"""What the pages ask the ledger besides the feed: whether it has grown, who is in it, and last changes."""

from datetime import datetime

from django.db.models import Exists, Max, OuterRef, Q
from pydantic import Field

from ledger.models import Change, ChangeItem, StoreId
from ledger.stores import Label
from ledger.undoing import newest_item
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from operations.ledger.stores import labels_of
from spaces.access import Access
from spaces.actors import list_callers
from spaces.models import Actor


class FeedState(Reply):
    newest_item: int
    callers: list[str]


@operation("feed_state")
def feed_state(access: Access, arguments: Arguments) -> FeedState:
    """Give the ledger's newest id, or while that is 0, the agents that have called. It is cheap."""
    newest = newest_item(access)
    return FeedState(newest_item=newest, callers=[] if newest else list_callers(access.space))


class ActorsReply(Reply):
    names: list[str]


@operation("actors")
def actors(access: Access, arguments: Arguments) -> ActorsReply:
    """List the actors who have changed something in this space."""
    found = access.query(Actor).filter(Exists(Change.objects.filter(actor=OuterRef("pk"))))
    return ActorsReply(names=list(found.order_by("key").values_list("name", flat=True)))


class LastChangesArguments(Arguments):
    keys: list[str] = Field(max_length=500, description="Of things, as an undo's reply gives them")


class LastChange(Part):
    label: Label
    actor: str
    at: datetime


class LastChangesReply(Reply):
    by_key: dict[str, LastChange]


@operation("last_changes", example={"keys": ["3:build-001"]})
def last_changes(access: Access, arguments: LastChangesArguments) -> LastChangesReply:
    """Describe things as they are now, with who changed each last and when. Purged ones are left out."""
    named, keys = Q(), [key.partition(":") for key in arguments.keys]
    for store in StoreId:
        named |= Q(store=store, subject__in=[subject for one, _, subject in keys if one == str(store)])
    newest = access.query(ChangeItem).filter(named).values("store", "subject").annotate(last=Max("pk"))
    items = list(ChangeItem.objects.filter(pk__in=newest.values("last")).select_related("change__actor"))
    labels = labels_of(access, items)
    return LastChangesReply(
        by_key={
            item.key: LastChange(label=labels[item.pk], actor=item.change.actor.name, at=item.change.at)
            for item in items
            if item.pk in labels
        }
    )
