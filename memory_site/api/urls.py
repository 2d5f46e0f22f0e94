"""Django's URL patterns for the route table: one for each address, whatever its methods."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.urls import URLPattern, re_path

from memory_site.api.definitions import PLACEHOLDER, Route
from memory_site.api.routes import ROUTES
from memory_site.api.views import RouteView


def _patterns(routes: Iterable[Route]) -> list[URLPattern]:
    by_url: defaultdict[str, dict[str, Route]] = defaultdict(dict)
    for route in routes:
        by_url[route.url][route.method] = route
    # A placeholder matches slashes too, so addresses with more fixed text get the first chance.
    urls = sorted(by_url, key=lambda url: -len(PLACEHOLDER.sub("", url)))
    return [re_path(_pattern(url), RouteView.as_view(routes=by_url[url])) for url in urls]


def _pattern(url: str) -> str:
    pieces = PLACEHOLDER.split(url.removeprefix("/"))
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = (rf"(?P<{name}>[\s\S]+?)" for name in pieces[1::2])
    return rf"^{''.join(pieces)}/?\Z"


urlpatterns = _patterns(ROUTES)
