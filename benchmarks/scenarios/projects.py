"""Searching with and without a project, in a store of many projects."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from itertools import count, cycle

from benchmarks import notes
from benchmarks.harness import Tools, install, serving, time_command, workplace
from benchmarks.timing import WARM_UP_CALLS, Timings, print_timings

GENERAL_EVERY = 10  # One note in so many is general.


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--projects", type=int, default=50)
    parser.add_argument("--no-embeddings", dest="embeddings", action="store_false")


async def measure(arguments: Namespace) -> None:
    names = [f"project-{number}" for number in range(arguments.projects)]
    with workplace(arguments.keep, f"projects-{len(names)}-{arguments.notes}") as folder:
        installation = install(folder, embeddings=arguments.embeddings)
        if not (source := folder / "notes").exists():
            owners = cycle(names)
            for number in range(arguments.notes):
                place = f"projects/{next(owners)}" if number % GENERAL_EVERY else "general"
                notes.write_notes(source / place, range(number, number + 1))
            print("Import:", time_command(installation, "import", source))
        with serving(installation) as running:
            running.wait_for_vectors()
            async with running.mcp() as tools:
                timings = await _time_searches(tools, names, arguments.notes, arguments.calls)
    print_timings(f"Search of {arguments.notes:,} notes in {len(names)} projects", timings)


async def _time_searches(tools: Tools, names: list[str], stored: int, calls: int) -> dict[str, Timings]:
    choices: dict[str, Callable[[], str]] = {
        "no project": lambda: "",
        "one project": lambda: names[0],
        "another project each time": cycle(names).__next__,
    }
    fresh = map(notes.note, count(time.time_ns()))
    timings = {}
    for after_a_write in (False, True):
        for name, choose in choices.items():
            picks, taken = notes.sample(stored, seed="projects"), Timings()
            for _ in range(WARM_UP_CALLS + calls):
                if after_a_write:
                    await tools.call(
                        "memory_write", path=f"/projects/{names[0]}/new", content=next(fresh).content
                    )
                await taken.take(tools.call("memory_search", query=next(picks).question, project=choose()))
            del taken.milliseconds[:WARM_UP_CALLS]
            timings[name + ", right after a write" * after_a_write] = taken
    return timings
