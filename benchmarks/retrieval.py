"""How well search ranks, on a folder in BEIR layout, through Memory's own write and search operations.

    python -m benchmarks.retrieval FOLDER [--mode keyword] [--data-dir DIR]

The folder holds corpus.jsonl, queries.jsonl, and qrels.tsv or qrels/test.tsv. A query that has a `scope` is
asked among the documents that have the same one, or whose id starts with it and a hyphen.
"""

import argparse
import csv
import json
import math
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from memory_site.startup import open_store
from tests.support.engines import database_for

DEPTH = 50
Row = dict[str, Any]


class JudgedQuery(NamedTuple):
    text: str
    folder: str
    gains: Mapping[str, float]  # By the id of each relevant document.


def measure(folder: Path, *, mode: str = "auto") -> dict[str, float]:
    """Each figure's mean over the queries that have a relevant document."""
    from operations.search import search

    ids, queries = store_collection(folder)
    if mode != "keyword":
        embed()
    figures = []
    for query in queries:
        found = call(search, {"query": query.text, "folder": query.folder, "limit": DEPTH, "mode": mode})
        figures.append(score([str(ids.get(result.path)) for result in found.results], query.gains))
    return {name: fmean(each[name] for each in figures) for name in figures[0]} | {"queries": len(figures)}


def store_collection(folder: Path) -> tuple[dict[str, str], list[JudgedQuery]]:
    """Write a collection's documents. Return their ids by path, and the queries that have a relevant one."""
    from operations.documents.writing import write

    gains = _read_gains(folder)
    queries = [query for query in read_lines(folder / "queries.jsonl") if gains.get(str(query["_id"]))]
    scopes = sorted({query["scope"] for query in queries if query.get("scope")}, key=len, reverse=True)
    ids = {}
    for number, document in enumerate(read_lines(folder / "corpus.jsonl")):
        title, text = document.get("title", ""), document["text"]
        if content := text if text.strip() else title and f"# {title}":
            path = f"{_folder_for(folder, _scope_of(document, scopes))}/d{number:07}"
            written = call(write, {"path": path, "title": title[:1024], "content": content})
            ids[written.path] = str(document["_id"])
    return ids, [
        JudgedQuery(query["text"], _folder_for(folder, query.get("scope")), gains[str(query["_id"])])
        for query in queries
    ]


def embed() -> None:
    from search.embedding.worker import embed_pending

    if problem := embed_pending():
        sys.exit(f"No vectors: {problem}.")


def call(operation: Any, arguments: Mapping[str, Any]) -> Any:
    from operations.core.operation import run
    from spaces.access import local_access
    from spaces.tenancy import get_space

    return run(operation, local_access(get_space()), arguments)


@contextmanager
def scratch_store(data_dir: str | None) -> Iterator[None]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Never the database that the environment names, which may be someone's real one.
        os.environ.update({"MEMORY_DATA_DIR": data_dir or scratch, **database_for(Path(scratch))})
        open_store()
        yield


def score(ranking: Sequence[str], gains: Mapping[str, float]) -> dict[str, float]:
    def discounted(values: Sequence[float]) -> float:
        return sum(value / math.log2(place + 2) for place, value in enumerate(values[:10]))

    places = [place for place, document in enumerate(ranking, 1) if document in gains]
    ideal = discounted(sorted(gains.values(), reverse=True))
    return {
        "recall@5": sum(place <= 5 for place in places) / len(gains),
        "recall@10": sum(place <= 10 for place in places) / len(gains),
        "MRR": 1 / places[0] if places else 0,
        "nDCG@10": discounted([gains.get(document, 0) for document in ranking]) / ideal,
    }


def read_lines(file: Path) -> list[Row]:
    with file.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _read_gains(folder: Path) -> dict[str, dict[str, float]]:
    file = folder / "qrels.tsv" if (folder / "qrels.tsv").exists() else folder / "qrels" / "test.tsv"
    gains: dict[str, dict[str, float]] = defaultdict(dict)
    with file.open(encoding="utf-8-sig", newline="") as lines:
        for query, document, gain in filter(None, csv.reader(lines, delimiter="\t")):
            if gain != "score" and float(gain) > 0:
                gains[query][document] = float(gain)
    if not gains:
        raise ValueError(f"{file.name} marks nothing as relevant")
    return gains


def _scope_of(document: Row, scopes: Sequence[str]) -> str | None:
    by_id = (scope for scope in scopes if str(document["_id"]).startswith(f"{scope}-"))
    return document.get("scope") or next(by_id, None)


def _folder_for(collection: Path, scope: str | None) -> str:
    """Paths are searched too, so these hold no word that could help."""
    names = filter(None, [collection.resolve().name, scope])
    return "".join(f"/f{sha256(name.encode()).hexdigest()[:12]}" for name in names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--mode", choices=["auto", "keyword", "semantic"], default="auto")
    parser.add_argument("--data-dir", help="keep the store here, so that a second run embeds nothing")
    arguments = parser.parse_args()
    with scratch_store(arguments.data_dir):
        for folder in arguments.folders:
            try:
                figures = measure(folder, mode=arguments.mode)
            except (OSError, ValueError, LookupError) as error:
                sys.exit(f"{folder} is not in BEIR layout: {error}")
            print(
                folder.name,
                *(f"{name} {value:.3f}".removesuffix(".000") for name, value in figures.items()),
                sep="  ",
            )


if __name__ == "__main__":
    main()
