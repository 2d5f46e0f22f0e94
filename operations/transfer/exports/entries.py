"""Writes the journal's entries, with their history, into an export's manifest, and reads them back."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

from django.utils import timezone
from pydantic import AfterValidator, Field

from base.limits import MAX_LOG_COST, MAX_LOG_LINKS, MAX_LOG_TOKENS
from base.projects import clean_project
from journal.entries import (
    add_entries,
    check_size,
    ids_held_elsewhere,
    in_batches,
    rows_of,
    snapshot_of,
    unexpired,
)
from journal.models import Entry, EntryKind
from journal.sessions.forgetting import forgotten_among
from operations.core.arguments import Arguments, parse_arguments
from operations.core.fields import Count, EntryId, Name, Tags, Time, When
from operations.transfer.exports.manifest import ManifestLine
from operations.transfer.job import OUTSIDE, ImportJob, small_batches
from spaces.access import Access
from spaces.locking import writing

Ids = Annotated[list[EntryId], Field(max_length=MAX_LOG_LINKS)]
Tokens = Annotated[int, Field(ge=0, le=MAX_LOG_TOKENS)]


class ExportedEntry(Arguments):
    key: EntryId
    kind: EntryKind
    at: When
    removed: bool = False
    agent: Name = ""
    session: Name = ""
    project: Annotated[str, AfterValidator(lambda name: name and clean_project(name))] = ""
    session_is_derived: bool = False
    role: Name = ""
    content: str = ""
    user_id: Name = ""
    capability: Name = ""
    expires_at: Time | None = None
    position: Count | None = None
    name: str = ""
    problem: str = ""
    solution: str = ""
    action: str = ""
    cause: str = ""
    tags: Tags = []
    files: list[str] = []
    tech_stack: list[str] = []
    cause_ids: Ids = []
    effect_ids: Ids = []
    last_commit: str = ""
    updated_at: When | None = None
    model: str = ""
    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None
    cost: float | None = Field(None, ge=0, le=MAX_LOG_COST)
    diff: str = ""
    extra: dict[str, str] = {}


def dump_entries(access: Access) -> Iterator[dict[str, Any]]:
    for entry in in_batches(access.query(Entry).filter(unexpired()).order_by("pk")):
        values: dict[str, Any] = snapshot_of(entry)
        values |= {"kind": EntryKind(entry.kind), "removed": bool(entry.removed_at)}
        yield ExportedEntry.model_construct(**values).model_dump(
            mode="json", by_alias=True, exclude_defaults=True
        )


def load_entries(job: ImportJob, lines: Iterator[ManifestLine]) -> None:
    for batch in small_batches(_checked(job, lines), lambda entry: len(entry.content) + len(entry.diff)):
        with writing(job.access.space):
            _store(job, batch)


def _checked(job: ImportJob, lines: Iterator[ManifestLine]) -> Iterator[Entry]:
    for line in lines:
        with job.report.attempt(line.where):
            values = dict(parse_arguments(ExportedEntry, line.record))
            entry = Entry(removed_at=timezone.now() if values.pop("removed") else None, **values)
            check_size(entry)
            if not entry.expires_at or entry.expires_at > timezone.now():
                yield entry


def _store(job: ImportJob, entries: list[Entry]) -> None:
    rows = defaultdict(list)
    for row in rows_of(job.access, [entry.key for entry in entries]):
        rows[row.key].append(row)
    history, live = [], {}
    replaced: dict[str, Entry] = {}
    taken = ids_held_elsewhere(job.access, (entry.key for entry in entries))
    forgotten = forgotten_among(job.access, {entry.session for entry in entries})
    for entry in entries:
        if entry.key in taken or not job.access.may_write_in(entry.project):
            job.report.skip(OUTSIDE)
            continue
        if entry.kind == EntryKind.TURN and entry.session in forgotten:
            job.report.skip("in a forgotten session")
            continue
        same = [row for row in rows[entry.key] if snapshot_of(row) == snapshot_of(entry)]
        current = next((row for row in rows[entry.key] if not row.removed_at), None)
        if entry.removed_at:
            history += [] if same else [entry]
        elif current in same:
            job.report.count("unchanged")
        elif any(row.removed_by_id for row in same):  # It was live here, and has been deleted or replaced.
            job.report.skip("changed in Memory since the export")
        else:
            job.report.count("updated" if current or entry.key in live else "created")
            replaced |= {entry.key: current} if current else {}
            live[entry.key] = entry
    add_entries(job.access, [*history, *live.values()], replacing=list(replaced.values()))
