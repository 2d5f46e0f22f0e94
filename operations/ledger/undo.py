"""Taking changes back: some by their ids, or all that one actor made in a period."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Annotated

from django.db.models import Q
from pydantic import Field

from base.batches import batches
from base.errors import InvalidArgument, NotFound
from base.limits import KIB, MIB
from base.text import share_out, shorten
from documents.models import Document
from ledger.models import Change, ChangeItem, StoreId
from ledger.stores import Undo
from ledger.undoing import carry_out, newest_item
from operations.core.arguments import COMMA_SEPARATED
from operations.core.fields import Label, Time, Until, ZonedArguments
from operations.core.operation import operation
from operations.core.replies import Omittable, Part, Reply
from operations.ledger.changes import LedgerId
from operations.ledger.stores import STORES, visible, within_project
from spaces.access import Access
from spaces.actors import get_actor
from spaces.locking import writing

MAX_CHANGE_IDS = 10_000
ITEMS_IN_ONE_TRANSACTION = 500
_DIFF_CHARACTERS = 20 * KIB
_ALL_DIFFS_CHARACTERS = 2 * MIB


class UndoArguments(ZonedArguments):
    actor: Label | None = None
    since: Time | None = None
    until: Until | None = None
    change_ids: Annotated[list[LedgerId], COMMA_SEPARATED] = Field(
        [], max_length=MAX_CHANGE_IDS, description="In place of actor and since: ids from /api/changes"
    )
    merge: bool = Field(False, description="Also take their lines out of documents that changed afterwards")
    dry_run: bool = False
    as_of: LedgerId | None = Field(None, description="A dry run's `asOf`: do no more than that showed")
    exclude: Annotated[list[Label], COMMA_SEPARATED] = Field(
        [], description="Keys of things to leave alone, or paths of sessions"
    )


class Skipped(Part):
    path: str
    reason: str
    key: str = Field(exclude=True)


class UndoneChange(Part):
    id: int = Field(description="The change that this takes back")
    path: str
    title: str
    action: str = Field(description="What the undo does: updated, moved, deleted or restored")
    diff: str


class UndoneThing(Part):
    key: str
    path: str
    kind: str
    title: str
    action: str
    diff: str
    follows: Omittable[str] = Field(None, description="The key of the entity that a relation goes back with")


class UndoReply(Reply):
    reverted: list[str]
    skipped: list[Skipped]
    changes: list[UndoneChange] = Field(description="One for each thing in each change, newest first")
    things: list[UndoneThing] = Field(description="The net effect on each document, relation and entry")
    as_of: int
    change_id: int | None = Field(description="The undo's own change, which can be undone in turn")


@operation(
    "undo",
    writes=True,
    folder_aware=True,
    project_aware=True,
    own_transactions=True,
    example={"actor": "cursor", "since": "2h"},
)
def undo(access: Access, arguments: UndoArguments) -> UndoReply:
    """Take back changes, or all that an actor changed since a time. What was changed again afterwards is
    skipped, unless `merge` can keep both."""
    as_of = newest_item(access) if arguments.as_of is None else arguments.as_of
    chosen, warnings = _permitted(access, _chosen_items(access, arguments, as_of))
    excluded = set(arguments.exclude)
    excluded |= {item.key for item in chosen if item.store == StoreId.ENTRIES and item.path in excluded}
    work = Undo(access, chosen, as_of, merge=arguments.merge, excluded=excluded, warnings=warnings)
    # A small undo is all or nothing. A large one lets other writers take their turns.
    is_small = len(chosen) <= ITEMS_IN_ONE_TRANSACTION and not arguments.dry_run
    with writing(access.space) if is_small else nullcontext():
        carry_out(work, STORES, dry_run=arguments.dry_run)
    return _reply(work)


def _chosen_items(access: Access, arguments: UndoArguments, as_of: int) -> list[ChangeItem]:
    changes = access.without_folder_limit().query(Change)
    if arguments.change_ids:
        if arguments.actor or arguments.since or arguments.until:
            raise InvalidArgument("Give either `changeIds`, or `actor` and `since`.")
        changes = changes.filter(pk__in=arguments.change_ids)
    elif arguments.actor and arguments.since:
        changes = changes.filter(
            actor=get_actor(access.space, arguments.actor), ended_at__gte=arguments.since
        )
        changes = changes.filter(at__lte=arguments.until) if arguments.until else changes
    else:
        missing = (
            "`since` is"
            if arguments.actor
            else "`actor` is"
            if arguments.since
            else "`actor` and `since` are"
        )
        raise InvalidArgument(f"{missing} required, unless you give `changeIds`.")
    wanted = visible(access)
    if wanted:  # The relations of a folder token's entities go back with them.
        wanted |= Q(store=StoreId.RELATIONS, cause__in=access.query(Document).values("pk"))
    items = list(ChangeItem.objects.filter(wanted, change__in=changes, pk__lte=as_of).order_by("pk"))
    if unknown := set(arguments.change_ids).difference(item.change_id for item in items):
        raise NotFound(f"There is no change {min(unknown)}. /api/changes lists them, with their ids.")
    return items


def _permitted(access: Access, items: list[ChangeItem]) -> tuple[list[ChangeItem], list[str]]:
    """Leave out, with a warning, what a project token may see but not change."""
    if not access.project:
        return items, []
    own = ChangeItem.objects.filter(within_project(access)).order_by("pk")
    permitted = [item for ids in batches(item.pk for item in items) for item in own.filter(pk__in=ids)]
    warning = f"This token takes back only what happened inside the project {access.project}. The rest stays."
    return permitted, [warning] if len(permitted) < len(items) else []


def _reply(work: Undo) -> UndoReply:
    shown = [(revert, revert.label) for revert in work.reverted if revert.label]
    steps = sorted(
        ((step, label) for revert, label in shown for step in revert.steps), key=lambda pair: -pair[0].item.pk
    )
    net_diffs = _bounded([revert.diff for revert, _ in shown])
    step_diffs = _bounded([step.diff for step, _ in steps])
    return UndoReply(
        reverted=sorted({label.path for _, label in shown}),
        skipped=sorted(
            (Skipped(key=key, **skip._asdict()) for key, skip in work.skipped.items() if skip.path),
            key=lambda skipped: skipped.path,
        ),
        changes=[
            UndoneChange(
                id=step.item.change_id, path=label.path, title=label.title, action=step.action, diff=diff
            )
            for (step, label), diff in zip(steps, step_diffs, strict=True)
        ],
        things=[
            UndoneThing(
                key=revert.key, **label._asdict(), action=revert.action, diff=diff, follows=revert.follows
            )
            for (revert, label), diff in zip(shown, net_diffs, strict=True)
        ],
        as_of=work.as_of,
        change_id=work.access.change.id,
        warnings=work.warnings,
    )


def _bounded(diffs: list[str]) -> Iterator[str]:
    """Cut long diffs, which then end in an ellipsis, so that the reply to a large undo stays small."""
    for diff, room in zip(
        diffs,
        share_out(_ALL_DIFFS_CHARACTERS, [min(len(diff), _DIFF_CHARACTERS) for diff in diffs]),
        strict=True,
    ):
        yield shorten(diff, room)
