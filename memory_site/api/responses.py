"""Turns replies and refusals into JSON responses."""

from django.http import HttpResponse

from base.errors import InvalidArgument
from memory_site.api.definitions import JSON
from memory_site.server.exchange import current_exchange, error_body
from operations.core.replies import Part


class WrongMethod(InvalidArgument):
    status = 405

    def __init__(self, url: str, method: str | None, *, allowed: list[str]) -> None:
        super().__init__(f"{url} does not take {method}. Use {' or '.join(allowed)}.")
        self.headers["Allow"] = ", ".join(allowed)


def reply_response(reply: Part, *, status: int = 200) -> HttpResponse:
    return HttpResponse(reply.model_dump_json(), content_type=JSON, status=status)


def error_response(error: Exception) -> HttpResponse:
    refusal = current_exchange().fail(error)
    return HttpResponse(
        error_body(refusal), content_type=JSON, status=refusal.status, headers=refusal.headers
    )
