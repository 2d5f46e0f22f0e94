"""The search page, and the palette that opens or creates a page."""

from typing import Any, get_args

from django.http import HttpResponse
from django.utils import timezone

from base.errors import InvalidPath
from base.paths import ROOT, clean_path, path_key
from memory_site.web.frame.forms import Pager, attempt, text_in
from memory_site.web.frame.visits import Visit, page
from operations import search as operations
from operations.documents.navigation import complete_name
from operations.search import SearchReply

PAGE_SIZE = 10
PALETTE_SIZE = 8
FILTERS = ("project", "folder", "tags", "type", "kind", "since", "mode")
KINDS = [kind for kind in get_args(operations.SearchedKind) if kind != "task"]  # Tasks are not indexed.
_TURNS = {"kind": "turn"}  # The sessions page lists these conversations too, but a search must ask for them.
AGES = {"1d": "Last day", "7d": "Last week", "30d": "Last month", "365d": "Last year"}


@page()
def search(visit: Visit) -> HttpResponse:
    query, pager = text_in(visit, "q"), Pager.of(visit, PAGE_SIZE)
    filters = {name: text_in(visit, name) for name in FILTERS}
    context: dict[str, Any] = {"query": query, "filters": filters, "pager": pager}
    if query:
        found, context["problem"] = attempt(_find, visit, query, **pager.arguments, **filters)
        context["reply"], context["matched"] = found or (None, "")
        if found and (filters["kind"] == "session" or not (filters["kind"] or found[0].total)):
            context["turns"] = visit.look_up(operations.search, query=found[1], limit=1, **filters | _TURNS)
            context["turns_url"] = visit.url("search", q=query, **filters | _TURNS)
    if visit.wants_fragment:
        response = visit.render("search/results.html", **context)
        response["HX-Replace-Url"] = visit.url("search", q=query, **filters)
        return response
    ages = AGES | ({} if filters["since"] in ("", *AGES) else {filters["since"]: filters["since"]})
    return visit.render("search/search.html", kinds=KINDS, ages=ages, **context)


@page()
def palette(visit: Visit) -> HttpResponse:
    query = text_in(visit, "q")
    named = visit.run(complete_name, text=query, limit=PALETTE_SIZE).documents
    found = {path: (title, path, visit.path_url(path)) for path, title in named}
    if query and len(found) < PALETTE_SIZE:
        reply, matched = _find(visit, query, limit=PALETTE_SIZE - len(found))
        for result in reply.results:
            place = result.path if result.path.startswith(ROOT) else result.path.partition(":")[0]
            url = visit.path_url(result.path, turn=result.turn, query=matched)
            found.setdefault(result.path, (result.title, place, url))
    try:
        new_path = clean_path(query) + "/" * query.endswith("/")
    except InvalidPath:
        new_path = ""
    if path_key(new_path) in map(path_key, found):
        new_path = ""
    return visit.render("search/palette.html", query=query, found=list(found.values()), new_path=new_path)


def _find(visit: Visit, query: str, **arguments: Any) -> tuple[SearchReply, str]:
    """Search, and return the query that matched too. If nothing matches, try the last word as a prefix."""
    arguments["timeZone"] = timezone.get_current_timezone_name()
    reply = visit.run(operations.search, query=query, **arguments)
    if reply.total or not query[-1].isalnum():
        return reply, query
    longer = visit.run(operations.search, query=f"{query}*", **arguments)
    longer.latency_ms += reply.latency_ms
    return longer, f"{query}*"
