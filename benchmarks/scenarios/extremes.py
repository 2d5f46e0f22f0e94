"""The largest notes of awkward shapes, and a quarter of each: linear work takes about four times as long."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

import httpx2

from base.limits import MAX_DOCUMENT_BYTES
from benchmarks.harness import install, serving, workplace
from benchmarks.timing import print_table

PIECES = 100_000
PIECE_BYTES = (MAX_DOCUMENT_BYTES - 1000) // PIECES
SHAPES: dict[str, Callable[[int], str]] = {
    "one line": lambda n: f"word{n} and more words, on and on and on and on. ".ljust(PIECE_BYTES),
    "one word": lambda n: "a" * PIECE_BYTES,
    "headings": lambda n: f"\n## Heading {n}\n\n".ljust(PIECE_BYTES, "."),
    "links": lambda n: f"See [[page {n}]] now.".ljust(PIECE_BYTES - 1) + "\n",
    "nested quotes": lambda n: "> " * (PIECE_BYTES // 2),
    "nested lists": lambda n: f"{'  ' * (n % 24)}- a\n".ljust(PIECE_BYTES, "\n"),
    "open brackets": lambda n: "[[*`(" * (PIECE_BYTES // 5),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--shape", action="append", choices=SHAPES, help="default: all")


async def measure(arguments: Namespace) -> None:
    rows = []
    with workplace(None, "extremes") as folder, serving(install(folder, embeddings=False)) as running:
        async with running.browser() as http:
            for shape in arguments.shape or SHAPES:
                quarter, whole = [await _use(http, shape, pieces) for pieces in (PIECES // 4, PIECES)]
                rows.append([shape, *(f"{quarter[step]:.2f} → {whole[step]:.2f}" for step in whole)])
        print_table(["1.25 MiB → 5 MiB, s", *whole], rows)
        print(f"Largest worker: {running.largest_worker_megabytes()} MB")


async def _use(http: httpx2.AsyncClient, shape: str, pieces: int) -> dict[str, float]:
    path, content = (
        f"/{shape} {pieces}",
        "# Top\n\nText\n\n# Rest\n\n" + "".join(map(SHAPES[shape], range(pieces))),
    )
    edit = {"operation": "replace_section", "section": "Top", "content": "Other text"}
    steps = {
        "write": http.build_request("PUT", f"/api/documents{path}", json={"content": content}),
        "edit": http.build_request("PATCH", f"/api/documents{path}", json=edit),
        "search": http.build_request("GET", "/api/search?q=other+text"),
        "page": http.build_request("GET", f"/s/default/documents{path}"),
        "history page": http.build_request("GET", f"/s/default/history{path}"),
        "delete": http.build_request("DELETE", f"/api/documents{path}"),
    }
    seconds = {}
    for step, request in steps.items():
        started = time.perf_counter()
        (await http.send(request)).raise_for_status()
        seconds[step] = time.perf_counter() - started
    return seconds
