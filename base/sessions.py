"""What the readers of transcripts, the hooks, the journal and the pages all know about a session's text."""

from itertools import groupby

SESSION_PREFIX = "session:"

# An agent's turn is its prose, with a line for each tool call and for the start of a failure.
TOOL_CALL = "▸ "
TOOL_FAILURE = "✗ "

# A hook wraps all that it gives an agent in this tag, so that none of it is captured again.
INJECTED_TAG = "memory-context"

MAX_TURN_CHARACTERS = 100_000  # A longer message in a transcript becomes several turns.


def session_path(session: str) -> str:
    return SESSION_PREFIX + session


def session_in(path: str) -> str | None:
    """Return the id in a path like `session:<id>`, or None. Cleaning a path has put a slash in front."""
    path = path.removeprefix("/")
    return path.removeprefix(SESSION_PREFIX) if path.startswith(SESSION_PREFIX) else None


def is_tool_line(line: str) -> bool:
    return line.startswith((TOOL_CALL, TOOL_FAILURE))


def prose_in(content: str) -> str:
    """Give what was said in a turn, without the lines of its tool calls."""
    return "\n".join(line for line in content.split("\n") if not is_tool_line(line)).strip()


def closing_words(content: str) -> str:
    """Give what an agent said after its last tool call, or else the last thing that it said before one."""
    runs = (
        "\n".join(lines).strip()
        for is_tool, lines in groupby(content.split("\n"), is_tool_line)
        if not is_tool
    )
    return next(reversed([run for run in runs if run]), "")
