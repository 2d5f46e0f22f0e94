"""The form in which documents and entries are handed to the index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from search.models import Shelf


@dataclass(frozen=True)
class Section:
    text: str  # Without the heading's own line.
    headings: tuple[str, ...] = ()  # Outermost first; the last is the section's own.


@dataclass(frozen=True, kw_only=True)
class IndexRecord:
    shelf: Shelf
    ref: int  # The primary key of the document or entry.
    path: str
    key: str  # A path's key for what lies in a folder; empty otherwise.
    kind: str
    title: str
    updated_at: datetime
    sections: Sequence[Section] | None  # With None, tag and metadata filters see it, but no search does.
    type: str = ""
    tags: Sequence[str] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    dated_at: datetime | None = None  # The time that it says it is about.
    expires_at: datetime | None = None
    user_id: str = ""  # If set, only a search for this user finds it.
