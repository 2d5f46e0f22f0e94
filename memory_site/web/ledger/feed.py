"""The rows of the home page's feed, and the page that lists all that one change touched."""

from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

from django.http import HttpResponse

from memory_site.web.frame.forms import Pager
from memory_site.web.frame.visits import Visit, page
from memory_site.web.ledger.things import Thing, linked_thing, unlinked_thing
from operations.ledger.changes import ChangedThing, ShownChange, list_changes, read_change

SHOWN_ROWS = 40
_READ_CHANGES = 200  # More than the rows, so that one long run does not fill a page.
_MOST_READS = 5  # Capture makes a change after every turn, so the feed reads on past long runs of those.
_NAMED_ITEMS = 4
_CAPTURE = "add_transcripts"
# What some calls did is better said by their operation than by their items' actions.
_DEEDS = {
    "clear_sessions": "deleted",
    "import": "imported",
    "redact": "redacted",
    "merge_projects": "moved to another project",
}


@dataclass(frozen=True)
class FeedRow:
    """One change, or a run of like changes that one actor made to one thing."""

    changes: list[ShownChange]  # Newest first.
    thing: Thing
    deed: str
    times: int = 1
    others: str = ""  # The titles of some further things that the change touched.
    diff_url: str = ""

    @property
    def is_quiet(self) -> bool:
        return _is_capture(self.changes[0])

    @property
    def ids(self) -> str:
        return ",".join(str(change.id) for change in self.changes)


def feed_rows(visit: Visit, **filters: Any) -> tuple[list[FeedRow], str | None]:
    """Return one page of the feed, and the cursor of the next."""
    changes: list[ShownChange] = []
    for _ in range(_MOST_READS):
        reply = visit.run(list_changes, limit=_READ_CHANGES, item_limit=_NAMED_ITEMS, **filters)
        changes += [one for one in reply.changes if one.items]  # A purge may have just emptied one.
        if not reply.next_cursor or sum(not _is_capture(one) for one in changes) >= SHOWN_ROWS:
            break
        filters["cursor"] = reply.next_cursor
    runs = [list(run) for _, run in islice(groupby(changes, _run_key), SHOWN_ROWS)]
    is_cut = sum(map(len, runs)) < len(changes)
    rows = [_row(visit, own) for run in runs for own in _by_actor(run)]
    return rows, str(runs[-1][-1].id) if is_cut else reply.next_cursor


@page()
def change(visit: Visit, id: int) -> HttpResponse:
    pager = Pager.of(visit)
    reply = visit.run(read_change, id=id, **pager.arguments)
    items = [(item.action, _thing(visit, item), _diff_url(visit, item, item)) for item in reply.items]
    return visit.render("ledger/change.html", change=reply, deed=_deed(reply), items=items, pager=pager)


def _run_key(change: ShownChange) -> object:
    """Give changes that fold into one row the same key. Undos never fold, as one may cancel the next."""
    if _is_capture(change):  # Several agents may be at work at once, so these are parted by actor afterwards.
        return _CAPTURE
    if session := _conversation(change):
        return change.actor, session
    if change.item_count == 1 and change.operation != "undo" and (label := change.items[0].label):
        return change.actor, label.path, _deed(change)
    return change.id


def _is_capture(change: ShownChange) -> bool:
    """A first capture may also name its project, which is an item of the same change."""
    return change.operation == _CAPTURE and any(item.kind == "session" for item in change.items)


def _by_actor(run: list[ShownChange]) -> list[list[ShownChange]]:
    actors = dict.fromkeys(change.actor for change in run)
    return [[change for change in run if change.actor == actor] for actor in actors]


def _conversation(change: ShownChange) -> str:
    """Name the session, if the change added a turn to one."""
    label = change.items[0].label
    return label.parent if label and change.operation == "add_turn" else ""


def _row(visit: Visit, run: list[ShownChange]) -> FeedRow:
    newest, oldest = run[0], run[-1]
    if _is_capture(newest):
        return _captures_row(visit, run)
    if session := _conversation(newest):
        is_open = any(item.label and not item.label.is_hidden for change in run for item in change.items)
        thing = Thing(session, "Conversation", visit.url("session", id=session) if is_open else "")
        return FeedRow(run, thing, "turn added" if len(run) == 1 else f"{len(run)} turns added")
    first, *others = (_thing(visit, item) for item in newest.items)
    if newest.item_count == 1:
        if (label := newest.items[0].label) and label.turn is not None:
            first = first._replace(title=f"Turn {label.turn} of {first.title}")
        diff_url = _diff_url(visit, newest.items[0], oldest.items[0])
        return FeedRow(run, first, _deed(newest), times=len(run), diff_url=diff_url)
    title = f"{first.title} and {newest.item_count - 1:,} more"
    thing = Thing(title, f"{newest.item_count:,} items", visit.url("change", newest.id))
    titles = [other.title for other in others] + ["…"] * (newest.item_count > len(newest.items))
    return FeedRow(run, thing, _deed(newest), others=" · ".join(titles))


def _captures_row(visit: Visit, run: list[ShownChange]) -> FeedRow:
    """Name the sessions that were captured. A single one opens at the first turn that the run brought."""
    sessions = {item.path: item for change in run for item in change.items if item.kind == "session"}
    thing, *others = (_thing(visit, item) for item in sessions.values())
    is_whole = all(len(change.items) == change.item_count for change in run)
    if others or not is_whole:
        more = f"{len(others):,} more" if is_whole else "other sessions"
        thing = Thing(f"{thing.title} and {more}", "Sessions", visit.url("sessions"))
    # A hook sends one session, and an import many.
    return FeedRow(run, thing, "captured", times=len(run)) if is_whole else FeedRow(run, thing, "imported")


def _deed(change: ShownChange) -> str:
    actions = {item.action for item in change.items}
    # A purge is the only thing that its call does. Otherwise, items that are not shown may differ.
    is_alike = actions == {"purged"} or (len(actions) == 1 and len(change.items) == change.item_count)
    deed = _DEEDS.get(change.operation) or (actions.pop() if is_alike else "changed")
    if change.operation != "undo":
        return deed
    return f"{'deleted' if deed == 'deleted' else 'changed back'} in an undo"


def _thing(visit: Visit, item: ChangedThing) -> Thing:
    return linked_thing(visit, item.label) if item.label else unlinked_thing(item.path, item.kind)


def _diff_url(visit: Visit, newest: ChangedThing, oldest: ChangedThing) -> str:
    if not (newest.label and oldest.version) or newest.kind == "attachment":
        return ""
    against = None if newest is oldest else oldest.version - 1 or None
    return visit.url("history", newest.label.path, version=newest.version, against=against)
