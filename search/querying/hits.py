"""The results of a search. They have their own module so that naming their types does not load NumPy."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

Mode = Literal["auto", "keyword", "semantic"]
UsedMode = Literal["hybrid", "keyword", "semantic"]


@dataclass(frozen=True, kw_only=True)
class Hit:
    """One result: a passage, with the fields of the document or entry that it belongs to."""

    passage: int  # The passage's id.
    shelf: int
    ref: int
    path: str
    kind: str
    title: str
    tags: list[str]
    type: str
    project: str
    updated_at: datetime
    actor: str  # Who wrote it last.
    turn: int | None
    role: str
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


class Candidate(NamedTuple):
    """A hit, with how sure it is to bear on a prompt: from 1 up, it is sure enough to be offered unasked."""

    hit: Hit
    confidence: float
    reason: str  # In a sentence, for a person.
