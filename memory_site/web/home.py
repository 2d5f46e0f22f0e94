"""The home page, which shows what changed lately and who changed it."""

import time

from django.http import HttpResponse

from memory_site.web.frame.forms import text_in, texts_in
from memory_site.web.frame.visits import Visit, page
from memory_site.web.ledger.feed import feed_rows
from memory_site.web.settings.tokens import client_configuration
from operations.ledger.overview import feed_state


@page()
def home(visit: Visit) -> HttpResponse:
    filters, cursor = texts_in(visit, ("actor", "project")), text_in(visit, "cursor")
    feed = visit.run(feed_state)
    newest, callers = feed.newest_item, feed.callers
    # An open page sends this back every few seconds. It includes the minute, so that ages are redrawn.
    state = f"{newest}-{len(callers)}-{time.time() // 60:.0f}"
    if visit.wants_fragment and text_in(visit, "seen") == state:
        return HttpResponse(status=204)
    rows, next_cursor = feed_rows(visit, cursor=cursor, **filters)
    response = visit.render(
        "home/feed.html" if visit.wants_fragment else "home/home.html",
        rows=rows,
        next_cursor=next_cursor,
        filters=filters,
        cursor=cursor,
        state=state,
        newest=newest,
        is_empty=not newest,
        callers=callers,
        configuration=None if newest else client_configuration(visit),
    )
    response["HX-Trigger"] = '{"refresh": {"target": "body"}}'  # The panels listen for it.
    return response
