"""Reads Claude Code's transcripts, which have a line for each block of a message."""

from collections.abc import Iterator
from itertools import islice

from operations.transfer.transcripts.messages import (
    ASSISTANT,
    USER,
    Json,
    Message,
    Session,
    Usage,
    as_object,
    as_text,
    text_in,
    token_sum,
    tools_in,
)
from operations.transfer.transcripts.reading import Reading

CLIENT = "claude-code"

_HEAD_LINES = 50
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NOT_SAID = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_OTHER_SENDERS = ("task-notification", "peer", "coordinator")


def read_claude_code(reading: Reading) -> Iterator[Message]:
    sessions = _Sessions(reading)
    if reading.start:  # A session belongs to the folder that it began in.
        for _, line in islice(reading.lines(0), _HEAD_LINES):
            sessions.of(line)
    seen: set[int] = set()  # A resumed session repeats lines. Hashes take less memory than ids.
    summaries: dict[str, str] = {}  # By the last line that each covers, which may be in another file.
    for offset, line in reading.lines(reading.start):
        if line.get("isSidechain"):
            reading.has_side_conversation = True
            continue
        session, uuid = sessions.of(line), as_text(line.get("uuid"))
        kind = as_text(line.get("type"))
        if kind == "summary":
            uuid = as_text(line.get("leafUuid"))
            summaries[uuid] = as_text(line.get("summary"))
        if uuid in summaries and (kind != "summary" or hash((session.id, uuid, ASSISTANT)) in seen):
            session.title = session.title or summaries[uuid]
        if uuid and hash((session.id, uuid, kind)) in seen:
            continue
        seen.add(hash((session.id, uuid, kind)))
        yield from _messages(line, Message(session, USER, id=uuid, at=line.get("timestamp"), offset=offset))


class _Sessions:
    """The sessions that a file's lines name. A line that names none belongs to that of the line before."""

    def __init__(self, reading: Reading) -> None:
        self.current = reading.default_id
        self.by_id: dict[str, Session] = {}
        self.named_by_user: set[str] = set()

    def of(self, line: Json) -> Session:
        self.current = as_text(line.get("sessionId")) or self.current
        session = self.by_id.setdefault(self.current, Session(self.current, CLIENT))
        session.folder = session.folder or as_text(line.get("cwd"))
        session.branch = as_text(line.get("gitBranch")) or session.branch
        if title := as_text(line.get("customTitle")):
            session.title = title
            self.named_by_user.add(session.id)
        elif session.id not in self.named_by_user:
            session.title = as_text(line.get("aiTitle")) or session.title
        return session


def _messages(line: Json, blank: Message) -> Iterator[Message]:
    message, attachment = as_object(line.get("message")), as_object(line.get("attachment"))
    content = message.get("content")
    if line.get("type") == USER:
        if failures := tools_in(content):
            yield blank._replace(role=ASSISTANT, tools=failures, id=blank.id and f"{blank.id}:result")
        if _is_said(line):
            yield blank._replace(text=text_in(content))
    elif line.get("type") == ASSISTANT and _is_said(line) and message.get("model") != "<synthetic>":
        counts = as_object(message.get("usage"))
        answer = as_text(message.get("id")) or blank.id
        yield blank._replace(
            role=ASSISTANT,
            text=text_in(content),
            tools=tools_in(content),
            model=as_text(message.get("model")),
            usage=Usage(answer, token_sum(counts, *_INPUT_TOKENS), token_sum(counts, "output_tokens")),
        )
    elif attachment.get("commandMode") == "prompt" and _is_said(attachment):  # Typed while the agent worked.
        yield blank._replace(text=text_in(attachment.get("prompt")))


def _is_said(line: Json) -> bool:
    return (
        not any(map(line.get, _NOT_SAID)) and as_object(line.get("origin")).get("kind") not in _OTHER_SENDERS
    )
