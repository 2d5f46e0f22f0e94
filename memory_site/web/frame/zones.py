"""The reader's time zone, which static/js/zone.js tells the server in a cookie."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.http import HttpRequest

ZONE_COOKIE = "memory_zone"


def reader_zone(request: HttpRequest) -> ZoneInfo:
    """Return the browser's time zone, or UTC if it has named none that this machine knows."""
    try:
        return ZoneInfo(request.COOKIES.get(ZONE_COOKIE, "UTC"))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo("UTC")
