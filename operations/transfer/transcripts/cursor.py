"""Reads Cursor's transcripts, whose lines have no id, time or folder. The file's place and time stand in."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from operations.transfer.transcripts.messages import (
    ASSISTANT,
    USER,
    Message,
    Session,
    as_object,
    text_in,
    tools_in,
)
from operations.transfer.transcripts.reading import Reading

CLIENT = "cursor"


def read_cursor(reading: Reading) -> Iterator[Message]:
    """Always read from the start, since only its place tells a message from another with the same words."""
    location = reading.location
    if (location or reading.name).parent.name == "subagents":
        reading.has_side_conversation = True
        return
    session = Session(reading.default_id, CLIENT, folder=_folder(location) if location else "")
    at = location.stat().st_mtime if location else None
    for _, line in reading.lines(0):
        content = as_object(line.get("message")).get("content")
        if line.get("role") == USER:
            yield Message(session, ASSISTANT, tools=tools_in(content), at=at)
            yield Message(session, USER, _typed(text_in(content)), at=at)
        elif line.get("role") == ASSISTANT:
            yield Message(session, ASSISTANT, text_in(content), tools_in(content), at=at)


def _typed(text: str) -> str:
    """Take the person's words out of the context that Cursor puts around them."""
    _, is_wrapped, query = text.partition("<user_query>")
    return query.rsplit("</user_query>", 1)[0] if is_wrapped else text


def _folder(transcript: Path) -> str:
    """Find the folder that a name like `home-me-code-shop` stands for. Its last part may be gone."""
    slug = next((one.parent.name for one in transcript.parents if one.name == "agent-transcripts"), "")
    root = Path(transcript.anchor)
    if root.drive:
        root, slug = Path(f"{slug[:1]}:/"), slug[2:]
    folder, rest = min(_ways_down(root, _slug(slug)), key=lambda way: len(way[1]))
    # A name of which next to nothing is found comes from another machine, or from a window without a folder.
    return str(folder / rest) if slug and (not rest or len(folder.parts) > 2) else ""


def _ways_down(folder: Path, slug: str) -> Iterator[tuple[Path, str]]:
    """Yield each existing folder that spells the start of a slug, with the rest of that slug."""
    yield folder, slug
    for name in sorted(next(os.walk(folder), ("", [], []))[1]) if slug else []:
        if (start := _slug(name)) and f"{slug}-".startswith(f"{start}-"):
            yield from _ways_down(folder / name, slug[len(start) + 1 :])


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")
