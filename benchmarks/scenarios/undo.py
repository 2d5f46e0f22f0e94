"""Undoing one large graph update and one large import while another agent writes, and the feed at size."""

import asyncio
import shutil
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable
from functools import partial
from pathlib import Path

import httpx2

from benchmarks.harness import Running, install, serving, workplace
from benchmarks.notes import write_notes
from benchmarks.timing import Timings, print_table, print_timings, time_calls

ENTRIES_IN_A_FILE = 20_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--entities", type=int, default=10_000)
    parser.add_argument("--notes", type=int, default=5000)
    parser.add_argument("--items", type=int, default=100_000, help="more items, for the feed and the trash")


async def measure(arguments: Namespace) -> None:
    with workplace(None, "undo") as folder:
        installation = install(folder, embeddings=False)
        notes = write_notes(folder / "notes", range(arguments.notes))
        archive = Path(shutil.make_archive(str(notes), "zip", notes)).read_bytes()
        with serving(installation) as running:
            bystander = Running(running.server, installation.token("bystander"))
            async with running.http() as http, bystander.http() as other:
                changes = {
                    f"{arguments.entities:,} entities": partial(
                        http.post, "/api/graph", json=_graph(arguments.entities)
                    ),
                    f"{arguments.notes:,} notes": partial(_import, http, "notes.zip", archive),
                }
                rows = []
                for name, change in changes.items():
                    started = time.perf_counter()
                    (await change()).raise_for_status()
                    rows.append([name, f"{time.perf_counter() - started:.1f}", *await _undo(http, other)])
                print_table(["s", "change", "dry run", "undo", "other's longest write", "refused"], rows)
                await _list_at_size(http, arguments)


def _graph(size: int) -> dict[str, object]:
    names = [f"Service {number}" for number in range(size)]
    return {
        "entities": [{"name": name, "entityType": "service", "observations": ["Is up"]} for name in names],
        "relations": [{"from": name, "to": names[0], "relationType": "uses"} for name in names],
    }


def _import(http: httpx2.AsyncClient, name: str, content: bytes) -> Awaitable[httpx2.Response]:
    return http.post("/api/import", params={"name": name}, content=content)


async def _newest_change(http: httpx2.AsyncClient) -> dict[str, object]:
    return {"changeIds": [(await http.get("/api/changes")).json()["changes"][0]["id"]]}


async def _undo(http: httpx2.AsyncClient, other: httpx2.AsyncClient) -> list[str]:
    """Preview and undo the newest change, while another agent writes ten times a second."""
    chosen, seconds, writes, refused = await _newest_change(http), [], Timings(), 0
    for dry_run in (True, False):
        started = time.perf_counter()
        undoing = asyncio.ensure_future(http.post("/api/undo", json=chosen | {"dryRun": dry_run}))
        while not undoing.done():
            write = other.put("/api/documents/other", json={"content": str(time.time())})
            refused += (await writes.take(write)).is_error
            await asyncio.wait([undoing], timeout=0.1)
        seconds.append(f"{time.perf_counter() - started:.1f}")
        if (reply := undoing.result().raise_for_status().json())["skipped"] or not reply["reverted"]:
            raise RuntimeError("The undo did not take the change back.")
    return [*seconds, f"{writes.percentile(100) / 1000:.1f}", str(refused)]


async def _list_at_size(http: httpx2.AsyncClient, arguments: Namespace) -> None:
    """Import log entries and undo that, which makes two items of each and fills the trash."""
    for first in range(0, arguments.items // 2, ENTRIES_IN_A_FILE):
        numbers = range(first, min(first + ENTRIES_IN_A_FILE, arguments.items // 2))
        rows = "".join(f"e{number},Task {number},Broke,2026-03-01\n" for number in numbers)
        (await _import(http, "chat.csv", f"id,name,problem,created-at\n{rows}".encode())).raise_for_status()
        (await http.post("/api/undo", json=await _newest_change(http))).raise_for_status()

    async def get(route: str) -> None:
        (await http.get(route)).raise_for_status()

    routes = ("/api/changes", "/api/trash")
    timings = {route: await time_calls(partial(get, route), calls=arguments.calls) for route in routes}
    print_timings(f"With {arguments.items:,} more items", timings)
