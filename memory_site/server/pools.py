"""The thread pools that run blocking work. Each thread lives on, and keeps its database connection."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from base.addresses import without_space

T = TypeVar("T")

# More threads would only take turns at the interpreter's lock.
SHARED = ThreadPoolExecutor(4, "shared")
TRANSFERS = ThreadPoolExecutor(4, "transfer")
GATEWAY = ThreadPoolExecutor(8, "gateway")  # These mostly wait for another service.
LOGINS = ThreadPoolExecutor(2, "login")  # Anyone can ask for a password check, and bcrypt is slow.

# Slow work has pools of its own, so that it can never keep a read waiting.
SLOW_PATHS = {
    "/api/import": TRANSFERS,
    "/api/export": TRANSFERS,
    "/settings/import": TRANSFERS,
    "/settings/export": TRANSFERS,
    "/log/download": TRANSFERS,
    "/api/ai/request": GATEWAY,
    # Every page that hashes or checks a password.
    "/login": LOGINS,
    "/settings/members": LOGINS,
    "/settings/password": LOGINS,
}


def pool_for(path: str) -> ThreadPoolExecutor:
    if path.startswith("/setup/"):  # The rest of the path is the link's secret.
        return LOGINS
    return SLOW_PATHS.get(without_space(path).rstrip("/"), SHARED)


async def run_blocking(work: Callable[[], T], pool: ThreadPoolExecutor = SHARED) -> T:
    return await asyncio.get_running_loop().run_in_executor(pool, contextvars.copy_context().run, work)
