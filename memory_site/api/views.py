"""One DRF view for each address in the route table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.urls import URLPattern, re_path
from rest_framework.authentication import TokenAuthentication
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from base.database_errors import database_errors
from base.errors import InvalidArgument, Unavailable
from memory_site.api.inputs import given_arguments
from memory_site.api.responses import error_response, reply_response
from memory_site.api.route import JSON, PLACEHOLDER, Route, View
from memory_site.server.admission import admit
from memory_site.server.exchange import current_exchange
from operations.core.operation import run
from spaces.access import Access


class WrongMethod(InvalidArgument):
    status = 405

    def __init__(self, url: str, method: str | None, *, allowed: list[str]) -> None:
        super().__init__(f"{url} does not take {method}. Use {' or '.join(allowed)}.")
        self.headers["Allow"] = ", ".join(allowed)


class HashedTokenAuthentication(TokenAuthentication):
    """Takes `Bearer` as well as `Token`. A token has no user: `request.auth` is its `Access`."""

    def authenticate(self, request: Request) -> tuple[None, Access]:
        return None, admit(request.headers, request.path)


class RouteView(APIView):
    authentication_classes = [HashedTokenAuthentication]
    permission_classes = []  # Rights are checked by the operation, for every way in.
    routes: Mapping[str, Route] = {}  # By method.

    @property
    def allowed_methods(self) -> list[str]:
        return list(self.routes)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[BaseRenderer, str]:
        """No Accept header or `format` parameter changes what a route gives."""
        return JSONRenderer(), JSON

    def perform_authentication(self, request: Request) -> None:
        route = self._route(request)
        if route.public and "authorization" not in request.headers:
            request.authenticators = ()
        # Health must say `degraded` to a monitor that sends a token, which cannot be checked just then.
        with suppress(Unavailable) if route.public else nullcontext():
            super().perform_authentication(request)

    def handle_exception(self, exc: Exception) -> HttpResponse:  # type: ignore[override]
        return error_response(exc)

    def answer(self, request: Request, **in_address: str) -> HttpResponseBase:
        route = self._route(request)
        given = given_arguments(route, request._request, in_address)
        if isinstance(route.target, View):
            with database_errors():
                reply = route.target.respond(request, given)
        else:
            access: Any = request.auth
            reply = run(route.target, access, given)
        if isinstance(reply, HttpResponseBase):
            return reply
        return reply_response(reply, status=201 if route.created and route.created(reply) else 200)

    get = post = put = patch = delete = answer

    def _route(self, request: Request) -> Route:
        url = next(iter(self.routes.values())).url
        current_exchange().route = url
        if route := self.routes.get(request.method or ""):
            return route
        raise WrongMethod(url, request.method, allowed=self.allowed_methods)


def url_patterns(routes: Iterable[Route]) -> list[URLPattern]:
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
