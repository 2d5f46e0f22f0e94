"""The home page, which shows what changed lately and who changed it."""

import time
from dataclasses import dataclass
from itertools import groupby

from django.http import HttpResponse

from memory_site.web.frame.forms import text_in
from memory_site.web.frame.visits import Visit, page
from memory_site.web.settings.tokens import client_configuration
from operations.documents.history import ChangeSummary, feed_state, history
from operations.documents.navigation import titles

SHOWN_CHANGES = 40


@dataclass(frozen=True)
class Streak:
    """A run of changes that one actor made to one document, shown as one line of the feed."""

    newest: ChangeSummary
    oldest: ChangeSummary
    count: int
    title: str | None  # None: nothing is at that path any more.

    @property
    def started_from(self) -> int | None:
        return self.oldest.version - 1 if self.count > 1 and self.oldest.version > 1 else None


@page()
def home(visit: Visit) -> HttpResponse:
    actor, cursor = text_in(visit, "actor"), text_in(visit, "cursor")
    feed = visit.run(feed_state)
    newest, callers = feed.newest_change, feed.callers
    # An open page sends this back every few seconds. It includes the minute, so that ages are redrawn.
    state = f"{newest}-{len(callers)}-{time.time() // 60:.0f}"
    if visit.wants_fragment and text_in(visit, "seen") == state:
        return HttpResponse(status=204)
    reply = visit.run(history, actor=actor, cursor=cursor, limit=SHOWN_CHANGES)
    response = visit.render(
        "home/feed.html" if visit.wants_fragment else "home/home.html",
        streaks=_streaks(visit, reply.changes),
        next_cursor=reply.next_cursor,
        actor=actor,
        cursor=cursor,
        state=state,
        is_empty=newest is None,
        callers=callers,
        configuration=None if newest else client_configuration(visit),
    )
    response["HX-Trigger"] = '{"refresh": {"target": "body"}}'  # The panels listen for it.
    return response


def _streaks(visit: Visit, changes: list[ChangeSummary]) -> list[Streak]:
    title_at = visit.look_up(titles, paths=[change.path for change in changes]).by_path
    runs = (
        list(run) for _, run in groupby(changes, lambda change: (change.path, change.actor, change.action))
    )
    return [Streak(run[0], run[-1], len(run), title_at.get(run[0].path)) for run in runs]
