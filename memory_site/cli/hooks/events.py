"""Reads the event that a client sends to a hook as JSON on standard input."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from base.checkouts import working_folder
from base.limits import MAX_ID_CHARACTERS, MIB

EVENT_SECONDS = 0.5


class Event(NamedTuple):
    """What a hook needs of any client's event. What the client did not send is blank."""

    name: str
    session: str
    folder: Path
    transcript: str
    prompt: str
    last_reply: str
    is_from_cursor: bool


def read_event() -> Event:
    sent = _read_json()

    def text(*names: str) -> str:
        return next((value for name in names if (value := sent.get(name)) and isinstance(value, str)), "")

    roots = sent.get("workspace_roots")
    folders = [*(roots if isinstance(roots, list) else []), text("cwd"), os.environ.get("CLAUDE_PROJECT_DIR")]
    existing = (Path(one) for one in folders if isinstance(one, str) and os.path.isdir(one))  # noqa: PTH112
    return Event(
        name=text("hook_event_name"),
        session=text("conversation_id", "session_id")[:MAX_ID_CHARACTERS],
        folder=next(existing, working_folder()).absolute(),
        transcript=text("transcript_path"),
        prompt=text("prompt"),
        last_reply=text("last_assistant_message", "prompt_response"),
        is_from_cursor="cursor_version" in sent or "workspace_roots" in sent,
    )


def _read_json() -> dict[str, Any]:
    """Return what was sent, or nothing if it does not come in time. The client need not close the stream."""
    sent: dict[str, Any] = {}
    if sys.stdin is None or sys.stdin.isatty():
        return sent
    # Without the buffer, because Python cannot exit cleanly while a thread holds a buffer's lock.
    stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)

    def read() -> None:
        received = bytearray()
        with suppress(OSError):
            while piece := stream.read(MIB):
                received += piece
                if piece.rstrip().endswith(b"}"):
                    with suppress(ValueError, RecursionError):  # It may not be whole yet.
                        sent.update(json.loads(received.decode("utf-8-sig", "replace")))
                        return

    reader = Thread(target=read, daemon=True)
    reader.start()
    reader.join(EVENT_SECONDS)
    return sent
