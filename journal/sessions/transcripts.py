"""Takes in the turns of a transcript. Sending the same turns again changes nothing."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from django.db.models import Max
from django.utils import timezone

from journal.entries import add_entries, ids_held_elsewhere, live_entries, purged_ids, rows_of, snapshot_of
from journal.models import FROM_TRANSCRIPT, Entry
from journal.sessions.forgetting import forgotten_among
from spaces.access import Access

Outcome = Literal["created", "updated", "unchanged", "forgotten", "deleted", "outside"]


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
    whole_space = access.without_folder_limit()
    stored = live_entries(whole_space).filter(FROM_TRANSCRIPT, session=session).order_by("position")
    last = stored.last()
    project = last.project if last else project
    turns = list({turn.key: turn for turn in turns}.values())
    keys = [turn.key for turn in turns]
    if not access.may_write_in(project) or ids_held_elsewhere(access, keys):
        return TakenIn("outside", "")
    rows, purged = rows_of(access, keys), purged_ids(access, keys)
    known = {row.key for row in rows} | purged
    new = _placed(access, session, [turn for turn in turns if turn.key not in known], after=last)
    changed = _grown(turns, {row.key: row for row in rows if not row.removed_at})
    for turn in new:
        turn.project, turn.name = project, title if turn.position == 0 else ""
    if title and last and (opening := stored.filter(position=0, name="").first()):
        changed.setdefault(opening, Entry(**snapshot_of(opening))).name = title
    if not (new or changed):
        return TakenIn("unchanged" if last or not known else "deleted" if rows else "forgotten", project)
    add_entries(access, [*changed.values(), *new], replacing=list(changed))
    return TakenIn("updated" if last else "created", project, len(new))


def _placed(access: Access, session: str, turns: list[Entry], *, after: Entry | None) -> list[Entry]:
    """Number new turns after all that the session ever had, and keep their times from running backwards."""
    if not turns:
        return []
    ever = access.query(Entry).filter(FROM_TRANSCRIPT, session=session)
    highest = ever.aggregate(highest=Max("position"))["highest"]
    earliest = after.at if after else next((turn.at for turn in turns if turn.at), timezone.now())
    for position, turn in enumerate(turns, 0 if highest is None else highest + 1):
        turn.position = position
        turn.at = earliest = max(turn.at or earliest, earliest)
    return turns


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
