"""The server's log: one JSON object a line on standard error, with no token, content or address in it."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

from memory_site.server.exchange import CURRENT, Exchange

OUR_LOGGERS = ("memory_site", "mcp_bridge", "operations", "documents", "journal", "search", "spaces")
SERVER_LOGGERS = ("gunicorn", "uvicorn")

logger = logging.getLogger(__name__)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")[:-6] + "Z",
            "level": record.levelname.lower(),
            "message": _message_of(record),
            "pid": record.process,
        }
        if exchange := CURRENT.get():
            line["requestId"] = exchange.id
        line |= getattr(record, "fields", None) or {"logger": record.name}
        if record.exc_info and record.exc_info[1]:
            line["exception"] = _describe(record.exc_info[1])
        return json.dumps(line, separators=(",", ":"))


def start_logging() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in OUR_LOGGERS:
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("django").handlers.clear()
    logging.getLogger("django").setLevel(logging.ERROR)  # Its warnings repeat the request's own line.


def log_exchange(exchange: Exchange, method: str) -> None:
    access = exchange.access
    fields = {
        "method": method,
        "route": exchange.route,
        "status": exchange.status,
        "durationMs": exchange.milliseconds,
        "operation": exchange.calls[-1].operation if exchange.calls else None,
        "space": access.space.name if access else None,
        "actor": access.actor.name if access else None,
        "error": exchange.error_code,
    }
    level = logging.ERROR if (exchange.status or 0) >= 500 else logging.INFO
    known = {name: value for name, value in fields.items() if value is not None}
    logger.log(level, "request", extra={"fields": known})


def _message_of(record: logging.LogRecord) -> str:
    """Return a record's message, or only its origin for libraries, which quote addresses and input."""
    if record.name.partition(".")[0] in OUR_LOGGERS + SERVER_LOGGERS:
        return record.getMessage()
    return f"Reported by {record.module}.{record.funcName}, line {record.lineno}."


def _describe(error: BaseException, depth: int = 5) -> dict[str, Any]:
    """Describe an exception without its own text, which often quotes the value that caused it."""
    frames = traceback.extract_tb(error.__traceback__)[-40:]
    described: dict[str, Any] = {
        "type": type(error).__qualname__,
        "stack": [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames],
    }
    if isinstance(error, OSError) and error.strerror:
        described["reason"] = error.strerror
    cause = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    if cause and depth:
        described["cause"] = _describe(cause, depth - 1)
    return described
