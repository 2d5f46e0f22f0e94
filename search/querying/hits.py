"""The results of a search. They have their own module so that naming their types does not load NumPy."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Mode = Literal["auto", "keyword", "semantic"]
UsedMode = Literal["hybrid", "keyword", "semantic"]


@dataclass(frozen=True, kw_only=True)
class Hit:
    """One result: a passage, with the fields of the document or entry that it belongs to."""

    shelf: int
    ref: int
    path: str
    kind: str
    title: str
    tags: list[str]
    type: str
    project: str
    updated_at: datetime
    heading: str
    text: str  # The whole passage.
    snippet: str
    score: float


@dataclass(frozen=True)
class Found:
    """A page of results, with the number of all matches and the mode that the search really used."""

    hits: list[Hit]
    total: int
    mode: UsedMode
    warnings: list[str] = field(default_factory=list)
