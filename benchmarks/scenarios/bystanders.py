"""Each of the heaviest legal calls, while another client reads and searches, and a dozen more write."""

import asyncio
import json
import shutil
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice
from pathlib import Path

import httpx2

from benchmarks import notes
from benchmarks.harness import Running, Tools, against, install, serving, stock, time_command, workplace
from benchmarks.scenarios.transcripts import exchanges
from benchmarks.timing import Timings, print_head, print_row
from tests.support.installation import Installation

NOTES = 1000  # What the bystanders read.
READ_SECONDS = 0.04
SEARCH_SECONDS = 0.25
WRITERS = 12
WRITE_SECONDS = 3
USUAL_SECONDS = 5
SECRET = "Zq7xKestrel9Wv"

# Each is prepared when it is asked for, so that only the call itself is timed.
Calls = Iterator[tuple[str, Callable[[], Awaitable[object]]]]


@dataclass(frozen=True)
class Heavy:
    """The client that makes the heavy calls."""

    http: httpx2.AsyncClient
    here: Installation
    remote: Installation
    scale: float

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def call(self, method: str, address: str, body: object = None) -> Callable[[], Awaitable[object]]:
        content = body if isinstance(body, bytes | None) else json.dumps(body).encode()

        async def send() -> None:
            (await self.http.request(method, address, content=content)).raise_for_status()

        return send

    def command(self, *words: object, remote: bool = False) -> Callable[[], Awaitable[object]]:
        return partial(asyncio.to_thread, time_command, self.remote if remote else self.here, *words)

    def upload(self, folder: Path, *, into: str = "") -> Callable[[], Awaitable[object]]:
        archive = Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()
        return self.call("POST", f"/api/import?name=all.zip&folder={into}", archive)

    def undo(self, operation: str) -> Callable[[], Awaitable[object]]:
        async def send() -> None:
            changes = (await self.http.get("/api/changes", params={"actor": "heavy"})).json()["changes"]
            chosen = next(change["id"] for change in changes if change["operation"] == operation)
            await self.call("POST", "/api/undo", {"changeIds": [chosen]})()

        return send


def _graph(heavy: Heavy) -> Calls:
    names = [f"Service {number}" for number in range(heavy.size(100_000))]
    entities = [{"name": name, "entityType": "service", "observations": ["Is up"]} for name in names]
    yield f"Update {len(names):,} entities", heavy.call("POST", "/api/graph", {"entities": entities})
    yield "Undo that", heavy.undo("graph_update")


def _folder(heavy: Heavy) -> Calls:
    size = heavy.size(3000)
    for number in range(size):
        (file := heavy.here.folder / f"tree/old/part-{number}/index.md").parent.mkdir(parents=True)
        file.write_text(f"# Part {number}\n\nSee [[index]] and [the next](../part-{number + 1}/index.md).\n")
    (heavy.here.folder / "tree/top.md").write_text("See [[index]].\n")
    yield f"Import {size:,} notes named index.md", heavy.upload(heavy.here.folder / "tree", into="/memories")
    rename = {"command": "rename", "old_path": "/memories/old", "new_path": "/memories/new"}
    yield "Rename their folder", heavy.call("POST", "/api/memory-tool", rename)
    yield "Delete it", heavy.call("POST", "/api/memory-tool", {"command": "delete", "path": "/memories/new"})


def _note(heavy: Heavy) -> Calls:
    size, address = heavy.size(100_000), "/api/documents/huge"
    content = "".join(f"\n## Heading {number}\n\n".ljust(47, ".") for number in range(size))
    yield f"Write a note of {size:,} headings", heavy.call("PUT", address, {"content": content})
    yield "Append a line", heavy.call("PATCH", address, {"operation": "append", "content": "One more"})
    yield "Read its last section", heavy.call("GET", f"{address}?section=Heading+{size - 1}")
    yield "Delete it", heavy.call("DELETE", address)


def _project(heavy: Heavy) -> Calls:
    size = heavy.size(10_000)
    folder = notes.write_notes(heavy.here.folder / "project", range(NOTES, NOTES + size))
    yield f"Import {size:,} notes", heavy.upload(folder, into="/projects/old")
    yield "Merge their project", heavy.call("POST", "/api/projects/merge", {"old": "old", "new": "new"})
    yield "Undo that", heavy.undo("merge_projects")


def _sync(heavy: Heavy) -> Calls:
    size = heavy.size(10_000)
    vault = notes.write_notes(heavy.here.folder / "vault", range(100_000, 100_000 + size))
    yield f"Sync {size:,} notes", heavy.command("sync", vault, "--folder", "/vault", remote=True)


def _sessions(heavy: Heavy) -> Calls:
    (folder := heavy.here.folder / "sessions").mkdir()
    for number in range(size := heavy.size(1000)):
        (folder / f"{number}.jsonl").write_text("".join(islice(exchanges(str(number), 20_000), 5)))
    yield f"Import {size:,} sessions", heavy.upload(folder)


def _upkeep(heavy: Heavy) -> Calls:
    """Work on all that the groups before this one have stored."""
    heavy.here.run("write", "/secret", stdin=SECRET)
    yield "Review", heavy.call("GET", "/api/review")
    yield "Export", heavy.call("GET", "/api/export")
    yield "Redact", heavy.call("POST", "/api/redact", {"text": SECRET})
    yield "Purge, with its scrub", heavy.call("DELETE", "/api/documents/secret?permanent=true")
    yield "`memory backup`", heavy.command("backup", heavy.here.folder / "all.backup")
    yield "`memory reindex`", heavy.command("reindex")


GROUPS: dict[str, Callable[[Heavy], Calls]] = {
    "folder": _folder,
    "project": _project,
    "sync": _sync,
    "sessions": _sessions,
    "upkeep": _upkeep,
    "note": _note,
    "graph": _graph,
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--group", action="append", choices=GROUPS, help="default: all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of each heavy call")
    parser.add_argument("--workers", type=int, default=1, help="with 1, everyone shares an interpreter")
    parser.add_argument("--embeddings", action="store_true")


async def measure(arguments: Namespace) -> None:
    with workplace(None, "bystanders") as folder:
        here = install(folder, embeddings=arguments.embeddings)
        # With the usual rate limit, a read now and then stores the count of its token's requests.
        del here.environment["MEMORY_RATE_LIMIT"]
        stock(here, NOTES)
        with serving(here, workers=arguments.workers) as reader:
            reader.wait_for_vectors()
            writer = Running(reader.server, here.token("writer"))
            caller = Running(reader.server, here.token("heavy", "--allow-purge"))
            async with reader.mcp() as tools, writer.http() as writes, caller.http() as http:
                heavy = Heavy(http, here, against(caller), arguments.scale)
                await _beside(tools, writes, partial(asyncio.sleep, 1))
                columns = [
                    "s",
                    "read p95, ms",
                    "÷ usual",
                    "search p95 ÷ usual",
                    "longest write, s",
                    "refused",
                ]
                print_head(["Call", *columns])
                for group in arguments.group or GROUPS:
                    for name, call in GROUPS[group](heavy):
                        print_row([name, *await _compare(tools, writes, call)])
            print(f"\nLargest worker: {reader.largest_worker_megabytes()} MB")


@dataclass
class Seen:
    """What the bystanders saw during one call."""

    seconds: float = 0
    reads: Timings = field(default_factory=Timings)
    searches: Timings = field(default_factory=Timings)
    writes: Timings = field(default_factory=Timings)
    refused: int = 0


async def _compare(
    tools: Tools, http: httpx2.AsyncClient, call: Callable[[], Awaitable[object]]
) -> list[str]:
    usual = await _beside(tools, http, partial(asyncio.sleep, USUAL_SECONDS))
    seen = await _beside(tools, http, call)
    return [
        f"{seen.seconds:.1f}",
        f"{usual.reads.percentile(95):.1f} → {seen.reads.percentile(95):.1f}",
        f"{seen.reads.percentile(95) / usual.reads.percentile(95):.1f}",
        f"{seen.searches.percentile(95) / usual.searches.percentile(95):.1f}",
        f"{seen.writes.percentile(100) / 1000:.1f}",
        f"{seen.refused} of {len(seen.writes.milliseconds)}",
    ]


async def _beside(tools: Tools, http: httpx2.AsyncClient, call: Callable[[], Awaitable[object]]) -> Seen:
    seen, sample, started = Seen(), notes.sample(NOTES, seed="bystanders"), time.perf_counter()
    calling = asyncio.ensure_future(call())

    async def keep_asking(timings: Timings, ask: Callable[[], Awaitable[object]], pause: float) -> None:
        """Ask by the clock, without waiting for answers, so that a stall counts as often as it is long."""
        async with asyncio.TaskGroup() as asked:
            while not calling.done():
                asked.create_task(timings.take(ask()))
                await asyncio.wait([calling], timeout=pause)
        seen.seconds = seen.seconds or time.perf_counter() - started

    async def keep_writing(writer: int) -> None:
        await asyncio.wait([calling], timeout=writer * WRITE_SECONDS / WRITERS)
        for number in count():
            write = http.put(f"/api/documents/busy/{writer}", json={"content": f"{started} {number}"})
            answer = await seen.writes.take(write)
            seen.refused += answer.is_error
            if (await asyncio.wait([calling], timeout=WRITE_SECONDS))[0]:
                return

    await asyncio.gather(
        calling,
        keep_asking(seen.reads, lambda: tools.call("memory_read", path=next(sample).path), READ_SECONDS),
        keep_asking(
            seen.searches, lambda: tools.call("memory_search", query=next(sample).question), SEARCH_SECONDS
        ),
        *map(keep_writing, range(WRITERS)),
    )
    return seen
