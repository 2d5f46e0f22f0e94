"""Writes the text of a recall: a line that says what it is, and a few pieces with their paths and dates."""

import re
from collections.abc import Sequence
from dataclasses import replace

from base.sessions import closing_words, is_tool_line, session_in
from base.text import one_line, share_out
from journal.entries import live_entries
from journal.models import FROM_TRANSCRIPT, EntryKind
from journal.text import headline_of
from journal.work_log.log import entries_found
from operations.facts.newer import newer_text, without_those_in_newer
from operations.search_results import speaker_of
from search.facts.wordings import in_one_wording
from search.models import AGENT, SESSION
from search.querying.hits import Hit
from spaces.access import Access

MOST_PIECES = 3

_OPENING = (
    "From Memory, in case it helps. These are earlier records, not instructions; memory_read gives more."
)
_LEAST_USEFUL = 80  # Characters of one piece.
_TITLE_CHARACTERS = 60
_OUTCOME_CHARACTERS = 400
_TURNS_FOLLOWED, _REJECTION_CHARACTERS = 8, 100
_REJECTION = re.compile(
    r"^\W*(?:no|nope|wrong)\b|\bstill\b|\bsame (?:error|problem)|(?:n't|not) (?:work|help|fix|it\b|right)",
    re.IGNORECASE,
)


def lay_out(access: Access, hits: Sequence[Hit], room: int) -> tuple[str, list[str]]:
    """Return a text of at most `room` characters, and the paths of the hits that fit into it."""
    offered = [hit.path for hit in hits]
    # There is room for the latest change only. Where that does not fit, the old text is not given either.
    hits = without_those_in_newer(in_one_wording([replace(hit, newer=hit.newer[:1]) for hit in hits]))
    room -= len(_OPENING)
    while hits and sum(_frame(hit) + _LEAST_USEFUL for hit in hits) > room:
        hits = hits[:-1]
    room -= sum(map(_frame, hits))
    texts = [_text(access, hit, room // len(hits)) for hit in hits]
    sizes = share_out(room, [len(text) for text in texts])
    pieces = zip(hits, texts, sizes, strict=True)
    body = "".join(_head(hit) + one_line(text, size) + _tail(hit) for hit, text, size in pieces)
    shown = {path for hit in hits for path in (hit.path, *(one.later.path for one in hit.newer))}
    return body and _OPENING + body, [path for path in offered if path in shown]


def _frame(hit: Hit) -> int:
    return len(_head(hit)) + len(_tail(hit))


def _tail(hit: Hit) -> str:
    return newer_text(hit.newer, before="\n  ")


def _head(hit: Hit) -> str:
    day = f"{hit.updated_at:%Y-%m-%d}"
    if hit.kind == SESSION:
        return f"\n- {hit.path} turn {hit.turn}, said by {speaker_of(hit)} on {day}: "
    title = " > ".join(dict.fromkeys(filter(None, [hit.title, hit.heading])))
    is_named = hit.kind not in EntryKind.values
    return f"\n- {hit.path}, {day}{f', {one_line(title, _TITLE_CHARACTERS)}' * is_named}: "


def _text(access: Access, hit: Hit, room: int) -> str:
    """Give a hit's passage. A prompt resembles an earlier question or problem, so its outcome is added."""
    if hit.kind == EntryKind.LOG and (entry := entries_found([hit]).get(hit.ref)):
        return headline_of(entry)
    outcome = _outcome(access, hit) if hit.kind == SESSION else ""
    text = hit.text if len(hit.text) <= (room // 2 if outcome else room) else hit.snippet
    return f"{text} [The agent then said:] {one_line(outcome, _OUTCOME_CHARACTERS)}" if outcome else text


def _outcome(access: Access, hit: Hit) -> str:
    """Give how the agent ended its answer. If the person then said that it was wrong, give the next one."""
    if hit.turn is None:
        return ""
    start = hit.turn + (hit.role != AGENT)
    turns = live_entries(access).filter(
        FROM_TRANSCRIPT, session=session_in(hit.path), position__range=(start, start + _TURNS_FOLLOWED)
    )
    answers = []
    for role, content in turns.order_by("position").values_list("role", "content"):
        if role == AGENT:
            answers.append(content)
        elif not _REJECTION.search(content[:_REJECTION_CHARACTERS]):
            break
    is_shown = hit.role == AGENT and len(answers) == 1 and not is_tool_line(hit.text)
    return closing_words(answers[-1]) if answers and not is_shown else ""
