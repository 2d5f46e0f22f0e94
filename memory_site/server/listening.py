"""Opens the server's port before anything else, so that a clash is reported at once and in plain words."""

import errno
import socket
import time

from base.errors import Unavailable

DEFAULT_PORT = 8000
# The workers of a server that was just killed hold its port for a moment.
WAIT_FOR_PORT_SECONDS = 2
EVERY_ADDRESS = ("0.0.0.0", "::", "")


def listen(host: str, port: int) -> socket.socket:
    deadline = time.monotonic() + WAIT_FOR_PORT_SECONDS
    while True:
        try:
            return _open(host, port)
        except (OSError, TypeError) as error:  # A host name that cannot be encoded is a TypeError.
            code = getattr(error, "errno", None)
            if code != errno.EADDRINUSE or time.monotonic() > deadline:
                raise Unavailable(_explain(code, host, port)) from None
        time.sleep(0.05)


def is_taken(host: str, port: int) -> bool:
    """Whether another program listens here. It connects to nothing."""
    try:
        _open(host, port).close()
    except (OSError, TypeError) as error:
        if (code := getattr(error, "errno", None)) != errno.EADDRINUSE:
            raise Unavailable(_explain(code, host, port)) from None
        return True
    return False


def url_host(host: str) -> str:
    """Return the name under which this machine reaches a server that listens on `host`."""
    if host in EVERY_ADDRESS:
        return "127.0.0.1"
    return f"[{host}]" if ":" in host else host


def _open(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    both_families = host == "::" and socket.has_dualstack_ipv6()
    return socket.create_server((host, port), family=family, dualstack_ipv6=both_families)


def _explain(code: int | None, host: str, port: int) -> str:
    if code == errno.EADDRINUSE:
        return f"Port {port} is taken, perhaps by another Memory. Stop that, or choose another with --port."
    if code == errno.EACCES:
        return f"This user may not listen on port {port}. Choose one above 1023 with --port."
    return f"{host!r} is not an address of this machine. Give --host 127.0.0.1, or 0.0.0.0 for all of them."
