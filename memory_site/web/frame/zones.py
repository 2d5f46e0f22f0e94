"""Makes the reader's time zone Django's current one. static/js/every-page.js tells it in a cookie."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from memory_site.web.frame.security import Handler

ZONE_COOKIE = "memory_zone"


def in_readers_zone(answer: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        with timezone.override(_zone_of(request)):
            return answer(request)

    return middleware


def _zone_of(request: HttpRequest) -> ZoneInfo:
    """Return the browser's time zone, or UTC if it has named none that is known."""
    try:
        return ZoneInfo(request.COOKIES.get(ZONE_COOKIE, "UTC"))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo("UTC")
