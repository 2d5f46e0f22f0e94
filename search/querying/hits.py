"""What a search gives back."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Mode = Literal["auto", "keyword", "semantic"]
UsedMode = Literal["hybrid", "keyword", "semantic"]


@dataclass(frozen=True, kw_only=True)
class Hit:
    shelf: int
    ref: int
    path: str
    kind: str
    title: str
    tags: list[str]
    type: str
    updated_at: datetime
    heading: str
    text: str  # The whole passage.
    snippet: str
    score: float


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    total: int
    mode: UsedMode
    warnings: list[str] = field(default_factory=list)
