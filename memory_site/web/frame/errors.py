"""The error pages, which show a refusal or a failure to a person."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from base.errors import Forbidden, InvalidArgument, NotFound, Refusal
from memory_site.server.exchange import current_exchange

_HEADINGS = {
    403: "Not allowed",
    404: "Nothing here",
    409: "Something is in the way",
    413: "Too large",
    429: "Too many attempts",
    500: "Something went wrong",
    503: "Not available just now",
}


def refusal_page(
    request: HttpRequest, refusal: Refusal, *, render_framed: Callable[..., HttpResponse] | None = None
) -> HttpResponse:
    """Show a refusal. With `render_framed`, which is a visit's `render`, the page keeps its sidebar."""
    current_exchange().error_code = refusal.code
    if request.headers.get("HX-Request"):
        # The open page shows this as a notice.
        response = HttpResponse(refusal.message, content_type="text/plain; charset=utf-8")
    elif render_framed and refusal.status < 500:
        response = render_framed("frame/error.html", frame="base.html", **_context(refusal))
    else:
        response = render(request, "frame/error.html", {"frame": "bare.html", **_context(refusal)})
    response.status_code = refusal.status
    for name, value in refusal.headers.items():
        response[name] = value
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal_page(request, InvalidArgument("The request is malformed, or has too many fields."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal_page(request, Forbidden("You may not do this."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal_page(request, NotFound("There is no page at this address."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = (
        "This form is out of date or comes from another site, so nothing was changed. Go back and reload. "
        "Behind a proxy, set MEMORY_PUBLIC_URL to the address in your browser."
    )
    return refusal_page(request, Forbidden(message))


def server_error(request: HttpRequest) -> HttpResponse:
    # Without the request, so that nothing is asked of a database that may be the cause.
    context = {"frame": "bare.html", **_context(current_exchange().internal_error())}
    return HttpResponse(render_to_string("frame/error.html", context), status=500)


def _context(refusal: Refusal) -> dict[str, Any]:
    return {"heading": _HEADINGS.get(refusal.status, "That did not work"), "refusal": refusal}
