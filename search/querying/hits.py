"""The results of a search. They have their own module so that naming their types does not load NumPy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from base.batches import batches
from base.prepared import Prepared, Slot
from search.models import Passage, Shelf

Mode = Literal["auto", "keyword", "semantic"]
UsedMode = Literal["hybrid", "keyword", "semantic"]

_OF_THE_PASSAGE = ("position", "heading", "text", "written_at", "older_lines")
_OF_THE_ITEM = [
    "shelf",
    "ref",
    "path",
    "kind",
    "title",
    "tags",
    "type",
    "project",
    "updated_at",
    "actor",
    "turn",
    "role",
    "user_id",
    "expires_at",
]
_PASSAGES = Prepared(
    Passage.objects.filter(pk__in=Slot("ids")).values_list(
        "pk", *_OF_THE_PASSAGE, *(f"item__{name}" for name in _OF_THE_ITEM)
    )
)


@dataclass(kw_only=True, slots=True)  # Not frozen, since that would make each of its many copies slow.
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
    user_id: str
    expires_at: datetime | None
    position: int  # The passage's place in its item, from 0.
    heading: str
    text: str  # The whole passage.
    written_at: datetime  # When this passage was written, which may be long before `updated_at`.
    older_lines: Mapping[str, list[int]] | None
    snippet: str = ""
    score: float = 0
    superseded_by: str | None = None  # The path at the end of the chain that supersedes this passage.
    newer: Sequence["Conflict"] = ()

    @property
    def place(self) -> tuple[int | str, int]:
        """What `Successions.successor_of` knows this passage by."""
        return self.path if self.shelf == Shelf.ENTRIES else self.ref, self.position


class Conflict(NamedTuple):
    """A statement, and a later one that seems to change it. Each is the `snippet` of its hit."""

    earlier: Hit
    later: Hit
    evidence: float  # From 0, which is just enough.


def read_passages(ids: Iterable[int]) -> dict[int, Hit]:
    """Read passages by their ids, whoever may see them. One that has been rewritten meanwhile is left out."""
    names = ("passage", *_OF_THE_PASSAGE, *_OF_THE_ITEM)
    rows = (row for batch in batches(ids) for row in _PASSAGES.rows(ids=batch))
    return {row[0]: Hit(**dict(zip(names, row, strict=True))) for row in rows}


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
