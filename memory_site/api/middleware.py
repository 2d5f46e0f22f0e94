"""Answers REST requests before the other middleware, whose sessions and CSRF check they do not need."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, resolve

from base.errors import NotFound
from memory_site.api.views import error_response
from memory_site.server.exchange import current_exchange

DjangoView = Callable[[HttpRequest], HttpResponseBase]


def rest_shortcut(answer_page: DjangoView) -> DjangoView:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if f"{request.path_info}/".startswith("/api/"):
            return _answer_rest(request)
        response = answer_page(request)
        if request.resolver_match:
            current_exchange().route = f"/{request.resolver_match.route}"
        return response

    return middleware


def _answer_rest(request: HttpRequest) -> HttpResponseBase:
    response: HttpResponseBase
    try:
        match = resolve(request.path_info, "memory_site.api.urls")
    except Resolver404:
        response = error_response(NotFound("There is no such route. /api/docs lists them all."))
    else:
        response = match.func(request, **match.kwargs)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
