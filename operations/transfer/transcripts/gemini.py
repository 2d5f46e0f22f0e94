"""Reads Gemini CLI's chats: one JSON object in older releases, and a log of changes in newer ones."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from operations.transfer.transcripts.messages import (
    ASSISTANT,
    USER,
    Json,
    Message,
    Session,
    ToolCall,
    ToolFailure,
    Usage,
    as_object,
    as_objects,
    as_text,
    text_in,
    token_sum,
)
from operations.transfer.transcripts.reading import BrokenOff, Reading

CLIENT = "gemini"

_ATTACHED_FILES = "--- Content from referenced files ---"
_FAILED = re.compile(r"Exit Code: -?[1-9]")


def read_gemini_object(reading: Reading) -> Iterator[Message]:
    header = {}
    for name in ("sessionId", "projectHash", "kind", "summary"):
        with suppress(BrokenOff):
            header[name] = next(reading.values(name), None)
    if session := _session(reading, header):
        for record in reading.values("messages.item"):
            yield from _messages(session, as_object(record), 0)


def read_gemini_log(reading: Reading) -> Iterator[Message]:
    """Replay the log for where each message's last version is, and only then read those lines."""
    _, header = next(reading.lines(0), (0, {}))
    if not (session := _session(reading, header)):
        return
    places: dict[str, tuple[int, int | Json]] = {}  # By id: its first line, and its last line or itself.
    for offset, line in reading.lines(reading.start):
        changed = as_object(line.get("$set"))
        session.title = as_text(changed.get("summary")) or session.title
        if rewound := as_text(line.get("$rewindTo")):
            while places and places.popitem()[0] != rewound:
                pass
        elif id := as_text(line.get("id")):
            places[id] = (places.get(id, (offset,))[0], offset)
        elif not places and not reading.start:  # A later list is a shortened history, made for the model.
            places = {as_text(one.get("id")): (0, one) for one in as_objects(changed.get("messages"))}
    for first, last in places.values():
        yield from _messages(session, reading.line_at(last) if isinstance(last, int) else last, first)


def _session(reading: Reading, header: Json) -> Session | None:
    if header.get("kind") == "subagent":
        reading.has_side_conversation = True
        return None
    folder = _folder(reading.location, as_text(header.get("projectHash"))) if reading.location else ""
    id = as_text(header.get("sessionId")) or reading.default_id
    return Session(id, CLIENT, title=as_text(header.get("summary")), folder=folder)


def _messages(session: Session, record: Json, offset: int) -> Iterator[Message]:
    id, content = as_text(record.get("id")), record.get("content") or record.get("parts")
    blank = Message(session, USER, id=id, at=record.get("timestamp"), offset=offset)
    if record.get("type") == USER:
        yield blank._replace(
            text=text_in(record.get("displayContent") or content).partition(_ATTACHED_FILES)[0]
        )
    elif record.get("type") in ("gemini", "model"):
        counts = as_object(record.get("tokens"))
        yield blank._replace(
            role=ASSISTANT,
            text=text_in(content),
            tools=[tool for call in as_objects(record.get("toolCalls")) for tool in _tools(call)],
            model=as_text(record.get("model")),
            usage=Usage(id, token_sum(counts, "input"), token_sum(counts, "output", "thoughts")),
        )


def _tools(call: Json) -> Iterator[ToolCall | ToolFailure]:
    yield ToolCall(as_text(call.get("name")), call.get("args"))
    result = next(iter(as_objects(call.get("result"))), {})
    response = as_object(as_object(result.get("functionResponse")).get("response"))
    error, output = as_text(response.get("error")), as_text(response.get("output"))
    has_exit_code = call.get("name") == "run_shell_command" and _FAILED.search(output)
    if error or has_exit_code or call.get("status") == "error":
        yield ToolFailure(error or as_text(call.get("resultDisplay")) or output)


def _folder(chat: Path, project_hash: str) -> str:
    """Find a chat's folder in the marker beside its `chats`, or by its hash among the known folders."""
    project = chat.parent.parent
    with suppress(OSError, ValueError):
        return (project / ".project_root").read_text(encoding="utf-8").strip()
    known: Json = {}
    with suppress(OSError, ValueError):
        known = as_object(
            as_object(json.loads((project / "../../projects.json").read_bytes())).get("projects")
        )
    with suppress(OSError):
        known = dict.fromkeys(map(str, [Path.cwd(), *Path.cwd().parents])) | known
    for folder, name in known.items():
        if name == project.name or hashlib.sha256(os.fsencode(folder)).hexdigest() == project_hash:
            return folder
    return ""
