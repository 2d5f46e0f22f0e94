"""The pages' security headers. Agents write what is shown, so only Memory's own files may load or run."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import patch_vary_headers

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
        response.headers.setdefault("Cache-Control", "private, no-cache")
        # One address answers with a whole page or with a fragment, and Back must show the page.
        patch_vary_headers(response, ["HX-Request"])
        return response

    return middleware
