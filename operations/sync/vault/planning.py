"""Decides the next step for each file of a synced folder. One that needs several gets one in each round."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from posixpath import dirname, join, splitext
from typing import Annotated, Any

from pydantic import Field

from attachments.models import AttachmentVersion
from base.limits import MAX_SYNCED_FILES
from operations.core.operation import operation
from operations.core.replies import Reply
from operations.sync.vault.elsewhere import refuse_notes_from_elsewhere
from operations.sync.vault.matching import Match, Matching
from operations.sync.vault.naming import Naming, kind_of
from operations.sync.vault.records import (
    EXAMPLE_REPLICA,
    Record,
    Replica,
    ReplicaArguments,
    Stored,
    read_records,
    read_stored,
    replica_of,
)
from operations.sync.vault.steps import Digest, FileName, Kind, Step, StepAction
from operations.transfer.exports.file_names import FileNames, same_name
from spaces.access import Access


class PlanArguments(ReplicaArguments):
    files: Annotated[
        dict[FileName, Digest], Field(max_length=MAX_SYNCED_FILES, description="The SHA-256 of each file")
    ]


class PlanReply(Reply):
    folder: str
    steps: list[Step]
    known: dict[Kind, int] = Field(description="How many files of each kind were synced before")
    refused: dict[str, str] = Field(description="The files whose names make no path, each with the reason")


@operation("plan_sync", folder_aware=True, project_aware=True, example=EXAMPLE_REPLICA | {"files": {}})
def plan_sync(access: Access, arguments: PlanArguments) -> PlanReply:
    """Compare the files of a synced folder with Memory, and say what to do next. It changes nothing."""
    replica = replica_of(access, arguments)
    plan = _Plan(access, replica, arguments.files)
    if not (plan.records or arguments.folder):
        refuse_notes_from_elsewhere(plan.found, replica.folder)
    kinds = [record.subject[0] for record in plan.records.values()]
    return PlanReply(
        folder=replica.folder,
        steps=list(plan.steps()),
        known={"note": kinds.count("note"), "attachment": kinds.count("attachment")},
        refused=plan.found.refused,
    )


class _Plan:
    def __init__(self, access: Access, replica: Replica, files: Mapping[str, str]) -> None:
        self.access, self.files, self.records = access, files, read_records(access, replica)
        stored = read_stored(access, replica)
        self.naming = Naming(replica.folder, stored.values())
        self.found = Matching(access, self.naming, stored)
        self.found.match(files, self.records)

    def steps(self) -> Iterator[Step]:
        missing = list(self.found.unclaimed.values())
        for record in self.found.surplus:
            yield _about_record("forget", record)
        for record in self.found.gone.values():
            stored = self.found.stored.get(record.subject)
            if stored and stored.version == record.version and not record.is_merged:
                yield _about_record("delete", record).but(path=stored.path)
            else:  # Whatever was done in Memory since wins over the deletion.
                yield _about_record("forget", record)
                missing += [stored] if stored else []
        yield from filter(None, map(self._step_for, self.found.matches))
        for stored in missing:
            yield _about("fetch", Match(self.naming.name_for(stored, self._names), "", stored=stored))

    def _step_for(self, match: Match) -> Step | None:
        record, stored = match.record, match.stored
        if match.state == "in the way":
            return _about(
                "yield", match, path=match.path, to=self.naming.conflict_name(match.file, self.files)
            )
        if record and match.state == "renamed":
            if stored and not match.has_moved_in_memory:
                return _about("move", match, path=match.path)
            if stored or record.fingerprint != match.digest:  # The next round follows Memory, or sends it.
                return _about("track", match, path=match.path)
        if not record or record.fingerprint != match.digest:
            return self._offer_note(match) if match.kind == "note" else self._offer_attachment(match)
        if not stored:
            return _about("trash", match, path=record.path)
        if match.has_moved_in_memory:
            return self._follow_move(match, stored)
        if record.version != stored.version or record.is_merged:
            return _about("agree" if stored.digest == match.digest else "fetch", match)
        return None

    def _offer_note(self, match: Match) -> Step:
        record, stored = match.record, match.stored
        if not record:
            return _about("send", match, path=match.path)
        if stored or (record.subject[1] and record.path):
            return _about("send", match, path=(stored or record).path)
        return _about("forget", match)  # Its document was purged, so from the next round on the file is new.

    def _offer_attachment(self, match: Match) -> Step:
        """Bytes cannot be merged, so where both sides have changed them, the file takes another name."""
        record, stored = match.record, match.stored
        if not stored:
            return _about("forget", match) if record else _about("send", match, path=match.path)
        if stored.digest == match.digest:
            return _about("agree", match)
        if record and record.fingerprint == stored.digest:
            return _about("send", match)
        versions = self.access.query(AttachmentVersion).filter(attachment=stored.subject[1])
        if versions.filter(digest=match.digest, number__gt=record.version if record else 0).exists():
            return _about("fetch", match)  # The file is only behind.
        return _about("yield", match, to=self.naming.conflict_name(match.file, self.files))

    def _follow_move(self, match: Match, stored: Stored) -> Step:
        name = self.naming.name_for(stored, self._names)
        if match.kind == "note" == kind_of(match.file):
            name = name.removesuffix(".md") + splitext(match.file)[1]
        if name == match.file:
            return _about("track", match)
        if same_name(name) in self._leaving and same_name(name) != same_name(match.file):
            # Two files may be about to swap names, so this one waits for a round under a third.
            waiting = join(dirname(match.file), f"moving-{match.kind}-{stored.subject[1]}")
            return _about("rename", match, to=waiting + splitext(match.file)[1], path="")
        return _about("rename", match, to=name)

    @cached_property
    def _leaving(self) -> set[str]:
        return {same_name(one.file) for one in self.found.matches if one.has_moved_in_memory}

    @cached_property
    def _names(self) -> FileNames:
        """The names that stay taken. A step whose name is freed only later is put off by the command."""
        names = FileNames()
        for match in self.found.matches:
            goes = (
                match.has_moved_in_memory
                or match.state == "in the way"
                or (match.record and not match.stored)
            )
            if not goes:
                names.claim(match.file)
        return names


def _about(action: StepAction, match: Match, **details: Any) -> Step:
    known: dict[str, Any] = {"kind": match.kind, "record": match.record and match.record.name}
    if stored := match.stored:
        known |= {"kind": stored.subject[0], "id": stored.subject[1], "path": stored.path}
        known |= {"version": stored.version, "stored": stored.digest}
    return Step(action=action, file=match.file, digest=match.digest, **known | details)


def _about_record(action: StepAction, record: Record) -> Step:
    kind, pk = record.subject
    return Step(action=action, kind=kind, file=record.file, record=record.name, id=pk, version=record.version)
