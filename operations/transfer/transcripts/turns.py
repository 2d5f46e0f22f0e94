"""Joins one session's messages into turns: one for each prompt, and one for the whole reply to it.

A turn's id never depends on where the reading began, and a reply that is under way only grows at its end.
The server relies on both to take a transcript again and again.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from numbers import Number
from typing import Any

from base.limits import MAX_ID_CHARACTERS, MAX_LOG_TOKENS
from base.sessions import MAX_TURN_CHARACTERS
from base.times import format_time, parse_time, unix_time
from operations.transfer.transcripts.cleaning import clean_label, clean_prose, tool_line
from operations.transfer.transcripts.messages import ASSISTANT, USER, Json, Message, Usage

_REMEMBERED_ANSWERS = 100


@dataclass
class Turn:
    first_id: str
    role: str
    at: datetime | None
    part: int = 0  # From 1 on, it continues a turn that became too long.
    content: str = ""
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0

    def as_json(self) -> Json:
        fields = {
            "id": f"{self.first_id}+{self.part}" if self.part else self.first_id,
            "role": self.role,
            "content": self.content,
            "at": self.at and format_time(self.at),
            "model": clean_label(self.model, MAX_ID_CHARACTERS) if self.model else None,
            "inputTokens": min(self.input_tokens, MAX_LOG_TOKENS),
            "outputTokens": min(self.output_tokens, MAX_LOG_TOKENS),
        }
        return {name: value for name, value in fields.items() if value}


@dataclass
class TurnBuilder:
    resume_at: int = 0  # The offset from which the last prompt and its reply can be read again.
    _open: Turn | None = None
    _ends_in_prose: bool = False
    _prompt_id: str = "start"
    _made_ids: Counter[str] = field(default_factory=Counter)
    _counted: dict[str, Usage] = field(default_factory=dict)

    def add(self, message: Message) -> Iterator[Turn]:
        """Take the next message, and yield the turns that it completes."""
        prose = clean_prose(message.text, is_prompt=message.role == USER) if message.text else ""
        if message.role == USER:
            if prose:
                yield from self.finish()
                self._open = Turn(self._begin_prompt(message, prose), USER, time_of(message.at))
                yield from self._append(prose, message, is_prose=True)
            return
        if (prose or message.tools) and not (self._open and self._open.role == ASSISTANT):
            yield from self.finish()
            self._open = Turn(
                _usable(message.id) or f"{self._prompt_id}:reply", ASSISTANT, time_of(message.at)
            )
        if prose:
            yield from self._append(prose, message, is_prose=True)
        for tool in message.tools:
            yield from self._append(tool_line(tool), message, is_prose=False)
        if self._open and self._open.role == ASSISTANT:
            self._open.model = message.model or self._open.model
            if message.usage:
                self._count(self._open, message.usage)

    def finish(self) -> Iterator[Turn]:
        if self._open:
            yield self._open
        self._open = None

    def _begin_prompt(self, message: Message, prose: str) -> str:
        """Return a prompt's id. Without one of its own, its time or else its words are numbered."""
        self._prompt_id, repeats = _usable(message.id), 0
        if not self._prompt_id:
            name = _digest(message.at if isinstance(message.at, str) else prose)
            repeats = self._made_ids[name]
            self._made_ids[name] += 1
            self._prompt_id = f"{name}-{repeats}"
        if not repeats:  # A reading that began here would count from 0 again.
            self.resume_at = message.offset
        return self._prompt_id

    def _append(self, text: str, message: Message, *, is_prose: bool) -> Iterator[Turn]:
        gap = "\n\n" if is_prose or self._ends_in_prose else "\n"
        self._ends_in_prose = is_prose
        for piece in _pieces(text):
            turn = self._open
            assert turn
            if turn.content and len(turn.content) + len(gap) + len(piece) > MAX_TURN_CHARACTERS:
                yield turn
                at = time_of(message.at) or turn.at
                turn = self._open = Turn(turn.first_id, turn.role, at, turn.part + 1, model=turn.model)
            turn.content += gap + piece if turn.content else piece
            turn.model = message.model or turn.model

    def _count(self, turn: Turn, usage: Usage) -> None:
        """Add an answer's tokens, less what earlier lines have reported of the same answer."""
        before = self._counted.get(usage.id) or Usage(usage.id, 0, 0)
        now = Usage(usage.id, max(usage[1], before[1]), max(usage[2], before[2]))
        turn.input_tokens += now.input_tokens - before.input_tokens
        turn.output_tokens += now.output_tokens - before.output_tokens
        if usage.id:
            self._counted[usage.id] = now
        if len(self._counted) > _REMEMBERED_ANSWERS:
            del self._counted[next(iter(self._counted))]


def _pieces(text: str) -> Iterator[str]:
    """Cut a text that is too long for one turn, at the end of a line or a word where there is one."""
    start = 0
    while len(text) - start > MAX_TURN_CHARACTERS:
        earliest, latest = start + MAX_TURN_CHARACTERS // 2, start + MAX_TURN_CHARACTERS
        cut = next((place for gap in "\n " if (place := text.rfind(gap, earliest, latest)) > 0), None)
        if (piece := text[start : cut or latest]).strip():
            yield piece
        start = cut + 1 if cut else latest
    yield text[start:]


def _usable(id: str) -> str:
    return id if len(id) <= 100 and id.isprintable() else _digest(id)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def time_of(value: Any) -> datetime | None:
    """Read a message's time, which is ISO 8601 or a Unix time. One that cannot be read is left out."""
    with suppress(ValueError, OverflowError):
        if isinstance(value, str):
            return parse_time(value)
        if value and isinstance(value, Number):
            return unix_time(float(str(value)))
    return None
