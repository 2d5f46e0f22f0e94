"""Tells in a briefing what the latest sessions were about, and where the very last one ended."""

from collections.abc import Collection, Sequence

from base.sessions import closing_words
from base.text import one_line
from journal.entries import live_entries
from journal.models import FROM_TRANSCRIPT, Entry, EntryKind
from journal.sessions.turns import IN_ORDER, titles_of, turns_of
from operations.briefing.pieces import Piece, item
from search.stop_words import telling_terms
from spaces.access import Access

_ASKED_CHARACTERS, _ANSWER_CHARACTERS = 200, 400
_LAST_TURNS, _PARTING_CHARACTERS = 8, 80


def last_sessions(access: Access, *, most: int, apart_from: Collection[str]) -> list[Piece]:
    """Give the latest sessions of the briefing's project, or without one, of those that are general."""
    turns = live_entries(access).filter(FROM_TRANSCRIPT, kind=EntryKind.TURN, project=access.project)
    newest = turns.order_by(*IN_ORDER).reverse().only("session", "position", "at", "agent")
    latest: list[Entry] = []
    # One short walk along an index for each session. Grouping would read every turn of the project.
    while len(latest) < most and (
        turn := newest.exclude(session__in=[*apart_from, *(one.session for one in latest)]).first()
    ):
        latest.append(turn)
    titles = titles_of(access, [turn.session for turn in latest])
    pieces: list[Piece] = []
    for turn in latest:
        lines = [f"{turn.at:%Y-%m-%d %H:%M} UTC, {turn.agent}. {one_line(titles.get(turn.session, ''), 120)}"]
        pieces.append(item(turn.path, "\n".join(lines + ([] if pieces else _ending(access, turn.session)))))
    return pieces


def _ending(access: Access, session: str) -> list[str]:
    """Quote the last thing that the person asked, and the end of the answer, where an agent sums up."""
    last = list(turns_of(access, session).reverse()[:_LAST_TURNS])
    # A thanks or a goodbye at the very end says nothing, and nor does the answer to it.
    while len(last) > 2 and _is_parting(last[:2]):
        del last[: 1 if last[0].role == "user" else 2]
    lines = []
    asked = next((turn for turn in last if turn.role == "user" and telling_terms(turn.content)), None)
    if asked and asked.position:
        lines.append(f"Last asked: {one_line(asked.content, _ASKED_CHARACTERS)}")
    if last and last[0].role == "assistant" and (answer := closing_words(last[0].content)):
        lines.append(f"It ended with: {one_line(answer, _ANSWER_CHARACTERS)}")
    return lines


def _is_parting(newest: Sequence[Entry]) -> bool:
    exchange = newest[:1] if newest[0].role == "user" else newest
    return not telling_terms(exchange[-1].content) and len(newest[0].content) < _PARTING_CHARACTERS
