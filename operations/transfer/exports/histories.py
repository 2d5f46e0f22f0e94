"""Reads the documents of a manifest with their versions. Anyone can write one, so every record is checked."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, NamedTuple

from django.utils import timezone
from pydantic import AfterValidator, Field, StrictInt, StrictStr

from base.errors import InvalidArgument, Refusal, TooLarge
from base.limits import MAX_DOCUMENT_BYTES, MAX_LABEL_CHARACTERS, MIB
from base.paths import clean_path, join
from documents.adoption import History
from documents.history.reversals import CHECKPOINT_EVERY, Reversal, Revision
from documents.models import Document, Version
from documents.saving import check_size
from documents.superseding.declarations import under_folder
from operations.core.arguments import KEEP_EMPTY, Arguments, parse_arguments
from operations.core.fields import Folder, Metadata, Path, Tags, Time
from operations.documents.superseding import Superseded
from operations.transfer.exports.manifest import ManifestLine, with_followers
from operations.transfer.job import ImportJob

# Far more than anyone makes, and far enough from the end of the column for writing to go on.
MAX_VERSION = 10**9
MAX_FORMER_PATHS = 10_000


def _past(moment: datetime) -> datetime:
    """Refuse a time in the future, which would head the history for good. A day allows for a wrong clock."""
    if not datetime(1970, 1, 1, tzinfo=UTC) <= moment <= timezone.now() + timedelta(days=1):
        raise ValueError("it lies in the future, or before 1970")
    return moment


PastTime = Annotated[Time, AfterValidator(_past)]
Text = Annotated[str, KEEP_EMPTY, Field(max_length=MAX_LABEL_CHARACTERS)]
Number = Annotated[int, Field(ge=1, le=MAX_VERSION)]


class _Given(Arguments):
    title: Text = ""
    tags: Tags = []
    type: Text = ""
    metadata: Metadata = {}
    supersedes: Superseded = []
    supersedes_within: dict[str, Folder] = {}


class _Reversal(Arguments):
    path: Path = ""
    content: list[StrictStr | tuple[StrictInt, StrictInt]] = []
    given: _Given = Field(default_factory=_Given)
    trashed: bool = False


class ChangeRecord(Arguments):
    number: Number
    actor: Annotated[Text, Field(min_length=1)]  # Without a label, it would pass for the importer's own.
    at: PastTime
    path: Path


class StepRecord(ChangeRecord):
    action: Literal["created", "updated", "moved", "deleted", "restored"]


class _VersionRecord(StepRecord):
    reversal: _Reversal | None = None


class _DocumentRecord(Arguments):
    path: Path
    file: str | None = None
    trashed: bool
    version: Number
    created_at: PastTime
    updated_at: PastTime
    updated_by: Text
    source: Text
    last_write_source: Text
    former_paths: list[Path] = Field(max_length=MAX_FORMER_PATHS)
    given: _Given
    content: str


class ExportedDocument(NamedTuple):
    history: History
    file: str | None
    where: str


def read_histories(job: ImportJob, lines: Iterator[ManifestLine]) -> Iterator[ExportedDocument]:
    """Read each document's line and then its versions. Past a damaged version, only the newer are kept."""
    for first, rest in with_followers(lines, known_by="number"):
        exported = None
        with job.report.attempt(first.where):
            exported = _read_document(job, first)
        if exported:
            _read_versions(job, exported, rest)
            if exported.history.versions:
                yield exported


def imported_path(job: ImportJob, path: str) -> str:
    return clean_path(join(job.folder, path.removeprefix("/")))


def _read_document(job: ImportJob, line: ManifestLine) -> ExportedDocument:
    record = parse_arguments(_DocumentRecord, line.record)
    path = imported_path(job, record.path)
    check_size(record.content, path=path)
    document = Document(
        **record.model_dump(
            include={"version", "created_at", "updated_at", "updated_by", "source", "last_write_source"}
        ),
        former_paths=list(
            filter(job.access.may_write_at, (imported_path(job, former) for former in record.former_paths))
        ),
    )
    given = under_folder(job.folder, record.given.model_dump(exclude_unset=True))
    revision = Revision(path=path, content=record.content, given=given, trashed=record.trashed)
    return ExportedDocument(History(document, revision, []), record.file, line.where)


def _read_versions(job: ImportJob, exported: ExportedDocument, lines: Iterator[ManifestLine]) -> None:
    history, where = exported.history, exported.where
    length = len(history.revision.content)
    try:
        for line in lines:
            where = line.where
            version = _read_version(job, history, line)
            length = _length_before(version, length)
            history.versions.append(version)
            if version.reversal is None:
                return
        raise InvalidArgument("Earlier versions are missing.")
    except Refusal as refusal:
        job.report.refuse(where, f"The history of {history.revision.path} ends here. {refusal.message}")


def _read_version(job: ImportJob, history: History, line: ManifestLine) -> Version:
    def placed(path: str) -> str:
        """Keep a path within a token's limit, so that an undo cannot carry the document out of it."""
        return path if job.access.may_write_at(path := imported_path(job, path)) else history.revision.path

    record = parse_arguments(_VersionRecord, line.record)
    if record.number != history.document.version - len(history.versions):
        raise InvalidArgument(f"Version {record.number} is out of order.")
    reversal: Reversal | None = None
    if record.reversal and record.number > 1:
        reversal = record.reversal.model_dump(mode="json", exclude_unset=True)
        if "path" in reversal:
            reversal["path"] = placed(reversal["path"])
        if "given" in reversal:
            reversal["given"] = under_folder(job.folder, reversal["given"])
    return Version(
        number=record.number,
        action=record.action,
        label=record.actor,
        at=record.at,
        path=placed(record.path) if history.versions else history.revision.path,
        reversal=reversal,
    )


def _length_before(version: Version, length: int) -> int:
    """Check a reversal by arithmetic alone: a few bytes of delta could otherwise expand without bound."""
    reversal: dict[str, Any] | None = version.reversal
    if reversal is None:
        return length
    copies = [piece for piece in reversal.get("content", []) if not isinstance(piece, str)]
    if version.number % CHECKPOINT_EVERY == 0 and (copies or len(reversal) != len(_Reversal.model_fields)):
        raise InvalidArgument(f"Version {version.number} must hold the whole state before it.")
    if "content" not in reversal:
        return length
    if not all(0 <= start <= end <= length for start, end in copies):
        raise InvalidArgument(f"Version {version.number} refers to text that is not there.")
    before = sum(
        len(piece) if isinstance(piece, str) else piece[1] - piece[0] for piece in reversal["content"]
    )
    if before > MAX_DOCUMENT_BYTES:
        raise TooLarge(
            f"The version before {version.number} would take over {MAX_DOCUMENT_BYTES // MIB} MiB."
        )
    return before
