"""Holds what is known about the current request, for its response headers and its line in the log."""

import json
import logging
import secrets
import time
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from base.errors import Refusal, internal_error

if TYPE_CHECKING:
    from operations.core.operation import Call
    from spaces.access import Access

logger = logging.getLogger(__name__)


@dataclass
class Exchange:
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    started: float = field(default_factory=time.perf_counter)
    route: str | None = None  # The pattern, never the address itself, which may hold a secret.
    access: "Access | None" = None
    calls: "list[Call]" = field(default_factory=list)
    status: int | None = None
    error_code: str | None = None
    response_headers: dict[str, str] = field(default_factory=dict)

    @property
    def milliseconds(self) -> float:
        return round((time.perf_counter() - self.started) * 1000, 2)

    def server_timing(self) -> str:
        total = f"total;dur={self.milliseconds}"
        if not self.calls:
            return total
        return f"{total}, operation;dur={sum(call.seconds for call in self.calls) * 1000:.2f}"

    def internal_error(self) -> Refusal:
        return internal_error(self.id)

    def fail(self, error: Exception) -> Refusal:
        """Note that the request failed, and return the refusal to send. An unforeseen error is logged."""
        if not isinstance(error, Refusal):
            logger.error("A request failed.", exc_info=error)
            error = self.internal_error()
        self.error_code = error.code
        return error


def error_body(refusal: Refusal) -> bytes:
    return json.dumps(refusal.as_json()).encode()


CURRENT: ContextVar[Exchange | None] = ContextVar("exchange", default=None)


def current_exchange() -> Exchange:
    """Return the current request's record, or a blank one outside the router, as in Django's test client."""
    return CURRENT.get() or Exchange()


def note_call(call: "Call") -> None:
    exchange = current_exchange()
    exchange.calls.append(call)
    exchange.access = call.access
    exchange.error_code = call.error_code
