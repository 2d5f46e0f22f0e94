"""The pieces that a briefing is made of: blocks with a heading, and items of a list."""

from collections.abc import Sequence
from dataclasses import dataclass

from base.text import one_line
from documents.markdown.titles import plain_text
from journal.models import Entry
from journal.text import body_of
from operations.facts.newer import newer_text
from search.querying.hits import Conflict

LEAST_USEFUL = 40  # Characters. A shorter stump of a text says nothing.


@dataclass(frozen=True)
class Piece:
    """One text in a briefing, with the path that it came from."""

    path: str
    head: str  # Names the path, and is never cut. It starts with what sets it apart from the piece before.
    text: str
    gist: str = ""  # What to compare in place of the text, to tell whether two pieces say the same.
    newer: Sequence[Conflict] = ()  # Later statements, which follow the text and are never cut.

    @property
    def tail(self) -> str:
        return newer_text(self.newer)

    @property
    def frame(self) -> int:
        """The number of characters around the text."""
        return len(self.head) + len(self.tail)

    def __len__(self) -> int:
        return self.frame + len(self.text)


def block(path: str, title: str, text: str, *, remark: str = "") -> Piece:
    """Make a piece with a heading of its own, which replaces a title at the top of the text."""
    head = f"### {one_line(title, 120)} ({path})"
    first, line_break, rest = text.partition("\n")
    repeats = line_break and first.startswith("# ") and title in (first[2:], plain_text(first[2:]))
    return Piece(path, f"\n\n{head}{remark and ', '}{remark}\n", (rest if repeats else text).strip())


def item(path: str, text: str, *, label: str = "", gist: str = "") -> Piece:
    """Make a piece that is a list item. Its lines are indented, so that none looks like the next item."""
    return Piece(path, f"\n- ({path}) {label}", text.strip().replace("\n", "\n  "), gist)


def gist_of(entry: Entry) -> str:
    """Give what a log entry says without its time and agent, so that work logged twice is told once."""
    return f"{entry.name}\n{body_of(entry)}"
