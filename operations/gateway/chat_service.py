"""Calls an OpenAI-compatible chat service, and turns its failures into refusals."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

from base.errors import RateLimited, Unavailable, UpstreamError
from base.limits import MAX_REQUEST_BYTES
from base.text import one_line

if TYPE_CHECKING:
    import httpx2

CONNECT_SECONDS = 10
ANSWER_SECONDS = 120.0
_ENDPOINT = "/chat/completions"
_DEFAULT_RETRY_SECONDS = "10"


@dataclass(frozen=True)
class Completion:
    content: str
    cut_short: bool
    # None where the service does not say.
    prompt_tokens: int | None
    completion_tokens: int | None


def require_chat_service() -> None:
    needed = {"MEMORY_LLM_URL": settings.MEMORY.llm_url, "MEMORY_LLM_MODEL": settings.MEMORY.llm_model}
    if missing := [name for name, value in needed.items() if not value]:
        raise Unavailable(
            f"No chat service is set up. Set {' and '.join(missing)}, and start the server again."
        )


def complete(messages: list[dict[str, str]]) -> Completion:
    status, retry_after, body = _post({"model": settings.MEMORY.llm_model, "messages": messages})
    if status == 429:
        refusal = RateLimited(f"The chat service is limiting requests: {_complaint(body)} Try again later.")
        refusal.headers["Retry-After"] = (
            retry_after if retry_after.isascii() and retry_after.isdigit() else _DEFAULT_RETRY_SECONDS
        )
        raise refusal
    if status != 200:
        raise UpstreamError(f"The chat service answered {status}: {_complaint(body)} {_advice(status)}")
    return _completion(body)


@cache
def _client() -> "httpx2.Client":
    import httpx2

    return httpx2.Client()


def _post(request: dict[str, Any]) -> tuple[int, str, bytes]:
    import httpx2

    url = httpx2.URL(settings.MEMORY.llm_url)
    url = url.copy_with(path=url.path.rstrip("/").removesuffix(_ENDPOINT) + _ENDPOINT)
    headers = {"Authorization": f"Bearer {settings.MEMORY.llm_key}"} if settings.MEMORY.llm_key else {}
    timeout = httpx2.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS)
    deadline = time.monotonic() + ANSWER_SECONDS
    body = bytearray()
    try:
        with _client().stream("POST", url, json=request, headers=headers, timeout=timeout) as response:
            # The client's own timeout starts again with each byte.
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("")
                if len(body) > MAX_REQUEST_BYTES:
                    raise UpstreamError("The chat service's answer has no end. Check MEMORY_LLM_URL.")
    except httpx2.ReadTimeout:
        raise UpstreamError(
            f"The chat service did not answer within {ANSWER_SECONDS:g} s. Try again."
        ) from None
    except (httpx2.HTTPError, UnicodeError) as error:
        # The error's own words may hold the address or the key.
        raise UpstreamError(
            f"The call to the chat service failed ({type(error).__name__}). "
            "Check that it is running, and MEMORY_LLM_URL and MEMORY_LLM_KEY."
        ) from None
    return response.status_code, response.headers.get("Retry-After", ""), bytes(body)


def _completion(body: bytes) -> Completion:
    try:
        answer = json.loads(body)
        choice = answer["choices"][0]
        content = choice["message"].get("content") or choice["message"].get("refusal") or ""
        content = content.replace("\0", "").encode(errors="replace").decode()
        usage = answer.get("usage") or {}
        counts = [usage.get(name) for name in ("prompt_tokens", "completion_tokens")]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise UpstreamError(
            f"The chat service's answer is no chat completion: {_complaint(body)} {_advice(404)}"
        ) from None
    if not content.strip():
        raise UpstreamError("The chat service answered with no text. Try again, or another MEMORY_LLM_MODEL.")
    prompt_tokens, completion_tokens = (count if isinstance(count, int) else None for count in counts)
    return Completion(content, choice.get("finish_reason") == "length", prompt_tokens, completion_tokens)


def _complaint(body: bytes) -> str:
    text = body.decode(errors="replace")
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        error = json.loads(text)["error"]
        text = str(error["message"] if isinstance(error, dict) else error)
    if key := settings.MEMORY.llm_key:
        text = text.replace(key, "…")
    return repr(one_line(text, 300)) + "."


def _advice(status: int) -> str:
    if status in (401, 403):
        return "Check MEMORY_LLM_KEY."
    if status == 404 or status < 400:
        return "Check MEMORY_LLM_URL, which usually ends in /v1, and MEMORY_LLM_MODEL."
    return "Try again later." if status >= 500 else "If the input is too long, shorten it."
