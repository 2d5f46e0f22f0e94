import json
import os
import signal
import socket
import subprocess
import time
from contextlib import suppress
from itertools import cycle, islice

import httpx2

START_SECONDS = 120

# The system gives ports from 32,768 on to any connection, so each test process has a range below that.
_PORTS_A_WORKER = 300
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_FIRST_PORT = 12_000 + _WORKER * _PORTS_A_WORKER
# Two runs of the tests share that range, so each starts at another place in it.
_START = os.getpid() * 37 % _PORTS_A_WORKER
_OWN_PORTS = islice(cycle(range(_FIRST_PORT, _FIRST_PORT + _PORTS_A_WORKER)), _START, None)


class Server:
    """A real `memory serve` on an `Installation`. Its address stays the same across restarts."""

    def __init__(self, installation, *, workers=1, **settings):
        self.installation = installation
        self.workers = workers
        self.settings = settings
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._stdout = installation.folder / f"server-{self.port}.out"
        self._stderr = installation.folder / f"server-{self.port}.log"
        self._clients = []

    def start(self, **settings):
        self.settings |= settings
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.process = subprocess.Popen(
                [
                    *self.installation.program,
                    "serve",
                    "--port",
                    str(self.port),
                    "--workers",
                    str(self.workers),
                ],
                env=self.installation.environment | self.settings,
                cwd=self.installation.folder,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        try:
            wait_until(self._is_ready, seconds=START_SECONDS)
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self):
        for client in self._clients:
            client.close()
        self._end(signal.SIGTERM)

    def restart(self, **settings):
        """Clients made by `client` stay usable."""
        self._end(signal.SIGTERM)
        return self.start(**settings)

    def kill(self, *, workers=True):
        """SIGKILL, as in a power cut. With `workers=False` it hits the master alone."""
        doomed = self.worker_ids() if workers and self.process.poll() is None else []
        if doomed:
            self.process.send_signal(signal.SIGSTOP)  # Or it would replace them.
        for worker in doomed:
            os.kill(worker, signal.SIGKILL)
        self._end(signal.SIGKILL)

    def token(self, name, *flags):
        return self.installation.token(name, *flags)

    def client(self, token=None, **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        headers |= options.pop("headers", {})
        client = httpx2.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, **options)
        self._clients.append(client)
        return client

    @property
    def output(self):
        """What it has printed for its user since the last start."""
        return self._stdout.read_text(encoding="utf-8")

    @property
    def log_text(self):
        return self._stderr.read_text(encoding="utf-8")

    def log(self):
        return [json.loads(line) for line in self.log_text.split("\n")[:-1] if line.startswith("{")]

    def worker_ids(self):
        return [line["pid"] for line in self.log() if line["message"] == "A worker is ready."]

    def _is_ready(self):
        assert self.process.poll() is None, self.log_text
        return len(self.worker_ids()) >= self.workers

    def _end(self, signal_number):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal_number)
            self.process.wait(timeout=60)


def free_port():
    """Find a port that stays free until its server has started, and between that server's restarts."""
    for port in islice(_OWN_PORTS, _PORTS_A_WORKER):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("All the ports of this test process are taken.")


def wait_until(condition, *, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s."
        time.sleep(0.02)
    return result
