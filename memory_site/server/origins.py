"""Checks the Host and Origin headers, and makes the CORS headers."""

from collections.abc import Mapping
from functools import cache
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from base.errors import Forbidden

EXPOSED_HEADERS = (
    "Allow, Content-Disposition, Retry-After, Server-Timing, WWW-Authenticate, X-Request-Id, "
    "X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset"
)


def check_host(headers: Mapping[str, str]) -> None:
    """Refuse an unknown host, or any web page could reach a local server by pointing its domain at it."""
    if not is_allowed_host(headers.get("host", "")):
        raise Forbidden(
            f"This server does not answer to the host {headers.get('host', '')[:253]!r}. "
            "Set MEMORY_PUBLIC_URL to its address, or add the name to MEMORY_ALLOWED_HOSTS."
        )


def is_allowed_host(host: str) -> bool:
    name = _host_name({"host": host})
    return bool(name) and validate_host(name, settings.ALLOWED_HOSTS)


def check_origin(headers: Mapping[str, str]) -> None:
    origin = headers.get("origin")
    if origin is None or origin == settings.MEMORY.public_url or _is_listed(origin):
        return
    if origin.lower().partition("://")[2] != headers["host"].lower():
        raise Forbidden(f"Pages at {origin[:253]!r} may not call this server. See MEMORY_CORS_ORIGINS.")


def came_over_tls(headers: Mapping[str, str]) -> bool:
    """Say whether a request used TLS. One for a public https address did, even if no proxy header says so."""
    scheme, host = _scheme_and_host(settings.MEMORY.public_url)
    if scheme != "https":
        return False
    return _host_name(headers).strip("[]") == host or headers.get("x-forwarded-proto") == "https"


def own_origin(headers: Mapping[str, str]) -> str:
    """Return the address under which clients know this server."""
    scheme = "https" if headers.get("x-forwarded-proto") == "https" else "http"
    return str(settings.MEMORY.public_url or f"{scheme}://{headers.get('host', 'localhost').lower()}")


def is_preflight(method: str, headers: Mapping[str, str]) -> bool:
    return method == "OPTIONS" and "origin" in headers and "access-control-request-method" in headers


def cors_headers(method: str, headers: Mapping[str, str]) -> dict[str, str]:
    """Make the CORS headers. They never allow cookies, so a listed page can do only what its token may."""
    if not settings.MEMORY.cors_origins:
        return {}
    origin = headers.get("origin")
    if origin is None or not _is_listed(origin):
        return {"Vary": "Origin"}
    allowed = {"Vary": "Origin", "Access-Control-Allow-Origin": origin}
    if not is_preflight(method, headers):
        return allowed | {"Access-Control-Expose-Headers": EXPOSED_HEADERS}
    return allowed | {
        "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
        # MCP clients name headers of their own, which change with the protocol's version.
        "Access-Control-Allow-Headers": headers.get("access-control-request-headers", "authorization"),
        "Access-Control-Max-Age": "3600",
    }


def _is_listed(origin: str) -> bool:
    listed = settings.MEMORY.cors_origins
    return "*" in listed or origin.lower() in listed


def _host_name(headers: Mapping[str, str]) -> str:
    return split_domain_port(headers.get("host", ""))[0]


@cache
def _scheme_and_host(url: str) -> tuple[str, str | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname
