"""The review page, and the buttons on it."""

from django.contrib import messages
from django.http import HttpResponse

from base.paths import ROOT
from memory_site.web.frame.forms import Pager, attempt, text_in, texts_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page, redirect
from memory_site.web.login import next_address
from operations.review import listing, settling

SHOWN_ITEMS = 20
_TABS = {"conflict": "Conflicts", "duplicate": "Duplicates", "broken-link": "Broken links"}


@page()
def review(visit: Visit) -> HttpResponse:
    pager = Pager.of(visit, SHOWN_ITEMS)
    reply = visit.run(listing.review, **texts_in(visit, ["project", "kind"]), **pager.arguments)
    return visit.render(
        "review/list.html",
        reply=reply,
        items=[(item, _rows(visit, item)) for item in reply.items],
        tabs=[(kind, _TABS[kind], count) for kind, count in reply.counts.items()],
        everything=sum(reply.counts.values()),
        project=text_in(visit, "project"),
        kind=text_in(visit, "kind"),
        pager=pager,
    )


@page(methods=POST, writes=True)
def settle(visit: Visit) -> HttpResponse:
    form = visit.request.POST
    action, _, keep = form.get("action", "").partition(" ")  # A button sends only one value.
    chosen = {name: form.get(name) for name in ("id", "project", "seal")}
    reply, problem = attempt(visit.run, settling.settle, action=action, keep=keep or None, **chosen)
    if reply:
        announce(visit, reply.message, reply=reply)
    else:
        messages.warning(visit.request, problem)
    return redirect(visit.request, next_address(visit.request, otherwise=visit.url("review")))


def _rows(visit: Visit, item: listing.ReviewItem) -> list[dict[str, object]]:
    """Give each side of a pair, or each note that holds a broken link, as the template shows it."""
    rows: list[dict[str, object]] = [
        {"path": path, "snippet": snippet, "url": visit.path_url(path)}
        for path, snippet in zip(item.paths, item.snippets, strict=True)
    ]
    for place, side in enumerate(item.sides):
        path, other = item.paths[place], item.paths[1 - place]
        rows[place] |= {
            "side": side,
            "keep": ("earlier", "later")[place],
            "url": visit.path_url(path, turn=side.turn),
            "noun": _noun(path),
            "other_noun": _noun(other),
            "section": (side.supersedes or "").removeprefix(other).removeprefix("#"),
        }
    return rows


def _noun(path: str) -> str:
    return "note" if path.startswith(ROOT) else path.partition(":")[0]
