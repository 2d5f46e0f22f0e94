"""The form in which documents and entries are handed to the index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from search.models import Shelf


@dataclass(frozen=True)
class Section:
    """The text under one heading. No passage reaches from one section into the next."""

    text: str  # Without the heading's own line.
    headings: tuple[str, ...] = ()  # Outermost first; the last is the section's own.


@dataclass(frozen=True, kw_only=True)
class IndexRecord:
    """A document or an entry as it is handed to the index, which stores it as an `Item` with passages."""

    shelf: Shelf
    ref: int  # The primary key of the document or entry.
    path: str
    key: str  # A path's key for what lies in a folder; empty otherwise.
    kind: str
    title: str
    updated_at: datetime
    sections: Sequence[Section] | None  # With None, tag and metadata filters see it, but no search does.
    actor: str = ""  # Who wrote it last.
    project: str = ""
    type: str = ""
    tags: Sequence[str] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    dated_at: datetime | None = None  # The date that it is about, as opposed to when it was written.
    expires_at: datetime | None = None
    user_id: str = ""  # If set, only a search for this user finds it.
    turn: int | None = None  # For a part of a session: the turn's number, and who spoke.
    role: str = ""
