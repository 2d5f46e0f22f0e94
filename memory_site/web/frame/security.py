"""The pages' security headers. Agents write what is shown, so only Memory's own files may load or run."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]

POLICY_HEADER = "Content-Security-Policy"
_SOURCES = {
    "default_src": "'self'",
    "script_src": "'self'",
    "style_src": "'self'",
    "img_src": "'self' data:",
    "object_src": "'none'",
    "base_uri": "'none'",
    "form_action": "'self'",
    "frame_ancestors": "'none'",
}


def content_policy(**more: str) -> str:
    """Build the Content-Security-Policy, with more sources if needed: `content_policy(img_src="https:")`."""
    return "; ".join(
        f"{name.replace('_', '-')} {sources} {more.get(name, '')}".strip()
        for name, sources in _SOURCES.items()
    )


def page_headers(answer: Handler) -> Handler:
    policy = content_policy()

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = answer(request)
        response.headers.setdefault(POLICY_HEADER, policy)
        # Otherwise Back would show a stored copy, as if it were the current state.
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware
