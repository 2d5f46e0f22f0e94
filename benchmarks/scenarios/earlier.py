"""This checkout and an earlier one, taking turns on the same notes through the same client."""

import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path

from benchmarks import notes
from benchmarks.harness import install, serving, stock, workplace
from benchmarks.scenarios.peers import NOTES, memory_calls, take_turns
from benchmarks.timing import print_table
from tests.support.installation import REPOSITORY


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("checkout", type=Path, help="the earlier one, whose dependencies must be installed")


async def measure(arguments: Namespace) -> None:
    servers = {}
    async with AsyncExitStack() as stack:
        for name, checkout in {"earlier": arguments.checkout.absolute(), "this": REPOSITORY}.items():
            folder = stack.enter_context(workplace(arguments.keep, name))
            installation = install(folder, program=[sys.executable, str(checkout / "manage.py")])
            stock(installation, NOTES)
            running = stack.enter_context(serving(installation))
            running.wait_for_vectors()
            servers[name] = memory_calls(await stack.enter_async_context(running.mcp()), "written")
        rows = []
        for operation in servers["this"]:
            fresh = map(notes.note, count(time.time_ns()))
            picks = fresh if operation == "write" else notes.sample(NOTES, seed=operation)
            earlier, this = (await take_turns(servers, operation, picks, arguments.calls)).values()
            rows.append([operation, f"{earlier:.2f}", f"{this:.2f}", f"{this / earlier:.2f}"])
    print_table(["p50, ms", *servers, "this ÷ earlier"], rows)
