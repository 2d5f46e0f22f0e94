"""Memory and the installed peers, taking turns on the same notes through the same client."""

import asyncio
import math
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AsyncExitStack
from itertools import count, islice
from pathlib import Path

from benchmarks import notes
from benchmarks.harness import Tools, install, over_stdio, serving, stock, workplace
from benchmarks.peers import PEERS, Calls, Peer
from benchmarks.timing import WARM_UP_CALLS, Timings, print_table

NOTES = 1000
TURNS = 5
SETTLE_SECONDS = 2


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("installed", type=Path, help=f"a folder with any of: {', '.join(PEERS)}")
    parser.set_defaults(calls=60)


async def measure(arguments: Namespace) -> None:
    async with AsyncExitStack() as stack:
        installation = install(stack.enter_context(workplace(arguments.keep, f"documents-{NOTES}")))
        stock(installation, NOTES)
        running = stack.enter_context(serving(installation))
        running.wait_for_vectors()
        own = {"Memory": running.mcp(), "Memory, stdio": over_stdio(installation)}
        servers = {name: memory_calls(await stack.enter_async_context(own[name]), name) for name in own}
        homes = stack.enter_context(workplace(arguments.keep, "peers"))
        for name, start in PEERS.items():
            if (installed := (arguments.installed / name).absolute()).exists():
                servers[name] = await stack.enter_async_context(start(Peer(installed, homes / name, NOTES)))

        for name, calls in servers.items():
            await _check(name, calls)
        rows = []
        for operation in servers["Memory"]:
            fresh = map(notes.note, count(time.time_ns()))
            picks = fresh if operation == "write" else notes.sample(NOTES, seed=operation)
            medians = await take_turns(servers, operation, picks, arguments.calls)
            fastest_peer = min((medians[name] for name in medians if name not in own), default=math.nan)
            ratio = ", ".join(f"{fastest_peer / medians[name]:.1f}" for name in own)
            rows.append(
                [operation, *(f"{medians[s]:.1f}" if s in medians else "none" for s in servers), ratio]
            )
    print_table(["p50, ms", *servers, "fastest peer ÷ Memory (HTTP, stdio)"], rows)


def memory_calls(tools: Tools, name: str) -> Calls:
    return {
        "read": lambda note: tools.call("memory_read", path=note.path),
        "keyword": lambda note: tools.call("memory_search", query=note.phrase),  # The default mode here too.
        "hybrid": lambda note: tools.call("memory_search", query=note.question),
        "write": lambda note: tools.call("memory_write", path=f"/{name}{note.path}", content=note.content),
    }


async def _check(name: str, calls: Calls) -> None:
    """A server that was not loaded would be quick for the wrong reason."""
    last = notes.note(NOTES - 1)
    if last.identifier not in str(await calls["read"](last)):
        raise RuntimeError(f"{name} does not have the notes.")


async def take_turns(
    servers: dict[str, Calls], operation: str, picks: Iterator[notes.Note], calls: int
) -> dict[str, float]:
    timings: dict[str, Timings] = defaultdict(Timings)
    able = {name: offered[operation] for name, offered in servers.items() if operation in offered}
    for note in islice(picks, WARM_UP_CALLS):
        for call in able.values():
            await call(note)
    for _ in range(TURNS):
        turn = list(islice(picks, max(1, calls // TURNS)))
        for name, call in able.items():
            if operation == "write":
                # Lets the last server finish embedding in the background.
                await asyncio.sleep(SETTLE_SECONDS)
            for note in turn:
                await timings[name].take(call(note))
    return {name: taken.percentile(50) for name, taken in timings.items()}
