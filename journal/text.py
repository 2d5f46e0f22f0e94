"""Renders an entry as text, for agents, people and the search index."""

import re

from base.text import one_line
from journal.models import Entry, EntryKind

_TITLE_CHARACTERS = 80
_DIGEST_PART_CHARACTERS = 300
_FAILURE = re.compile(
    r"\b(?:bug(?:s|gy|fix\w*)?|\w*errors?|crash\w*|fail(?:s|ed|ing|ures?)?)\b", re.IGNORECASE
)


def title_of(entry: Entry) -> str:
    return entry.name or one_line(entry.content, _TITLE_CHARACTERS)


def body_of(entry: Entry, *, between: str = "\n\n") -> str:
    if entry.kind != EntryKind.LOG:
        return entry.content
    parts = [
        ("Problem", entry.problem),
        ("Cause", entry.cause),
        ("Solution", entry.solution),
        ("Action", entry.action),
        ("Files", ", ".join(entry.files)),
        ("Stack", ", ".join(entry.tech_stack)),
        ("Commit", entry.last_commit),
        *entry.extra.items(),
    ]
    return between.join(f"{label}: {text}" for label, text in parts if text)


def byline_of(entry: Entry) -> str:
    return ", ".join(filter(None, [f"{entry.at:%Y-%m-%d %H:%M} UTC", entry.agent]))


def report_of(entry: Entry) -> str:
    """Render an entry's time, agent, tags and whole body, without its title."""
    tags = f"; tags: {', '.join(entry.tags)}" if entry.tags else ""
    return "\n".join([byline_of(entry) + tags, body_of(entry, between="\n")]).rstrip()


def brief_report_of(entry: Entry) -> str:
    """Render an entry's time and agent, with its problem, cause and solution shortened to a line each."""
    parts = [("Problem", entry.problem), ("Cause", entry.cause)]
    parts += [("Solution", entry.solution) if entry.solution else ("Action", entry.action)]
    lines = [f"{label}: {one_line(text, _DIGEST_PART_CHARACTERS)}" for label, text in parts if text]
    return "\n".join([byline_of(entry), *lines])


def headline_of(entry: Entry) -> str:
    """Render a log entry on one line: its name, and the field that says the most about the outcome."""
    outcome = entry.solution or entry.action or entry.problem
    return ": ".join(filter(None, [one_line(entry.name, 120), one_line(outcome, 200)]))


def speaks_of_failure(entry: Entry) -> bool:
    """Guess from its words whether a log entry is about a failure, since entries have no status."""
    words = " ".join([entry.name, entry.problem, *entry.tags])
    return entry.kind == EntryKind.LOG and bool(_FAILURE.search(words))
