"""Serves under uvicorn alone, for Windows, where gunicorn does not run."""

from typing import Any

import uvicorn
from starlette.types import ASGIApp

from memory_site.server.protocol import Protocol

GRACE_SECONDS = 10

UVICORN_OPTIONS: dict[str, Any] = {
    "http": Protocol,
    "ws": "none",
    "lifespan": "on",
    "access_log": False,
    "server_header": False,
    "timeout_keep_alive": 75,  # Longer than proxies keep a connection, so that they never reuse a closed one.
    "timeout_graceful_shutdown": GRACE_SECONDS,
}


def single_process_server(application: ASGIApp) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(application, log_config=None, **UVICORN_OPTIONS))
