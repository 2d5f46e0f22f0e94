"""Sends transcripts' sessions in calls of bounded size. Importing and capturing both go through here."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from base.errors import InvalidArgument, TooLarge
from base.limits import MAX_ID_CHARACTERS, MAX_IMPORT_BYTES
from operations.transfer.report import ImportReport
from operations.transfer.transcripts.chat_exports import CHATGPT, CLAUDE_AI
from operations.transfer.transcripts.cleaning import clean_label
from operations.transfer.transcripts.formats import Reader
from operations.transfer.transcripts.messages import Json, Session
from operations.transfer.transcripts.reading import BrokenOff, Reading, unpacked
from operations.transfer.transcripts.turns import Turn, TurnBuilder

# The most that one call carries. Even in JSON's longest escapes, that is under the limit of a request.
CALL_SESSIONS = 200
CALL_TURNS = 1000
CALL_CHARACTERS = 500_000
TITLE_CHARACTERS = 100

# Why something is skipped.
NO_TURN = "holding no turn"
SIDE_CONVERSATION = "a subagent's conversation"
DAMAGED = "damaged lines"
EXEMPT = "exempt from capture"
_REFUSALS = {"forgotten": "forgotten", "deleted": "in the trash", "outside": "outside this token's reach"}
_ACTIONS = ("unchanged", "updated", "created")  # Of a session's calls, the last in this order counts.


class TranscriptFile(NamedTuple):
    name: str
    size: int
    reader: Reader
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    location: Path | None = None  # On this machine. A file from an upload or an archive has none.


@dataclass
class _OpenSession:
    session: Session
    place: Json | None
    turns: TurnBuilder = field(default_factory=TurnBuilder)
    waiting: list[Json] = field(default_factory=list)
    has_turn: bool = False

    def as_json(self) -> Json:
        session = self.session
        title = clean_label(session.title, TITLE_CHARACTERS)
        labels = {"title": title, "branch": clean_label(session.branch, MAX_ID_CHARACTERS)}
        return {
            "id": clean_label(session.id, MAX_ID_CHARACTERS) or "unnamed",
            "client": session.client,
            **{name: label for name, label in labels.items() if label},
            **(self.place or {}),
            "turns": self.waiting,
        }


@dataclass
class SessionImport:
    """Imports files with `add_all`, or with `add` for each and then `finish`."""

    send: Callable[[Json], Json]  # Makes one `POST /api/transcripts`.
    place: Callable[[Session], Json | None]  # Gives a session's `project` or `checkout`. None leaves it out.
    report: ImportReport = field(default_factory=ImportReport)
    _waiting: list[_OpenSession] = field(default_factory=list)
    _turns: int = 0
    _characters: int = 0
    _actions: dict[str, str] = field(default_factory=dict)

    def add_all(self, files: Iterable[TranscriptFile]) -> None:
        """Import files. One that cannot be read is refused alone, but a refusal by the server ends it all."""
        for file in files:
            try:
                self.add(file)
            except (InvalidArgument, TooLarge) as refusal:
                self.report.refuse(file.name, refusal.message)
        self.finish()

    def add(
        self,
        file: TranscriptFile,
        *,
        session_id: str = "",
        start: int = 0,
        pause: Callable[[], bool] = lambda: False,
    ) -> int:
        """Read a file from an offset, and return the offset from which its last turn can be read again."""
        sessions: dict[str, _OpenSession] = {}
        reading, resume_at = None, 0
        try:
            with file.open() as stream, unpacked(stream) as content:
                reading = Reading(content, PurePosixPath(file.name), file.location, session_id, start)
                if not file.location:
                    reading.most_bytes = MAX_IMPORT_BYTES
                self._read(file.reader, reading, sessions, pause if content is stream else lambda: False)
                if content is stream:
                    resume_at = max((one.turns.resume_at for one in sessions.values()), default=0) or start
        except BrokenOff:
            self.report.skip(DAMAGED)
            self.report.warn(file.name, "It is damaged or cut off. What came before that was read.")
        for one in sessions.values():
            self._close(one)
        if reading:
            self._count_left_out(file.name, reading, has_sessions=bool(sessions))
        return resume_at

    def finish(self) -> None:
        self._flush()
        for action in self._actions.values():
            if action in _ACTIONS:
                self.report.count(action)
            else:
                self.report.skip(_REFUSALS.get(action, action))
        self._actions = {}

    def _read(
        self, reader: Reader, reading: Reading, sessions: dict[str, _OpenSession], pause: Callable[[], bool]
    ) -> None:
        last = None
        for message in reader(reading):
            session = message.session
            if last and last.session is not session and session.client in (CHATGPT, CLAUDE_AI):
                # In an export, one conversation follows another, so none has to stay in memory.
                self._close(sessions.pop(last.session.id))
            if session.id not in sessions:
                sessions[session.id] = _OpenSession(session, self.place(session))
            last = sessions[session.id]
            if last.place is not None:
                for turn in last.turns.add(message):
                    self._queue(last, turn)
                if last.turns.resume_at > reading.start and pause():
                    return

    def _close(self, one: _OpenSession) -> None:
        for turn in one.turns.finish():
            self._queue(one, turn)
        if not one.has_turn:
            self.report.skip(EXEMPT if one.place is None else NO_TURN)

    def _queue(self, one: _OpenSession, turn: Turn) -> None:
        is_full = self._turns >= CALL_TURNS or self._characters >= CALL_CHARACTERS
        if is_full or len(self._waiting) >= CALL_SESSIONS:
            self._flush()
        if not one.waiting:
            self._waiting.append(one)
        one.waiting.append(turn.as_json())
        one.has_turn = True
        self._turns += 1
        self._characters += len(turn.content)

    def _flush(self) -> None:
        parts = [one.as_json() for one in self._waiting]
        for one in self._waiting:
            one.waiting = []
        self._waiting, self._turns, self._characters = [], 0, 0
        if parts:
            self._send(parts)

    def _send(self, parts: list[Json]) -> None:
        """Send sessions. If the server finds fault with one, the others still go in."""
        try:
            stored = self.send({"sessions": parts})["sessions"]
        except InvalidArgument as refusal:
            if len(parts) == 1:
                self.report.refuse(f"The session {parts[0]['id']}", refusal.message)
            for part in parts if len(parts) > 1 else ():
                self._send([part])
            return
        for session in stored:
            earlier = self._actions.get(session["id"], "unchanged")
            order = (*_ACTIONS, earlier, session["action"])
            self._actions[session["id"]] = max(earlier, session["action"], key=order.index)

    def _count_left_out(self, name: str, reading: Reading, *, has_sessions: bool) -> None:
        if reading.has_side_conversation:
            self.report.skip(SIDE_CONVERSATION)
        elif not has_sessions:
            self.report.skip(NO_TURN)
        if lines := len(reading.damaged):
            self.report.skip(DAMAGED, lines)
            first = "" if reading.start else f", from line {min(reading.damaged.values()):,}"
            self.report.warn(
                name, f"{lines:,} of its lines could not be read as JSON{first}. The others were."
            )
        if reading.has_other_encoding:
            self.report.warn(
                name, "Some of it is not UTF-8, and was lost. Save it as UTF-8, as its client does."
            )
