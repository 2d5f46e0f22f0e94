"""Authenticates a request's token and applies its rate limit, for both REST and MCP."""

from collections.abc import Mapping

from django.conf import settings

from base.database_errors import database_errors
from base.errors import RateLimited, Unauthorized
from memory_site.server.exchange import current_exchange
from memory_site.server.oauth_resources import challenge
from memory_site.server.origins import own_origin
from spaces.access import Access, grant_access, token_access
from spaces.grants import TOKEN_PREFIX
from spaces.quotas import spend

SCHEMES = ("bearer", "token")


def admit(headers: Mapping[str, str], path: str) -> Access:
    """Authenticate a request and count it against its token's limit. Header names are in lower case."""
    access = authenticate(headers, path)
    with database_errors():
        _count_request(access)
    return access


def authenticate(headers: Mapping[str, str], path: str) -> Access:
    try:
        with database_errors():
            secret = presented_secret(headers)
            if secret.startswith(TOKEN_PREFIX):
                access = grant_access(secret, url=own_origin(headers) + path)
            else:
                access = token_access(secret)
    except Unauthorized as refusal:
        refusal.headers["WWW-Authenticate"] = challenge(headers, path)
        raise
    current_exchange().access = access
    return access


def presented_secret(headers: Mapping[str, str]) -> str:
    scheme, _, secret = headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() not in SCHEMES or not secret:
        raise Unauthorized(
            "Send a token in the header `Authorization: Bearer mem_…`. "
            "Make one with `memory token create NAME`."
        )
    return secret.strip()


def _count_request(access: Access) -> None:
    if not (limit := settings.MEMORY.rate_limit):
        return
    allowance = spend(f"requests:{access.actor.pk}", limit=limit, window_seconds=60)
    headers = {
        "X-RateLimit-Limit": str(limit),
        "X-RateLimit-Remaining": str(allowance.remaining),
        "X-RateLimit-Reset": str(allowance.window_end),
    }
    if not allowance.granted:
        wait = allowance.retry_after
        refusal = RateLimited(
            f"This token has used its {limit:,} requests a minute. Try again in {wait} s, "
            "or raise MEMORY_RATE_LIMIT."
        )
        refusal.headers |= headers | {"Retry-After": str(wait)}
        raise refusal
    current_exchange().response_headers |= headers
