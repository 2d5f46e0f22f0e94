"""Lets the operations on documents recognise and read the paths `entry:<id>` and `session:<id>`."""

from datetime import datetime
from typing import Any

from base.errors import InvalidArgument, InvalidPath
from base.sessions import session_in, session_path
from base.times import format_time
from documents.lookup import find_document
from journal.entries import get_entry
from journal.ids import id_in
from journal.models import Entry, EntryKind
from journal.sessions.text import facts_of, markdown_of, numbered
from journal.sessions.turns import get_turns, titles_of
from journal.text import body_of, title_of
from journal.work_log.chains import follow
from search.models import SESSION
from spaces.access import Access


def entry_id_at(access: Access, path: str) -> str | None:
    """Return the id in an entry's path, or None for a document, even an imported one with such a name."""
    key = id_in(path)
    return key if key and not find_document(access, path) else None


def session_id_at(access: Access, path: str) -> str | None:
    """Return the id in a session's path, or None for a document, which may have such a name too."""
    session = session_in(path)
    return session if session and not find_document(access, path) else None


def refuse_entry_paths(access: Access, *paths: str | None) -> None:
    for path in filter(None, paths):
        if (session := session_id_at(access, path)) and titles_of(access, [session]):
            raise InvalidPath(
                "This path names a past session, which is never revised. Write a document elsewhere.",
                path=session_path(session),
            )
        if entry_id_at(access, path):
            raise InvalidPath(
                "A path that starts with entry: names what happened, which is never revised. "
                "Log a new entry with this one among its `causeIds`, or write a document elsewhere.",
                path=path.removeprefix("/"),
            )


def entry_as_document(access: Access, key: str, *, user_id: str) -> dict[str, Any]:
    """Give an entry the fields of a read's reply. Its links are its causes, and its backlinks its effects."""
    entry = get_entry(access, key, user_id=user_id)
    causes, effects = follow(access, entry, "cause", depth=1), follow(access, entry, "effect", depth=1)
    return {
        "path": entry.path,
        "kind": entry.kind,
        "title": title_of(entry),
        "content": _markdown(entry),
        "tags": entry.tags,
        "metadata": _metadata(entry),
        "type": None,
        "source": entry.agent or None,
        "last_write_source": entry.actor.name,
        "version": 1,
        "created_at": entry.at,
        "updated_at": entry.updated_at or entry.at,
        "updated_by": entry.actor.name,
        "links": [step.entry.path for step in causes],
        "backlinks": [step.entry.path for step in effects],
    }


def session_as_document(
    access: Access, session: str, *, turn: int | None, user_id: str, until: datetime | None = None
) -> dict[str, Any]:
    """Give a session the fields of a read's reply. With `until`, the turns after that time are left out."""
    turns = get_turns(access, session, user_id=user_id)
    turns = [turns[0], *(later for later in turns[1:] if not until or later.at <= until)]
    if turn is not None and turn > (last := numbered(turns)[-1][0]):
        raise InvalidArgument(f"This session's last turn is {last}.", path=session_path(session))
    writer = turns[-1].actor.name
    return {
        "path": session_path(session),
        "kind": SESSION,
        "title": title_of(turns[0]),
        "content": markdown_of(turns, around=turn),
        "tags": [],
        "metadata": facts_of(turns),
        "type": None,
        "source": turns[0].agent or None,
        "last_write_source": writer,
        "version": 1,
        "created_at": turns[0].at,
        "updated_at": turns[-1].at,
        "updated_by": writer,
        "links": [],
        "backlinks": [],
    }


def _markdown(entry: Entry) -> str:
    if entry.kind != EntryKind.LOG:
        return entry.content
    fence = "```"
    while fence in entry.diff:
        fence *= 2
    diff = entry.diff and f"## Diff\n\n{fence}diff\n{entry.diff.rstrip()}\n{fence}"
    return "\n\n".join(filter(None, [f"# {entry.name}", body_of(entry), diff])) + "\n"


def _metadata(entry: Entry) -> dict[str, Any]:
    metadata = {
        "session": entry.session,
        "project": entry.project,
        "agent": entry.agent,
        "model": entry.model,
        "inputTokens": entry.input_tokens,
        "outputTokens": entry.output_tokens,
        "cost": entry.cost,
        "role": entry.role,
        "userId": entry.user_id,
        "capability": entry.capability,
        "expiresAt": entry.expires_at and format_time(entry.expires_at),
    }
    return {name: value for name, value in metadata.items() if value not in (None, "")}
