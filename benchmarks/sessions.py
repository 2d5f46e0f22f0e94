"""How well past sessions are found and recalled, and how fast they are imported and the hook answers.

    python -m benchmarks.sessions FOLDER [--keep DIR] [--words-only]

The folder holds `sessions-*.jsonl` ({id, project, startedAt, turns: [{role, content}]}), `queries.jsonl`
({text, project, relevant, outdated, strangerProject}) and `idle-prompts.txt`. The sessions are written as
Claude Code's transcripts, imported with `memory import`, and asked about on a real server.
"""

import argparse
import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean
from typing import Any

import httpx2

from benchmarks.harness import install, serving, time_command, workplace
from benchmarks.hook import time_hook
from benchmarks.retrieval import DEPTH, Row, read_lines, score
from benchmarks.timing import print_timings


def write_transcripts(source: Path, target: Path) -> int:
    sessions = [session for file in sorted(source.glob("sessions-*.jsonl")) for session in read_lines(file)]
    for session in sessions:
        (folder := target / session["project"]).mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(line) + "\n" for line in _transcript(session))
        (folder / f"{session['id']}.jsonl").write_text("".join(lines))
    return len(sessions)


def _transcript(session: Row) -> Iterator[Row]:
    for number, turn in enumerate(session["turns"]):
        yield {
            "type": turn["role"],
            "sessionId": session["id"],
            "uuid": f"{session['id']}-{number}",
            "cwd": f"/gone/{session['project']}",
            "timestamp": (
                datetime.fromisoformat(session["startedAt"]) + timedelta(seconds=number)
            ).isoformat(),
            "message": {"role": turn["role"], "content": [{"type": "text", "text": turn["content"]}]},
        }


def measure(client: httpx2.Client, queries: list[Row], idle: list[str]) -> dict[str, float]:
    def search(query: Row) -> list[Row]:
        asked = {"q": query["text"], "project": query["project"], "limit": DEPTH}
        return list(client.get("/api/search", params=asked).raise_for_status().json()["results"])

    def recall(prompt: str, project: str) -> set[str]:
        reply = client.post("/api/recall", json={"prompt": prompt, "project": project}).raise_for_status()
        return set(reply.json()["sources"])

    found = [(query, search(query)) for query in queries]
    ranks = [
        score([one["path"] for one in results], dict.fromkeys(_paths(query["relevant"]), 1))
        for query, results in found
    ]
    projects = {query["project"] for query in queries}
    return {
        "recall@5": fmean(one["recall@5"] for one in ranks),
        "MRR": fmean(one["MRR"] for one in ranks),
        "update shown": fmean(_shows_update(query, results) for query, results in found if query["outdated"]),
        "recall is right": fmean(
            bool(recall(q["text"], q["project"]) & _paths(q["relevant"])) for q in queries
        ),
        "speaks for strangers": fmean(bool(recall(q["text"], q["strangerProject"])) for q in queries),
        "speaks when idle": fmean(bool(recall(prompt, project)) for prompt in idle for project in projects),
    }


def _shows_update(query: Row, results: list[Row]) -> bool:
    """Say whether a relevant session ranks above all outdated ones, or is in the first one's `newer`."""
    relevant, outdated = _paths(query["relevant"]), _paths(query["outdated"])
    first: dict[str, Any] = next((one for one in results if one["path"] in relevant | outdated), {})
    return any(one.get("path") in relevant for one in [first, *first.get("newer", [])])


def _paths(sessions: list[str]) -> set[str]:
    return {f"session:{session}" for session in sessions}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path, help="keep the store here, so that a second run embeds nothing")
    parser.add_argument("--words-only", action="store_true", help="switch embeddings off")
    arguments = parser.parse_args()
    queries = read_lines(arguments.folder / "queries.jsonl")
    idle = list(filter(None, (arguments.folder / "idle-prompts.txt").read_text().splitlines()))
    with workplace(arguments.keep, "sessions") as folder:
        installation = install(folder, embeddings=not arguments.words_only)
        count = write_transcripts(arguments.folder, folder / "transcripts")
        print(f"Import of {count:,} sessions: {time_command(installation, 'import', folder / 'transcripts')}")
        with serving(installation) as running:
            running.wait_for_vectors()
            url, headers = running.server.url, {"Authorization": f"Bearer {running.token}"}
            with httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
                print(
                    *(f"{name} {value:.3f}" for name, value in measure(client, queries, idle).items()),
                    sep="\n",
                )
            project = queries[0]["project"]
            prompts = [query["text"] for query in queries if query["project"] == project]
            print_timings("The hook", time_hook(url, running.token, prompts, project=project))


if __name__ == "__main__":
    main()
