import socket
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable

from memory_site.server.listening import listen, url_host
from memory_site.startup import open_store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=_between(0, 65535), default=8000, help="(default: 8000; 0: any)")
    parser.add_argument(
        "--workers",
        type=_between(1, 64),
        metavar="N",
        help="processes, of about 250 MB each (default: 2, or 1 on a small machine)",
    )


def run(arguments: Namespace) -> None:
    listener = listen(arguments.host, arguments.port)
    open_store()
    from django.conf import settings

    from memory_site.server.lifecycle import before_serving
    from memory_site.server.logs import start_logging

    start_logging()
    host = url_host(arguments.host)
    settings.ALLOWED_HOSTS.append(host)
    before_serving(settings.MEMORY.public_url or f"http://{host}:{listener.getsockname()[1]}")
    _serve(listener, arguments.workers)


def _serve(listener: socket.socket, workers: int | None) -> None:
    from django.db import connections

    from memory_site.asgi import application

    connections.close_all()  # A connection must not cross a fork.
    if sys.platform == "win32":
        from memory_site.server.single_process import single_process_server

        if workers not in (None, 1):
            print("memory: on Windows there is one worker, whatever --workers says.", file=sys.stderr)
        single_process_server(application).run([listener])
    else:
        from memory_site.server.workers import Master, default_workers

        Master(application, listener, workers or default_workers()).run()


def _between(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) <= highest:
            raise ArgumentTypeError(f"give a whole number from {lowest} to {highest}")
        return int(text)

    return parse
