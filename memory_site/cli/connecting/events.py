"""Reads the event that a client sends to a hook as JSON on standard input."""

import json
import sys
from contextlib import suppress
from threading import Thread
from typing import Any

from base.limits import MIB

EVENT_SECONDS = 1


def read_event() -> dict[str, Any]:
    """Return the event, or an empty one if none comes in time. The client need not close the stream."""
    event: dict[str, Any] = {}
    if sys.stdin is None or sys.stdin.isatty():
        return event
    # Without the buffer, because Python cannot exit cleanly while a thread holds a buffer's lock.
    stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)

    def read() -> None:
        received = b""
        with suppress(OSError):
            while piece := stream.read(MIB):
                received += piece
                with suppress(ValueError, RecursionError):  # It may not be whole yet.
                    event.update(sent if isinstance(sent := json.loads(received), dict) else {})
                    return

    reader = Thread(target=read, daemon=True)
    reader.start()
    reader.join(EVENT_SECONDS)
    return event
