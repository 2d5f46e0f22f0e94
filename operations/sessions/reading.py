"""The operation that gives the pages a session of any length, one page of turns at a time."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Length
from pydantic import Field

from base.batches import sized_batches
from base.sessions import MAX_TURN_CHARACTERS
from journal.entries import of_user
from journal.models import LIVE, Entry, EntryKind
from journal.sessions.forgetting import forgotten_among
from journal.sessions.text import facts_of, numbered
from journal.sessions.turns import turns_of
from journal.text import title_of
from ledger.models import ChangeItem, StoreId
from operations.core.arguments import Arguments
from operations.core.fields import Count, Session
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces.access import Access

# A page ends at either limit. Pages are counted from the start, so they stay the same while a session grows.
PAGE_TURNS, PAGE_CHARACTERS = 50, MAX_TURN_CHARACTERS
_OUTLINE = ("key", "at", "position", "session", "project", "agent", "model", "extra")


class TranscriptArguments(Arguments):
    id: Session
    turn: Count = Field(0, description="Give the page that holds this turn, or else the nearest one")


class NumberedTurn(Part):
    id: str
    number: int
    role: str
    content: str
    at: datetime
    user_id: str


class Transcript(Part):
    title: str
    facts: dict[str, Any] = Field(description="Its project, client, model, branch, turns and tokens")
    started_at: datetime
    ended_at: datetime
    is_posted: bool = Field(description="Whether it was posted over REST, and not taken from a transcript")
    trash_id: int | None = Field(description="If it is in the trash, its id there")
    turns: list[NumberedTurn]
    skipped: int = Field(description="How many turns come before this page")
    earlier: int | None = Field(description="The last turn of the page before")
    later: int | None = Field(description="The first turn of the next page")
    last: int


class TranscriptReply(Reply):
    transcript: Transcript | None
    is_forgotten: bool = False


@operation("read_transcript", example={"id": "earlier"})
def read_transcript(access: Access, arguments: TranscriptArguments) -> TranscriptReply:
    """One page of a session's turns, with what is known of the whole session. It may be in the trash."""
    session, trash_id = arguments.id, None
    if not (outline := _outline(turns_of(access, session))):
        if not (outline := _trashed_outline(access, session)):
            return TranscriptReply(transcript=None, is_forgotten=bool(forgotten_among(access, [session])))
        trash_id = _trash_id(access, outline)
    turns = numbered(outline)
    skipped, page = _page_with(turns, arguments.turn)
    end = skipped + len(page)
    whole = Entry.objects.in_bulk([outline[0].pk, *(turn.pk for _, turn in page)])
    return TranscriptReply(
        transcript=Transcript(
            title=title_of(whole[outline[0].pk]) if outline[0].pk in whole else "",
            facts=facts_of(outline),
            started_at=outline[0].at,
            ended_at=outline[-1].at,
            is_posted=outline[0].position is None,
            trash_id=trash_id,
            turns=[_shown(number, whole[turn.pk]) for number, turn in page if turn.pk in whole],
            skipped=skipped,
            earlier=turns[skipped - 1][0] if skipped else None,
            later=turns[end][0] if end < len(turns) else None,
            last=turns[-1][0],
        )
    )


def _outline(turns: QuerySet[Entry]) -> list[Entry]:
    """Read turns with the `size` of their text in place of the text."""
    return list(turns.only(*_OUTLINE, "input_tokens", "output_tokens").annotate(size=Length("content")))


def _trashed_outline(access: Access, session: str) -> list[Entry]:
    """A turn that has grown or moved has several rows, of which the last to be removed is in the trash."""
    rows = access.query(Entry).filter(~LIVE, of_user(access, ""), kind=EntryKind.TURN, session=session)
    latest = {row.key: row for row in _outline(rows.order_by("removed_at", "pk"))}
    return sorted(latest.values(), key=lambda turn: (turn.at, turn.position or 0, turn.pk))


def _trash_id(access: Access, turns: Sequence[Entry]) -> int | None:
    items = access.query(ChangeItem).filter(store=StoreId.ENTRIES, subject=turns[-1].key)
    return items.order_by("pk").values_list("pk", flat=True).last()


def _page_with(turns: Sequence[tuple[int, Entry]], wanted: int) -> tuple[int, list[tuple[int, Entry]]]:
    """Return the page that holds a turn, after the count of the turns before that page."""
    skipped = 0
    for page in sized_batches(
        turns, lambda pair: vars(pair[1])["size"], most_items=PAGE_TURNS, most_size=PAGE_CHARACTERS
    ):
        if page[-1][0] >= wanted or skipped + len(page) == len(turns):
            break
        skipped += len(page)
    return skipped, page


def _shown(number: int, turn: Entry) -> NumberedTurn:
    return NumberedTurn(
        id=turn.key, number=number, role=turn.role, content=turn.content, at=turn.at, user_id=turn.user_id
    )
