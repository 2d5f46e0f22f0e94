"""The whole `memory hook` process at a prompt: against a server, and with the server down or hung."""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import WARM_UP_CALLS, Timings
from memory_site.cli.connecting.clients import CLAUDE_CODE, Http
from tests.support.installation import PROGRAM

FAILING_CALLS = 10


def time_hook(
    url: str, token: str, prompts: Sequence[str], *, project: str = "shop", calls: int = 100
) -> dict[str, Timings]:
    """Time the hook as Claude Code runs it, in a git repository of `project`, for `print_timings`."""
    with tempfile.TemporaryDirectory(prefix="memory-benchmark-") as scratch:
        hook = _Hook(Path(scratch), project, token)
        hook.time(url, prompts, WARM_UP_CALLS)
        timings = {"memory hook: a prompt": hook.time(url, prompts, calls)}
        for state, listens in (("down", False), ("hung", True)):
            with _silent_server(listens=listens) as silent:
                timings[f"memory hook: the server is {state}"] = hook.time(
                    silent, prompts, FAILING_CALLS, fails=True
                )
    return timings


class _Hook:
    def __init__(self, home: Path, project: str, token: str) -> None:
        self.home, self.folder, self.token = home, home / project, token
        # An installed program has its bytecode, whatever this process was told about writing it.
        self.environment = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "PYTHONPYCACHEPREFIX": str(home / "bytecode"),
        }
        self.folder.mkdir()
        for words in (["init"], ["remote", "add", "origin", f"git@example.com:acme/{project}.git"]):
            subprocess.run(
                ["git", *words], cwd=self.folder, env=self.environment, check=True, capture_output=True
            )

    def time(self, url: str, prompts: Sequence[str], calls: int, *, fails: bool = False) -> Timings:
        (self.home / CLAUDE_CODE.file).write_text(CLAUDE_CODE.snippet(Http(f"{url}/mcp", self.token)))
        timings = Timings()
        for prompt in islice(cycle(prompts), calls):
            event = {"hook_event_name": "UserPromptSubmit", "cwd": str(self.folder), "prompt": prompt}
            sent = json.dumps(event | {"session_id": f"benchmark-{time.time_ns()}"}).encode()
            started = time.perf_counter()
            done = subprocess.run(
                [PROGRAM, "hook", CLAUDE_CODE.name],
                input=sent,
                env=self.environment,
                capture_output=True,
                check=True,
            )
            timings.milliseconds.append((time.perf_counter() - started) * 1000)
            if done.stderr or ("systemMessage" in json.loads(done.stdout)) != fails:
                raise RuntimeError(f"The hook did not answer as expected: {done.stdout + done.stderr!r}")
        return timings


@contextmanager
def _silent_server(*, listens: bool) -> Iterator[str]:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        if listens:
            listener.listen()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
