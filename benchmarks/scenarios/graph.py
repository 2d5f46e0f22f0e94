"""Importing a graph, reading and changing it through the `graph` toolset, and opening its pages.

The workers' CPU time is read from /proc, so this runs on Linux.
"""

import json
import os
import random
from argparse import ArgumentParser, Namespace
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path

from benchmarks import notes
from benchmarks.harness import Running, install, serving, stock, time_command, workplace
from benchmarks.timing import WARM_UP_CALLS, print_table, time_calls


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--entities", type=int, default=5000)
    parser.add_argument("--notes", type=int, default=0, help="notes to add, each with a link to another")
    parser.add_argument("--no-embeddings", action="store_true")


async def measure(arguments: Namespace) -> None:
    size, chance = arguments.entities, random.Random(0)

    def name() -> str:
        return f"Service {chance.randrange(size)}"

    with workplace(arguments.keep, f"graph-{size}-{arguments.notes}") as folder:
        installation = install(folder, embeddings=not arguments.no_embeddings)
        if not (file := folder / "memory.jsonl").exists():
            file.write_text("\n".join(map(json.dumps, _lines(size))))
            print(f"Import of {size:,} entities: {time_command(installation, 'import', file)}")
        if arguments.notes:
            stock(installation, arguments.notes)
        with serving(installation) as running:
            running.wait_for_vectors()
            async with running.mcp("graph") as tools, running.mcp() as own, running.browser() as browser:

                async def open_page(address: str, **query: str) -> None:
                    (await browser.get(address, params=query)).raise_for_status()

                kinds = {
                    "open_nodes": lambda: tools.call("open_nodes", names=[name()]),
                    "search_nodes": lambda: tools.call("search_nodes", query=name()),
                    "search_nodes, all match": lambda: tools.call("search_nodes", query="service"),
                    "read_graph, any part": lambda: tools.call(
                        "read_graph", offset=chance.randrange(3 * size)
                    ),
                    "memory_graph, any part": lambda: own.call("memory_graph", offset=chance.randrange(size)),
                    "/graph": lambda: open_page("/s/default/graph"),
                    "/graph/node": lambda: open_page("/s/default/graph/node", name=name()),
                    "add_observations": lambda: tools.call(
                        "add_observations",
                        observations=[{"entityName": name(), "contents": [f"Load is {chance.random()}"]}],
                    ),
                }
                rows = [[kind, *await _costs(running, call, arguments.calls)] for kind, call in kinds.items()]
    print_table([f"{size:,} entities, {arguments.notes:,} notes, ms", "p50", "p95", "mean CPU"], rows)


async def _costs(running: Running, call: Callable[[], Awaitable[object]], calls: int) -> list[str]:
    for _ in range(WARM_UP_CALLS):  # So that the CPU time leaves out what a worker loads at its first call.
        await call()
    before = _cpu_seconds(running)
    timings = await time_calls(call, calls=calls)
    cpu = 1000 * (_cpu_seconds(running) - before) / (calls + WARM_UP_CALLS)
    return [f"{figure:.1f}" for figure in (timings.percentile(50), timings.percentile(95), cpu)]


def _cpu_seconds(running: Running) -> float:
    states = (Path(f"/proc/{worker}/stat").read_text() for worker in running.server.worker_ids())
    ticks = sum(int(field) for state in states for field in state.rpartition(")")[2].split()[11:13])
    return ticks / os.sysconf("SC_CLK_TCK")


def _lines(size: int) -> Iterator[dict[str, object]]:
    for number in range(size):
        facts = notes.note(number).paragraphs[1].split(". ")
        yield {"type": "entity", "name": f"Service {number}", "entityType": "service", "observations": facts}
    for number in range(1, size):
        for other, relation in ((number // 2, "depends_on"), (number - 1, "follows")):
            ends = {"from": f"Service {number}", "to": f"Service {other}"}
            yield {"type": "relation", **ends, "relationType": relation}
