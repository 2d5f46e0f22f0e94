"""Reading, searching, listing and writing notes through the official MCP client, and the main pages."""

import shutil
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count, islice

import httpx2

from benchmarks import notes
from benchmarks.harness import Running, Tools, install, serving, stock, time_command, workplace
from benchmarks.timing import Timings, print_timings, time_calls

IDENTIFIERS = 30


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--notes", type=int, default=1000)
    parser.add_argument("--no-embeddings", dest="embeddings", action="store_false")
    parser.add_argument("--no-export", dest="export", action="store_false")


async def measure(arguments: Namespace) -> None:
    stored, calls = arguments.notes, arguments.calls
    with workplace(arguments.keep, f"documents-{stored}") as folder:
        installation = install(folder, embeddings=arguments.embeddings)
        stock(installation, stored)
        with serving(installation) as running:
            running.wait_for_vectors()
            async with running.mcp() as tools:
                timings = await _time_reads(tools, stored, calls) | await _time_writes(tools, stored, calls)
                print_timings(f"{stored:,} notes over MCP", timings)
                print(
                    f"Identifiers that rank first: {await _identifiers_first(tools, stored)} of {IDENTIFIERS}"
                )
            running.wait_for_vectors()
            print_timings(f"{stored:,} notes over HTTP", await _time_pages(running, stored, calls))
            print(f"Largest worker: {running.largest_worker_megabytes()} MB")
        if arguments.export:
            print("Export:", time_command(installation, "export", folder / "export"))
            shutil.rmtree(folder / "export")


async def _time_reads(tools: Tools, stored: int, calls: int) -> dict[str, Timings]:
    picks = notes.sample(stored, seed="reads")
    search = partial(tools.call, "memory_search")
    kinds: dict[str, Callable[[], Awaitable[object]]] = {
        "read": lambda: tools.call("memory_read", path=next(picks).path),
        "search: question": lambda: search(query=next(picks).question),
        "search: question, keywords only": lambda: search(query=next(picks).question, mode="keyword"),
        "search: identifier": lambda: search(query=next(picks).identifier),
        "index": lambda: tools.call("memory_index"),
        "list": lambda: tools.call("memory_list", recursive=True),
        "list by tag, newest first": lambda: tools.call(
            "memory_list", recursive=True, tags=["team-1"], sort="updatedAt"
        ),
    }
    timings = {name: await time_calls(call, calls=calls) for name, call in kinds.items()}
    common = [
        await time_calls(partial(search, query=word), calls=calls // 5) for word in notes.common_words(5)
    ]
    return timings | {"search: worst common word": max(common, key=lambda taken: taken.percentile(50))}


async def _time_writes(tools: Tools, stored: int, calls: int) -> dict[str, Timings]:
    fresh = map(notes.note, count(time.time_ns()))
    picks = notes.sample(stored, seed="writes")
    written = []

    def write() -> Awaitable[object]:
        note = next(fresh)
        written.append(path := f"/written/{note.path.rpartition('/')[2]}")
        return tools.call("memory_write", path=path, content=note.content, tags=["team-8", "written"])

    timings = {"write": await time_calls(write, calls=calls), "search right after a write": Timings()}
    for _ in range(calls // 5):
        await write()
        await timings["search right after a write"].take(
            tools.call("memory_search", query=next(picks).question)
        )
    for path in written:
        await tools.call("memory_delete", path=path)
    return timings


async def _identifiers_first(tools: Tools, stored: int) -> int:
    first = 0
    for note in islice(notes.sample(stored, seed="identifiers"), IDENTIFIERS):
        results = (await tools.call("memory_search", query=note.identifier))["results"]
        first += bool(results) and results[0]["path"] == note.path
    return first


async def _time_pages(running: Running, stored: int, calls: int) -> dict[str, Timings]:
    picks = notes.sample(stored, seed="pages")
    addresses: dict[str, Callable[[], str]] = {
        "REST read": lambda: f"/api/documents{next(picks).path}",
        "REST tree": lambda: "/api/folders",
        "home page": lambda: "/s/default",
        "tree": lambda: "/s/default/tree",
        "document page": lambda: f"/s/default/documents{next(picks).path}",
        "search page": lambda: str(httpx2.URL("/s/default/search", params={"q": next(picks).question})),
    }
    async with running.browser() as browser:

        async def get(address: str) -> None:
            (await browser.get(address)).raise_for_status()

        return {
            name: await time_calls(lambda address=address: get(address()), calls=calls // 2)
            for name, address in addresses.items()
        }
