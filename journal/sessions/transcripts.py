"""Takes in the turns of a transcript. Sending the same turns again changes nothing."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from django.utils import timezone

from base.prepared import Given, Prepared, Slot
from journal.entries import add_entries, ids_held_elsewhere, purged_ids, rows_of, snapshot_of
from journal.models import FROM_TRANSCRIPT, LIVE, Entry
from journal.sessions.forgetting import forgotten_among
from spaces.access import Access

Outcome = Literal["created", "updated", "unchanged", "forgotten", "deleted", "outside"]

# An import asks these once for each of thousands of sessions. They see past a token's project on purpose.
_TURNS = Entry.objects.filter(FROM_TRANSCRIPT, space=Slot("space"), session=Slot("session")).order_by(
    "-position"
)
_HIGHEST_EVER = Prepared(_TURNS.values_list("position")[:1])
_LAST = Prepared(_TURNS.filter(LIVE)[:1])
_UNTITLED_OPENING = Prepared(_TURNS.filter(LIVE, position=0, name=""))


class TakenIn(NamedTuple):
    outcome: Outcome
    project: str
    added: int = 0


def take_in(access: Access, session: str, turns: Sequence[Entry], *, project: str, title: str) -> TakenIn:
    """Add the turns that the session lacks. A session stays in the project that it has, and keeps its title.

    A turn that has been deleted or purged here does not come back.
    """
    if forgotten_among(access, [session]):
        return TakenIn("forgotten", "")
    of_session: dict[str, Given] = {"space": access.space.pk, "session": session}
    last = _LAST.first(**of_session)
    project = last.project if last else project
    turns = list({turn.key: turn for turn in turns}.values())
    keys = [turn.key for turn in turns]
    if not access.may_write_in(project) or ids_held_elsewhere(access, keys):
        return TakenIn("outside", "")
    rows, purged = rows_of(access, keys), purged_ids(access, keys)
    known = {row.key for row in rows} | purged
    new = [turn for turn in turns if turn.key not in known]
    _place(new, start=next((highest + 1 for (highest,) in _HIGHEST_EVER.rows(**of_session)), 0), after=last)
    changed = _grown(turns, {row.key: row for row in rows if not row.removed_at})
    for turn in new:
        turn.project, turn.name = project, title if turn.position == 0 else ""
    if title and last and (opening := _UNTITLED_OPENING.first(**of_session)):
        changed.setdefault(opening, Entry(**snapshot_of(opening))).name = title
    if not (new or changed):
        return TakenIn("unchanged" if last or not known else "deleted" if rows else "forgotten", project)
    add_entries(access, [*changed.values(), *new], replacing=list(changed))
    return TakenIn("updated" if last else "created", project, len(new))


def _place(turns: list[Entry], *, start: int, after: Entry | None) -> None:
    """Number new turns, and keep their times from running backwards."""
    earliest = after.at if after else next((turn.at for turn in turns if turn.at), timezone.now())
    for position, turn in enumerate(turns, start):
        turn.position = position
        turn.at = earliest = max(turn.at or earliest, earliest)


def _grown(turns: Sequence[Entry], stored: dict[str, Entry]) -> dict[Entry, Entry]:
    """Map each reply that was stored while it was still under way to the row that replaces it.

    Any other difference is left alone, because it may be a text that was redacted here.
    """
    grown = {}
    for turn in turns:
        if (
            (old := stored.get(turn.key))
            and turn.content != old.content
            and turn.content.startswith(old.content)
        ):
            news = {name: getattr(turn, name) for name in ("content", "input_tokens", "output_tokens")}
            grown[old] = Entry(**snapshot_of(old) | news)
    return grown
