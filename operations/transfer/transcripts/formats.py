"""Tells from the start of a file which client wrote it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO

from base.limits import KIB
from operations.transfer.transcripts.chat_exports import read_chatgpt, read_claude_ai
from operations.transfer.transcripts.claude_code import read_claude_code
from operations.transfer.transcripts.codex import read_codex
from operations.transfer.transcripts.cursor import read_cursor
from operations.transfer.transcripts.gemini import read_gemini_log, read_gemini_object
from operations.transfer.transcripts.messages import Message
from operations.transfer.transcripts.reading import BrokenOff, Reading, unpacked

Reader = Callable[[Reading], Iterator[Message]]

TRANSCRIPT_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonl.zst")
_START_BYTES = 64 * KIB

# The start may end in the middle of a line, so it is searched and not parsed. Inside a JSON string every
# quote is escaped, so what was said cannot pass for a key. Each format is known by all of its signs together.
_WHOLE_FILES: list[tuple[Reader, str, list[str]]] = [
    (read_chatgpt, "[", [r'"mapping"\s*:\s*\{', r'"(?:current_node|create_time|conversation_id|children)"']),
    (read_claude_ai, "[", [r'"chat_messages"\s*:']),
    (
        read_gemini_object,
        "{",
        [
            r'"sessionId"\s*:|"type"\s*:\s*"gemini"',
            r'\A(?:(?!\}\s*\n\{|"(?:\$set|message|payload)").)*?"messages"\s*:\s*\[',
        ],
    ),
]
_LINES: list[tuple[Reader, list[str]]] = [
    (read_codex, [r'"type": ?"(?:session_meta|response_item|event_msg|turn_context)"', '"payload":']),
    (read_claude_code, [r'"(?:parentUuid|leafUuid|isSidechain)":|"type": ?"file-history-snapshot"']),
    (read_claude_code, [r'"type": ?"(?:user|assistant)"', r'"message": ?\{']),
    (read_claude_code, [r'"type": ?"(?:queue-operation|permission-mode|custom-title)"', '"sessionId":']),
    (read_gemini_log, ['"sessionId":', '"projectHash":']),
    (read_gemini_log, [r'"type": ?"gemini"', '"id":']),
    (read_cursor, [r'"role": ?"(?:user|assistant)"', r'"message": ?\{']),
]


def reader_of(stream: IO[bytes]) -> Reader | None:
    """Return the reader for a file, or None if it is no transcript. The stream is at its start."""
    start = b""
    with suppress(BrokenOff), unpacked(stream, 4 * _START_BYTES) as content:
        while len(start) < _START_BYTES and (more := content.readline(_START_BYTES)):
            start += more
    return _reader_for(start.decode("utf-8", "ignore").lstrip("\ufeff \t\r\n"))


def _reader_for(start: str) -> Reader | None:
    for reader, opening, signs in _WHOLE_FILES:
        if start.startswith(opening) and all(re.search(sign, start, re.DOTALL) for sign in signs):
            return reader
    for line in start.split("\n"):
        for reader, signs in _LINES if line.startswith("{") else ():
            if all(re.search(sign, line) for sign in signs):
                return reader
    return None
