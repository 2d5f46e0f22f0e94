"""Takes the steps of a sync that change Memory, or the record of a file.

A step that no longer fits, because someone has changed its document since the plan, is left out. The next
round plans for that file again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from attachments.lookup import find_live_attachment
from attachments.models import Attachment
from attachments.writing import delete_attachment, move_attachment
from base.errors import InvalidArgument
from base.paths import clean_path
from documents.links.redirecting import redirecting_once
from documents.lookup import find_live_document
from documents.models import Document, SeenFile
from documents.saving import check_size
from documents.writing import delete_document, move_document, require_text
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from operations.sync.vault.records import EXAMPLE_REPLICA, ReplicaArguments, record_name, replica_of
from operations.sync.vault.steps import Kind, Step
from operations.transfer.job import small_batches
from operations.transfer.notes.intake import Intake, Note
from operations.transfer.report import ImportReport
from operations.transfer.tracking.stored import StoredTracker
from spaces.access import Access
from spaces.locking import writing

WRITE_SOURCE = "sync"

_MODELS: dict[Kind, type[Any]] = {"note": Document, "attachment": Attachment}
_EXAMPLE_STEP = {
    "action": "send",
    "kind": "note",
    "file": "launch.md",
    "digest": "0" * 64,
    "path": "/projects/shop/launch",
    "content": "Ship on Friday.",
}


class ApplyArguments(ReplicaArguments):
    steps: list[Step] = Field(max_length=1000)


class Applied(Part):
    action: Literal["created", "updated", "merged", "conflict", "moved", "deleted"]
    file: str
    path: str


class ApplyReply(Reply):
    changes: list[Applied]
    refused: int


@operation(
    "apply_sync",
    writes=True,
    folder_aware=True,
    project_aware=True,
    own_transactions=True,
    example=EXAMPLE_REPLICA | {"steps": [_EXAMPLE_STEP]},
)
def apply_sync(access: Access, arguments: ApplyArguments) -> ApplyReply:
    """Take steps of a sync's plan. Notes are merged with what was done in Memory meanwhile."""
    origin, report, changes = replica_of(access, arguments).origin, ImportReport(), []
    for steps in small_batches(arguments.steps, lambda step: len(step.content)):
        with writing(access.space), redirecting_once(access.space):
            names = {name for step in steps for name in (step.record, record_name(step.file))}
            changes += _Batch(access, StoredTracker(access, origin, names), report).take(steps)
    return ApplyReply(changes=changes, refused=report.refused, warnings=report.warnings)


@dataclass
class _Batch:
    access: Access
    tracker: StoredTracker
    report: ImportReport
    changes: list[Applied] = field(default_factory=list)
    notes: dict[str, Note] = field(default_factory=dict)
    records: dict[str, SeenFile] = field(default_factory=dict)

    def take(self, steps: list[Step]) -> list[Applied]:
        self.tracker.forget(*(step.record for step in steps if step.action == "forget"))
        places = {
            (kind, *place)
            for kind, model in _MODELS.items()
            for place in self.access.query(model)
            .filter(pk__in=[step.id for step in steps if (step.action, step.kind) == ("agree", kind)])
            .values_list("pk", "path")
        }
        for step in steps:
            with self.report.attempt(step.file):
                match step.action, step.kind:
                    case "send", "note":
                        self._accept(step)
                    case "agree", kind if (kind, step.id, step.path) in places:
                        self._agree(step)
                    case "track", _:
                        self._track(step)
                    case "move", _:
                        self._move(step)
                    case "delete", _:
                        self._delete(step)
                    case "forget" | "agree", _:
                        pass
                    case _:
                        raise InvalidArgument(f"The step `{step.action}` is taken by `memory sync` itself.")
        self.tracker.remember(*self.records.values())
        return [*self.changes, *self._take_in_notes()]

    def _accept(self, step: Step) -> None:
        self.access.require_write(path := clean_path(step.path))
        require_text(step.content, path=path)
        check_size(step.content, path=path)
        name = record_name(step.file)
        self.notes[name] = Note(
            name, step.digest, path, step.content, step.file, step.modified, None, step.id
        )

    def _take_in_notes(self) -> Iterator[Applied]:
        intake = Intake(self.access, self.tracker, WRITE_SOURCE, two_way=True)
        for taken in intake.take(list(self.notes.values())):
            taken.warn_in(self.report)
            if taken.action != "unchanged":
                action = taken.action if taken.outcome == "saved" else taken.outcome
                yield Applied(action=action, file=taken.note.file, path=taken.path)

    def _agree(self, step: Step) -> None:
        record = SeenFile(name=record_name(step.file), file=step.file, path=step.path)
        record.fingerprint, record.version = step.digest, step.version
        record.document_id, record.attachment = (step.id, None) if step.kind == "note" else (None, step.id)
        if (seen := self.tracker.seen.get(record.name)) and _subject_of(seen) == _subject_of(record):
            record.path = seen.path  # If it has moved meanwhile, the file has still to follow.
        self.records[record.name] = record

    def _track(self, step: Step) -> None:
        if record := self.tracker.rename(step.record, record_name(step.file)):
            record.file, record.path = step.file, step.path
            self.records[record.name] = record

    def _move(self, step: Step) -> None:
        record, stored = self.tracker.seen.get(step.record), self._planned_for(step)
        find = find_live_document if step.kind == "note" else find_live_attachment
        if not (record and stored) or find(self.access, to := clean_path(step.path)) not in (None, stored):
            return
        if step.kind == "note":
            version = move_document(self.access, path=stored.path, to=to).document.version
        else:
            version = move_attachment(self.access, path=stored.path, to=to).attachment.version
        if record.version == step.version:
            record.version = version
        self._track(step)
        if version != step.version:
            self.changes.append(Applied(action="moved", file=step.file, path=to))

    def _delete(self, step: Step) -> None:
        if stored := self._planned_for(step):
            (delete_document if step.kind == "note" else delete_attachment)(self.access, path=stored.path)
            self.tracker.forget(step.record)
            self.changes.append(Applied(action="deleted", file=step.file, path=stored.path))

    def _planned_for(self, step: Step) -> Document | Attachment | None:
        """Find the document or attachment of a step, unless it has changed since the plan."""
        stored: Document | Attachment | None = (
            self.access.query(_MODELS[step.kind]).filter(pk=step.id or 0, version=step.version).first()
        )
        return None if stored is None or stored.trashed else stored


def _subject_of(record: SeenFile) -> tuple[int | None, int | None]:
    return record.document_id, record.attachment
