"""How many tokens a briefing and a search cost by default, and how often they hold the answer.

    python -m benchmarks.tokens FOLDER
    python -m benchmarks.tokens QUESTIONS.tsv --stored PATH...

A folder is in BEIR layout, and a reply holds the answer if it names a relevant document. Otherwise the
stored paths are imported, and each line of the file has a question, a tab, and words that a good reply holds.
Recall is the share of the relevant documents, or of a line's tab-separated answers, that a reply holds.
A token is four characters of the briefing's text, or of the search's reply as JSON.
"""

import argparse
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from base.text import estimate_tokens
from benchmarks.retrieval import call, embed, scratch_store, store_collection


class Question(NamedTuple):
    text: str
    signs: Collection[str]  # A reply that holds any of these holds the answer.


def measure(questions: Sequence[Question]) -> dict[str, float]:
    """Each figure's mean over the questions."""
    from operations.briefing.context import context
    from operations.search import search

    embed()
    figures = []
    for text, signs in questions:
        briefing, found = call(context, {"query": text}).text, call(search, {"query": text})
        reply = found.model_dump_json()
        figures.append(
            {
                "briefing tokens": estimate_tokens(briefing),
                "briefing holds the answer": any(sign in briefing for sign in signs),
                "briefing's recall": fmean(sign in briefing for sign in signs),
                "search tokens": estimate_tokens(reply),
                "search holds the answer": any(sign in reply for sign in signs),
                "search's recall": fmean(sign in reply for sign in signs),
                "snippets' share": sum(len(result.snippet) for result in found.results) / len(reply),
            }
        )
    return {name: fmean(each[name] for each in figures) for name in figures[0]}


def _from_collection(folder: Path) -> Iterator[Question]:
    ids, queries = store_collection(folder)
    for query in queries:
        yield Question(query.text, [path for path, id in ids.items() if id in query.gains])


def _from_file(file: Path, stored: Sequence[Path]) -> Iterator[Question]:
    from operations.transfer.importing import import_files
    from operations.transfer.sources.disk import disk_source

    for path in stored:
        with disk_source(path) as source:
            call(import_files, {"source": source})
    for line in file.read_text(encoding="utf-8").splitlines():
        text, *signs = line.split("\t")
        yield Question(text, signs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path, metavar="FOLDER or QUESTIONS.tsv")
    parser.add_argument("--stored", nargs="+", type=Path, metavar="PATH", help="notes and work logs")
    parser.add_argument("--data-dir", help="keep the store here, so that a second run embeds nothing")
    arguments = parser.parse_args()
    with scratch_store(arguments.data_dir):
        path, stored = arguments.questions, arguments.stored
        questions = list(_from_file(path, stored) if stored else _from_collection(path))
        print(*(f"{name} {value:.4g}" for name, value in measure(questions).items()), sep="\n")


if __name__ == "__main__":
    main()
