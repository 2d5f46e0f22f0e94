"""The refusals: every error that Memory reports to a caller. A message names the cause and what to do."""

from typing import Any


class Refusal(Exception):
    """An error for the caller, with a code and an HTTP status. `details` become fields of its JSON."""

    code = "INTERNAL_ERROR"
    status = 500

    def __init__(self, message: str, *, path: str | None = None, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.details = details if path is None else {"path": path, **details}
        self.headers: dict[str, str] = {}  # For the HTTP response, such as Retry-After.
        self.is_reported = False  # Whether logs and statistics have had it as the end of a call.

    def as_json(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": self.message, **self.details}}


class InvalidPath(Refusal):
    code, status = "INVALID_PATH", 400


class InvalidQuery(Refusal):
    code, status = "INVALID_QUERY", 400


class InvalidArgument(Refusal):
    code, status = "INVALID_ARGUMENT", 400


class Unauthorized(Refusal):
    code, status = "UNAUTHORIZED", 401


class Forbidden(Refusal):
    code, status = "FORBIDDEN", 403


class NotFound(Refusal):
    code, status = "NOT_FOUND", 404


class UnknownAgent(Refusal):
    code, status = "UNKNOWN_AGENT", 404


class Conflict(Refusal):
    code, status = "CONFLICT", 409


class Changed(Conflict):
    """What a call would act on is no longer what its caller was shown."""


class TooLarge(Refusal):
    code, status = "TOO_LARGE", 413


class RateLimited(Refusal):
    code, status = "RATE_LIMITED", 429


class UpstreamError(Refusal):
    code, status = "UPSTREAM_ERROR", 502


class Unavailable(Refusal):
    code, status = "UNAVAILABLE", 503


def internal_error(request_id: str) -> Refusal:
    """Make the refusal that stands in for an unexpected exception, whose own message may hold anything."""
    message = f"Memory failed unexpectedly. Its log has the cause under the request id {request_id}."
    return Refusal(message, requestId=request_id)


def refusal_in(reply: object) -> Refusal | None:
    """Turn the JSON of a refusal back into one, or return None for any other reply."""
    match reply:
        case {"error": {"code": str(code), "message": str(message)}}:
            return next((kind for kind in Refusal.__subclasses__() if kind.code == code), Refusal)(message)
    return None
