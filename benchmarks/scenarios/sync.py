"""Syncing a large folder: for the first time, when nothing has changed, and with --watch."""

import asyncio
import signal
import subprocess
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable
from pathlib import Path

import httpx2

from benchmarks.harness import against, install, serving, time_command, workplace
from benchmarks.notes import write_notes
from benchmarks.timing import Timings, print_timings
from tests.support.installation import Installation

EDITS = 20
PAUSES = (0.5, 0.9, 1.3, 1.7)  # Between edits, so that they meet the watcher at different moments.


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--no-embeddings", dest="embeddings", action="store_false")


async def measure(arguments: Namespace) -> None:
    with workplace(None, "sync") as folder:
        here = install(folder, embeddings=arguments.embeddings)
        here.environment |= {"XDG_STATE_HOME": str(folder / "state")}
        vault = write_notes(folder / "vault", range(arguments.notes))
        print("First sync:", time_command(here, "sync", vault))
        before = _stamps(folder)
        print("Unchanged:", *(time_command(here, "sync", vault) for _ in range(3)), sep="\n  ")
        print("Files that those wrote:", sorted({path.name for path, _ in _stamps(folder) - before}))
        with serving(here) as running:
            running.wait_for_vectors()
            there = against(running)
            print("Into an empty folder, from a server:", time_command(there, "sync", folder / "second"))
            print("Unchanged, against a server:", time_command(there, "sync", vault))
            async with running.http() as client:
                timings = await _time_edits(there, vault, client)
    print_timings(f"An edit among {arguments.notes:,} watched notes", timings)


def _stamps(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


async def _time_edits(
    installation: Installation, vault: Path, client: httpx2.AsyncClient
) -> dict[str, Timings]:
    file, address = vault / "watched.md", "/api/documents/watched"
    timings = {"from the disk to Memory": Timings(), "from Memory to the disk": Timings()}

    async def in_memory() -> str:
        return str((await client.get(address)).json().get("content"))

    async def on_disk() -> str:
        return file.read_text()

    command = [*installation.program, "sync", str(vault), "--watch"]
    with subprocess.Popen(command, env=installation.environment, stdout=subprocess.DEVNULL) as watcher:
        try:
            file.write_text("Start")
            await _until(in_memory, "Start")
            for number in range(EDITS):
                await asyncio.sleep(PAUSES[number % len(PAUSES)])
                file.write_text(text := f"By a person, {number}")
                await timings["from the disk to Memory"].take(_until(in_memory, text))
                await asyncio.sleep(PAUSES[number % len(PAUSES)])
                await client.put(address, json={"content": (text := f"By an agent, {number}")})
                await timings["from Memory to the disk"].take(_until(on_disk, text))
        finally:
            watcher.send_signal(signal.SIGINT)
    return timings


async def _until(read: Callable[[], Awaitable[str]], text: str) -> None:
    deadline = time.monotonic() + 60
    while await read() != text:
        if time.monotonic() > deadline:
            raise RuntimeError("An edit did not arrive within a minute.")
        await asyncio.sleep(0.05)
