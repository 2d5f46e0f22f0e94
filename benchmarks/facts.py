"""Whether a search gives the current fact after it has changed, and keeps quiet about look-alikes.

    python -m benchmarks.facts FILE --background FOLDER [--words-only] [--verbose]

Each line of the file is {question, answer, changed, first, later}, where `first` and `later` are the
arguments of two writes. The background's notes are imported, and then
every `first` is written, and then every `later`.
"""

import argparse
import os
from pathlib import Path
from statistics import fmean

from benchmarks.retrieval import Row, call, embed, read_lines, scratch_store
from operations.transfer.sources.disk import disk_source


def measure(facts: list[Row], background: Path, *, verbose: bool = False) -> dict[str, float]:
    from operations.documents.writing import write
    from operations.search import search
    from operations.transfer.importing import import_files

    with disk_source(background, []) as source:
        call(import_files, {"source": source})
    for fact in facts:
        call(write, fact["first"])
    related = [{one.path for one in call(write, fact["later"]).related} for fact in facts]
    embed()
    figures: dict[str, list[bool]] = {
        "current": [],
        "false alarms": [],
        "related": [],
        "related, unchanged": [],
    }
    for fact, paths in zip(facts, related, strict=True):
        first = call(search, {"query": fact["question"]}).results[:1]
        snippets = [one.snippet for result in first for one in [result, *result.newer]]
        if fact["changed"]:
            figures["current"].append(is_right := any(fact["answer"] in snippet for snippet in snippets))
        else:
            is_right = len(snippets) == 1 and fact["answer"] in snippets[0]
            figures["false alarms"].append(not is_right)
        figures["related" if fact["changed"] else "related, unchanged"].append(fact["first"]["path"] in paths)
        if verbose and not is_right:
            print(fact["question"], fact["answer"], snippets)
    return {name: fmean(outcomes) for name, outcomes in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--background", type=Path, required=True, help="a folder of other notes")
    parser.add_argument("--words-only", action="store_true", help="switch embeddings off")
    parser.add_argument("--verbose", action="store_true", help="print the questions that go wrong")
    parser.add_argument("--data-dir", help="start from the store in this folder, and leave the result there")
    arguments = parser.parse_args()
    if arguments.words_only:
        os.environ["MEMORY_EMBEDDING_MODEL"] = "off"
    with scratch_store(arguments.data_dir):
        figures = measure(read_lines(arguments.file), arguments.background, verbose=arguments.verbose)
    print(*(f"{name} {value:.2f}" for name, value in figures.items()), sep="  ")


if __name__ == "__main__":
    main()
