"""The page that previews and takes back changes. Every Undo button of the other pages posts here too."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from django.http import HttpResponse
from django.utils import timezone

from base.errors import InvalidArgument
from base.sessions import SESSION_PREFIX
from base.text import counted
from base.times import format_time, parse_time
from memory_site.web.documents.diffs import Diff, read_unified_diff
from memory_site.web.frame.forms import attempt, texts_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, Visit, page, redirect
from memory_site.web.ledger.things import Thing, linked_thing, unlinked_thing
from memory_site.web.login import next_address
from operations.ledger import overview
from operations.ledger import undo as operations
from operations.ledger.overview import LastChange
from operations.ledger.undo import Skipped, UndoneThing, UndoReply

SHOWN_THINGS = 200
_CHOICE = ("actor", "since", "until", "changeIds")
_FATES = {
    "deleted": "Goes to the trash",
    "restored": "Comes back",
    "updated": "Changes back",
    "moved": "Moves back",
    "reopened": "Returns to the review",
    "dismissed": "Leaves the review",
}
_TURNS_FATES = {"deleted": "to the trash", "restored": "back from the trash", "updated": "changed back"}
_FOLLOWERS_FATES = {"deleted": "Is removed", "restored": "Comes back"}


@dataclass
class Planned:
    """What an undo would do to one thing, which the reader can untick."""

    key: str
    thing: Thing
    action: str
    fate: str
    diff: Diff
    last: LastChange | None
    relations: list[tuple[str, str]] = field(default_factory=list)  # Titles and fates. They go with it.


@page(methods=GET_AND_POST, writes=True)
def undo(visit: Visit) -> HttpResponse:
    if visit.request.method == "POST":
        return _undo(visit)
    given, zone = texts_in(visit, _CHOICE), timezone.get_current_timezone()
    if "changeIds" not in given:
        given.setdefault("since", "1h")
    is_chosen = "actor" in given or "changeIds" in given
    preview, problem = attempt(_preview, visit, given, zone) if is_chosen else (None, "")
    return visit.render(
        "ledger/undo.html",
        actors=visit.look_up(overview.actors).names,
        given=given | {name: _as_typed(given.get(name, ""), zone) for name in ("since", "until")},
        problem=problem,
        **preview or {},
    )


def _as_typed(text: str, zone: ZoneInfo) -> str:
    """Turn the exact time in a link into the reader's local time. What they typed stays as it is."""
    with suppress(ValueError, OverflowError):
        if (moment := datetime.fromisoformat(text)).tzinfo:
            return f"{moment.astimezone(zone):%Y-%m-%d %H:%M:%S}"
    return text


def _preview(visit: Visit, given: dict[str, str], zone: ZoneInfo) -> dict[str, Any]:
    # Fixed here, so that "1h" means the same when the button is pressed as it did in the preview.
    period = {name: _moment(given[name], zone, name) for name in ("since", "until") if name in given}
    choice = given | {name: format_time(moment) for name, moment in period.items()}
    reply = visit.run(operations.undo, merge=True, dry_run=True, **choice)
    leading, following = _split(reply)
    skipped = _skipped(reply)
    shown, staying = leading[:SHOWN_THINGS], skipped[:SHOWN_THINGS]
    keys = [one.key for one in shown] + [one.key for one in staying]
    last = visit.look_up(overview.last_changes, keys=keys).by_key
    planned = [_planned(visit, one, last.get(one.key), following[one.key]) for one in shown]
    return {
        "period": period,
        "choice": choice,
        "reply": reply,
        "total": len(leading),
        "unshown": len(leading) - len(shown),
        "planned": planned,
        "total_staying": len(skipped),
        "staying": [(_staying(visit, one.path, last.get(one.key)), one.reason) for one in staying],
        "left_out": ",".join([one.key for one in planned] + [one.key for one in reply.skipped]),
    }


def _moment(text: str, zone: ZoneInfo, name: str) -> datetime:
    try:
        return parse_time(text, zone=zone, end_of_day=name == "until").astimezone(zone)
    except (ValueError, OverflowError):
        raise InvalidArgument(
            f"For {name.capitalize()}, give a time like 2026-03-01 09:00, a day, or an age like 2h or 7d."
        ) from None


def _split(reply: UndoReply) -> tuple[list[UndoneThing], dict[str, list[UndoneThing]]]:
    """Return the things that stand by themselves, and by their keys what goes with each.

    Relations go with their entity, and the turns of a session with the first of them.
    """
    keys = {one.key for one in reply.things}
    firsts = {one.path: one for one in reversed(reply.things) if one.kind == "session"}
    leading, following = [], defaultdict(list)
    for one in reply.things:
        if one.follows and one.follows in keys:
            following[one.follows].append(one)
        elif (first := firsts.get(one.path, one)) is not one:
            following[first.key].append(one)
        else:
            leading.append(one)
    return leading, following


def _skipped(reply: UndoReply) -> list[Skipped]:
    """List what stays. The turns of a session share its path, so it is listed once for each reason."""
    return list({(one.path, one.reason): one for one in reply.skipped}.values())


def _planned(
    visit: Visit, one: UndoneThing, last: LastChange | None, followers: list[UndoneThing]
) -> Planned:
    thing = linked_thing(visit, last.label) if last else unlinked_thing(one.path, one.kind, one.title)
    if one.kind == "session":
        counts = Counter(turn.action for turn in (one, *followers))
        fate = ", ".join(
            f"{counted(count, 'turn')} {_TURNS_FATES[action]}" for action, count in counts.items()
        )
        # Quoted, because the form separates keys by commas.
        return Planned(quote(one.path, safe=":"), thing, one.action, fate, Diff(), last)
    fate = "Is forgotten" if (one.kind, one.action) == ("project", "deleted") else _FATES[one.action]
    if last and last.label.path != one.path:
        fate += f" to {one.path}" if one.action == "moved" else f", at {one.path}"
    # A relation's title says all that there is to it.
    diff = Diff() if one.kind == "relation" else read_unified_diff(one.diff, path=one.path)
    fates = [(relation.title, _FOLLOWERS_FATES[relation.action]) for relation in followers]
    return Planned(one.key, thing, one.action, fate, diff, last, fates)


def _staying(visit: Visit, path: str, last: LastChange | None) -> Thing:
    return linked_thing(visit, last.label) if last else unlinked_thing(path, path.partition(":")[0])


def _undo(visit: Visit) -> HttpResponse:
    form = visit.request.POST
    # A preview lists all that it showed in `unlessTicked`. What it showed as staying has no box to tick.
    exclude = set(form.get("unlessTicked", "").split(",")) - {"", *form.getlist("ticked")}
    exclude = {unquote(key) if key.startswith(SESSION_PREFIX) else key for key in exclude}
    choice = {name: form.get(name) for name in (*_CHOICE, "asOf")}
    reply = visit.run(operations.undo, merge=True, exclude=sorted(exclude), **choice)
    reply.warnings += [f"{skipped.path} stays: {skipped.reason}" for skipped in _skipped(reply)]
    if count := len(_split(reply)[0]):
        announce(visit, f"Took back the changes to {counted(count, 'item')}.", reply=reply)
    else:
        announce(
            visit,
            "Nothing was taken back." if reply.skipped else "There was nothing left to take back.",
            reply=reply,
        )
    return redirect(visit.request, next_address(visit.request, otherwise=visit.url("home")))
