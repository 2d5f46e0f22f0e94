"""Renders a session as Markdown, and sums up what its turns say about it."""

from collections.abc import Sequence
from typing import Any

from journal.models import Entry
from journal.text import title_of

_TURNS_BEFORE = 2
_CHARACTERS_BEFORE = 2000


def numbered(turns: Sequence[Entry]) -> list[tuple[int, Entry]]:
    """Pair each turn with its number. A transcript's turn keeps its own when another is deleted."""
    return [(place if turn.position is None else turn.position, turn) for place, turn in enumerate(turns)]


def markdown_of(turns: Sequence[Entry], *, around: int | None = None) -> str:
    """Render a session with a heading for each turn, from its start or from a little before one turn."""
    parts = [_section(number, turn) for number, turn in numbered(turns)]
    start = wanted = sum(number < (around or 0) for number, _ in numbered(turns))
    while (
        start > max(wanted - _TURNS_BEFORE, 0)
        and sum(map(len, parts[start - 1 : wanted])) <= _CHARACTERS_BEFORE
    ):
        start -= 1
    skipped = ["The earlier turns are left out. Read without `turn` to start at the top."] * (start > 0)
    return "\n\n".join([f"# {title_of(turns[0])}", *skipped, *parts[start:]]) + "\n"


def facts_of(turns: Sequence[Entry]) -> dict[str, Any]:
    """Give a session's client, project, last model and branch, and its totals, as far as they are known."""

    def total(field: str) -> int | None:
        counts = [count for turn in turns if (count := getattr(turn, field)) is not None]
        return sum(counts) if counts else None

    facts = {
        "session": turns[0].session,
        "project": turns[0].project,
        "client": turns[0].agent,
        "model": next((turn.model for turn in reversed(turns) if turn.model), ""),
        "branch": next((turn.extra["branch"] for turn in reversed(turns) if "branch" in turn.extra), ""),
        "turns": len(turns),
        "inputTokens": total("input_tokens"),
        "outputTokens": total("output_tokens"),
    }
    return {name: value for name, value in facts.items() if value not in (None, "")}


def _section(number: int, turn: Entry) -> str:
    return f"## Turn {number}: {turn.role}, {turn.at:%Y-%m-%d %H:%M} UTC\n\n{turn.content.strip()}"
