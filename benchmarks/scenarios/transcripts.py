"""The time and peak memory of importing one very large transcript, and a thousand small ones."""

import json
import random
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import count, islice

from benchmarks.harness import install, time_command, workplace
from benchmarks.timing import print_table

WORDS = [f"{start}{end}" for start in ("cart", "tax", "user", "ship", "log") for end in range(400)]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--output", type=int, default=20_000, help="characters of each tool's output")


async def measure(arguments: Namespace) -> None:
    with workplace(None, "transcripts") as folder:
        with (large := folder / "large.jsonl").open("w") as file:
            lines = exchanges("large", arguments.output)
            while file.tell() < arguments.megabytes * 10**6:
                file.write(next(lines))
        (many := folder / "many").mkdir()
        for number in range(arguments.sessions):
            (many / f"{number}.jsonl").write_text(
                "".join(islice(exchanges(str(number), arguments.output), 5))
            )
        cases = {f"One of {arguments.megabytes} MB": large, f"{arguments.sessions:,} of 10 turns": many}
        rows = []
        for name, path in cases.items():
            installation = install(folder / f"for-{path.stem}", embeddings=False)
            rows.append([name, *(time_command(installation, "import", path) for _ in range(2))])
        print_table(["Transcripts", "import", "the same again"], rows)


def exchanges(session: str, output: int) -> Iterator[str]:
    """Yield Claude Code's lines for a prompt, a tool call with its output, and an answer."""
    chance, ids = random.Random(session), count()

    def line(role: str, content: object) -> str:
        message = {"role": role, "content": content}
        head = {"parentUuid": None, "sessionId": session, "cwd": "/gone/shop", "uuid": str(next(ids))}
        return json.dumps(head | {"type": role, "message": message}) + "\n"

    def prose(words: int) -> str:
        return " ".join(chance.choices(WORDS, k=words))

    while True:
        yield (
            line("user", prose(30))
            + line("assistant", [{"type": "tool_use", "name": "Bash", "input": {"command": prose(5)}}])
            + line("user", [{"type": "tool_result", "content": "x" * output}])
            + line("assistant", [{"type": "text", "text": prose(150)}])
        )
