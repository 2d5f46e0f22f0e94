"""Notes what a round has done on the disk until Memory has heard of it, for the run after a kill.

Nothing is lost without these notes. But a file that Memory does not know it has written would, after its
next edit, be merged with an older text or none, which makes needless conflicts.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from memory_site.cli.sync.disk import remove_drafts
from memory_site.cli.sync.link import Link
from operations.sync.vault.steps import Step


def noting(file: Path, steps: Iterable[Step | None]) -> Iterator[Step]:
    """Pass on the steps that tell Memory of a change on the disk. Remove `file` once it has them all."""
    with file.open("wb", buffering=0) as notes:
        for step in filter(None, steps):
            notes.write(step.model_dump_json().encode() + b"\n")
            yield step


def finish_killed_round(root: Path, link: Link) -> None:
    if (file := link.pairing.unfinished).exists():
        remove_drafts(root)
        lines = [] if link.pairing.is_new else file.read_bytes().split(b"\n")[:-1]  # The last may be cut off.
        list(link.apply(map(Step.model_validate_json, lines)))
        file.unlink()
