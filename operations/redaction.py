"""The operation that replaces a text, such as a pasted secret, everywhere in a space."""

from typing import Annotated

from django.contrib.admin.models import LogEntry
from django.contrib.messages.storage.session import SessionStorage
from django.contrib.sessions.models import Session
from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic import Field, StringConstraints

from attachments.redaction import redact_attachments
from base.errors import Forbidden, InvalidArgument
from base.redaction import MARKER, MAX_CHARACTERS, MIN_CHARACTERS, Redaction, Redactor
from documents.graph.redaction import redact_relations
from documents.models import Document
from documents.redaction import redact_copies, redact_documents
from journal.redaction import redact_entries
from ledger.redaction import redact_ledger
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Reply
from projects.redaction import redact_identities
from spaces.access import Access
from spaces.models import Actor, Token
from spaces.redaction import redact_columns, rows_holding

# Others go on writing during a pass, and may copy the text to a place that it has left behind.
_MOST_PASSES = 4


class RedactArguments(Arguments):
    text: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=MIN_CHARACTERS, max_length=MAX_CHARACTERS)
    ] = Field(description="Upper and lower case count. Send it in the body, which proxies do not log")
    dry_run: bool = Field(default=False, description="Count, and change nothing")


class RedactReply(Reply):
    occurrences: int = Field(description="Each version of a document counts by itself")
    paths: list[str] = Field(description="Of the things that held the text, as they are after the redaction")


@operation("redact", writes=True, own_transactions=True, example={"text": "launch plan"})
def redact(access: Access, arguments: RedactArguments) -> RedactReply:
    """Replace a text with `[redacted]` in every document, version, path, relation and entry of the space,
    and in attachments that are plain text. This cannot be undone, and needs a purge token."""
    if not access.can_purge:
        raise Forbidden(
            "Redacting takes a person in the browser, or a token for the whole space made with --allow-purge."
        )
    if arguments.text in MARKER:
        raise InvalidArgument("That text is part of what would replace it. Give the text to remove.")
    reply = RedactReply(occurrences=0, paths=[])
    for _ in range(_MOST_PASSES):
        redaction = Redaction.of(arguments.text, dry_run=arguments.dry_run)
        for redact_store in (redact_documents, redact_relations, redact_entries, redact_identities):
            redact_store(access, redaction)
        unchanged_files = redact_attachments(access, redaction)
        reply.occurrences += redaction.occurrences
        reply.paths = sorted({*reply.paths, *redaction.paths})
        if arguments.dry_run or not redaction.occurrences:
            break
    else:
        reply.warnings.append("The text keeps being written. Stop whoever writes it, and redact it again.")
    if not arguments.dry_run:
        redact_copies(access, redaction)
        redact_ledger(access, redaction.redactor)
        _redact_admin_log(access, redaction.redactor.in_paths)
        _drop_notices(redaction.redactor)
        reply.warnings += _still_shown(access, redaction.redactor)
        # Even with no occurrence: a version that was dropped earlier may lie in the file's free pages.
        access.change.has_destroyed = True
    reply.warnings += map(_kept_in_file, unchanged_files)
    reply.warnings += _kept_names(access, redaction.redactor)
    return reply


def _redact_admin_log(access: Access, redactor: Redactor) -> None:
    """Redact the paths in the log of Django's admin, except those of other spaces' documents."""
    elsewhere = Document.objects.exclude(space=access.space).values(text=Cast("pk", TextField()))
    log = LogEntry.objects.exclude(object_id__in=elsewhere)
    for row in rows_holding(log, ["object_repr"], redactor):
        log.filter(pk=row["pk"]).update(object_repr=redactor.redact(row["object_repr"])[:200])
    redact_columns(access, log, ["change_message"], redactor)


def _drop_notices(redactor: Redactor) -> None:
    """Drop the notices that quote the text and are still waiting to be shown to someone who is logged in."""
    for session in Session.objects.all():
        data = session.get_decoded()
        if redactor.occurrences(data.pop(SessionStorage.session_key, "")):
            Session.objects.filter(pk=session.pk).update(session_data=Session.objects.encode(data))


def _still_shown(access: Access, redactor: Redactor) -> list[str]:
    """Warn of documents that spell the text in a way that only reading their Markdown or YAML reveals."""
    found = rows_holding(access.query(Document), ["path", "title", "excerpt", "tags", "metadata"], redactor)
    return [
        f"{row['path']} still shows the text, which has markup inside it there. Redact it as it is written."
        for row in found
    ]


def _kept_in_file(path: str) -> str:
    return (
        f"The attachment {path} keeps the text, now or in an earlier version. It is not plain text, so "
        "replacing a part would break it. Purge it."
    )


def _kept_names(access: Access, redactor: Redactor) -> list[str]:
    """Warn of the text in names that decide who did something, or who may."""
    tokens = Token.objects.filter(actor__space=access.space)
    names = [*access.query(Actor).values_list("name"), *tokens.values_list("folder", "project")]
    if not redactor.occurrences(names):
        return []
    return ["The text is also in the name of an actor, or in a token's folder or project. Those are kept."]
