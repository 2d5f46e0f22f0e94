"""How long a redaction and a purge take in a large store, and how long another writer waits for them."""

import asyncio
from argparse import ArgumentParser, Namespace

from benchmarks.harness import Running, install, serving, stock, workplace
from benchmarks.timing import Timings, print_table

SECRET = "Zq7xKestrel9Wv"
CALLS = {
    "preview a redaction": ("POST", "/api/redact", {"text": SECRET, "dryRun": True}),
    "redact": ("POST", "/api/redact", {"text": SECRET}),
    "purge": ("DELETE", "/api/documents/secret?permanent=true", None),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--notes", type=int, default=10_000)


async def measure(arguments: Namespace) -> None:
    with workplace(arguments.keep, f"redaction-{arguments.notes}") as folder:
        installation = install(folder, embeddings=False)
        stock(installation, arguments.notes)
        installation.run("write", "/secret", stdin=SECRET)
        rows = []
        with serving(installation) as running:
            purger = Running(running.server, installation.token(f"p{running.server.port}", "--allow-purge"))
            async with running.http() as writer, purger.http() as http:
                for name, (method, address, body) in CALLS.items():
                    took, writes = Timings(), Timings()
                    call = asyncio.create_task(took.take(http.request(method, address, json=body)))
                    while not call.done():
                        note = {"content": str(len(writes.milliseconds))}
                        (await writes.take(writer.put("/api/documents/busy", json=note))).raise_for_status()
                    call.result().raise_for_status()
                    rows.append([name, f"{took.percentile(100):.0f}", f"{writes.percentile(100):.0f}"])
        print_table([f"{arguments.notes:,} notes, ms", "the call", "slowest write meanwhile"], rows)
