"""The versions of one document or of all, and the comparison of two."""

from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Annotated

from pydantic import Field

from base.errors import InvalidArgument
from documents.comparing import diff_of
from documents.history.reversals import Revision
from documents.history.versions import get_version, list_changes, revision_at, revisions_around
from documents.history.words import Direction, WordChange, Words, changes_with
from documents.lookup import get_document
from documents.models import Version
from operations.attachments.as_document import refuse_attachment_path
from operations.core.arguments import Arguments
from operations.core.fields import Count, Label, Limit, Path, Query, Time, ZonedArguments, at_most
from operations.core.operation import operation
from operations.core.replies import Omittable, Part, Reply
from operations.documents.navigation import StoredDocument
from operations.documents.writing import EXAMPLE_PATH
from spaces.access import Access

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


class HistoryArguments(ZonedArguments):
    path: Path | None = Field(default=None, description="Leave out for changes to all documents")
    version: Count | None = Field(default=None, description="With path: also get this version's diff")
    query: Query | None = Field(default=None, description="Only changes that added or removed these words")
    actor: Label | None = None
    since: Time | None = Field(default=None, description="ISO time, or an age like 2h")
    cursor: str | None = None
    limit: Annotated[Limit, at_most(200)] = 20


class ChangeSummary(Part):
    path: str
    version: int
    action: str
    actor: str
    at: datetime
    imported: Omittable[bool] = Field(default=None, description="The actor is only a label from an export")
    match: Omittable[Direction] = Field(default=None, description="With `query`: what it did to the words")
    line: Omittable[str] = Field(default=None, description="With `query`: the line that has them")
    cursor: str = Field(exclude=True)  # Where a page that ends with this change goes on.


class HistoryReply(Reply):
    changes: list[ChangeSummary]
    next_cursor: Omittable[str] = None
    diff: Omittable[str] = None


@operation("history", folder_aware=True, project_aware=True, example={"limit": 5})
def history(access: Access, arguments: HistoryArguments) -> HistoryReply:
    """Who changed what and when, newest first: in the whole space or in one document."""
    refuse_attachment_path(access, arguments.path or "")
    document = get_document(access, arguments.path, trashed=True) if arguments.path else None
    if arguments.version is not None:
        if document is None:
            raise InvalidArgument("`version` needs the document's `path` too.")
        version = get_version(document, arguments.version)
        return HistoryReply(changes=[_summary(access, version)], diff=diff_of(access, document, version))

    before = _read_cursor(arguments.cursor) if arguments.cursor else None
    versions = list_changes(
        access, document=document, actor=arguments.actor, since=arguments.since, before=before
    )
    if arguments.query:
        found = dict(islice(changes_with(versions, Words(arguments.query)), arguments.limit + 1))
        changes = [_summary(access, one, found[one.pk]) for one in versions.filter(pk__in=found)]
    else:
        changes = [_summary(access, version) for version in versions[: arguments.limit + 1]]
    page = changes[: arguments.limit]
    return HistoryReply(changes=page, next_cursor=page[-1].cursor if len(changes) > len(page) else None)


class CompareArguments(Arguments):
    path: Path
    version: Count = 0  # 0 is the newest.
    against: Count = 0  # 0 is the one before `version`.


class Comparison(Reply):
    document: StoredDocument
    change: ChangeSummary
    before: Revision
    after: Revision


@operation("compare_versions", example={"path": EXAMPLE_PATH, "version": 1})
def compare_versions(access: Access, arguments: CompareArguments) -> Comparison:
    """Give two revisions of a document in full. Before its first version, a document counts as empty."""
    document = get_document(access, arguments.path, trashed=True)
    version = get_version(document, arguments.version or document.version)
    before, after = revisions_around(document, version)
    if arguments.against:
        before = revision_at(document, arguments.against)
    return Comparison(
        document=StoredDocument.model_validate(document),
        change=_summary(access, version),
        before=before or Revision(path=after.path, content=""),
        after=after,
    )


def _summary(access: Access, version: Version, words: WordChange | None = None) -> ChangeSummary:
    # A folder token does not learn where a document lay before it was moved into the folder.
    hidden = version.document if not access.sees(version.path) else None
    return ChangeSummary(
        path=hidden.path if hidden else version.path,
        version=version.number,
        action=version.action,
        actor=version.shown_actor,
        at=version.at,
        imported=bool(version.label) or None,
        match=words.direction if words else None,
        line=words.line if words else None,
        cursor=f"{(version.at - _EPOCH) // _TICK}_{version.pk}",
    )


def _read_cursor(cursor: str) -> tuple[datetime, int]:
    try:
        ticks, version_id = map(int, cursor.split("_"))
        return _EPOCH + ticks * _TICK, version_id
    except (ValueError, OverflowError):
        raise InvalidArgument("`cursor` is not valid. Pass the nextCursor of the last reply.") from None
