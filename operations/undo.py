"""Taking back all that one actor did since a time, in every store."""

from django.db import transaction

from base.undoing import Undone
from documents.graph.undo import settle_relations, undo_relations
from documents.undo import undo_documents
from journal.undo import undo_entries
from operations.core.arguments import Arguments
from operations.core.fields import Label, Time
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces.access import Access
from spaces.actors import get_actor

_UNDOERS = [undo_relations, undo_documents, settle_relations, undo_entries]


class UndoArguments(Arguments):
    actor: Label
    since: Time
    dry_run: bool = False


class Skipped(Part):
    path: str
    reason: str


class UndoReply(Reply):
    reverted: list[str]
    skipped: list[Skipped]


@operation("undo", writes=True, folder_aware=True, example={"actor": "cursor", "since": "2h"})
def undo(access: Access, arguments: UndoArguments) -> UndoReply:
    """Take back what an actor changed since a time. What someone else changed afterwards is skipped."""
    actor = get_actor(access.space, arguments.actor)
    undone = Undone()
    # A dry run does the real thing and rolls it back, so the preview cannot differ from the outcome.
    with transaction.atomic():
        for undo_store in _UNDOERS:
            undo_store(access, undone, actor=actor, since=arguments.since)
        transaction.set_rollback(arguments.dry_run)
    return UndoReply(
        reverted=sorted(set(undone.reverted)),
        skipped=[Skipped(path=path, reason=reason) for path, reason in sorted(undone.skipped.items())],
    )
