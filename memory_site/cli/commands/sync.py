"""`memory sync` keeps a folder of notes and a folder in Memory the same, in both directions."""

import time
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, field
from pathlib import Path

from base.errors import InvalidArgument, Refusal
from memory_site.cli.caller import show
from memory_site.cli.options import add_file_options, add_operation_options, disk_path
from memory_site.cli.sync.link import Link
from memory_site.cli.sync.outcome import Outcome
from memory_site.cli.sync.pairing import paired
from memory_site.cli.sync.running import Sync
from memory_site.cli.watching import keep_watching
from operations.transfer.sources.decoding import check_encoding

# A redaction leaves no trace in the ledger, and a network mount may send no events.
FULL_LOOK_SECONDS = 30


def add_sync_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dir", type=disk_path, help="the folder on this machine, such as an Obsidian vault")
    parser.add_argument("--folder", help="the folder in Memory (default: the one used before, or the top)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--watch", action="store_true", help="go on syncing until interrupted")
    mode.add_argument("--dry-run", action="store_true", help="list what would change, and change nothing")
    parser.add_argument(
        "--force", action="store_true", help="go on even if most of the notes would be deleted"
    )
    parser.add_argument(
        "--reset", action="store_true", help="forget earlier syncs of this folder, so that nothing is deleted"
    )
    add_file_options(parser)
    add_operation_options(parser)


def run_sync(arguments: Namespace) -> int:
    root: Path = arguments.dir.resolve()
    encoding = check_encoding(arguments.encoding)
    with paired(root, arguments.folder, reset=arguments.reset) as pairing:
        if pairing.is_new and not root.is_dir():
            _create(root, dry_run=arguments.dry_run)
        sync = Sync(root, Link(arguments.space, pairing), arguments.ignore, encoding, arguments.force)
        if arguments.watch:
            keep_watching(root, Watcher(sync, arguments.json).look)
            return 0
        outcome = Outcome(arguments.dry_run, prints=not arguments.json)
        try:
            sync.run(outcome)
        except Refusal:
            if outcome.changes:
                show(outcome.as_json(), "", as_json=arguments.json)
            raise
    show(outcome.as_json(), outcome.summary(), as_json=arguments.json)
    return 1 if outcome.refused else 0


def _create(root: Path, *, dry_run: bool) -> None:
    if dry_run and not root.exists():
        raise InvalidArgument(f"{root} is not there. A real run would create it, and fill it from Memory.")
    try:
        root.mkdir()
    except OSError as error:
        raise InvalidArgument(f"{root} is not a folder, and cannot be made one: {error.strerror}.") from None


@dataclass
class Watcher:
    sync: Sync
    as_json: bool
    state: int = 0
    due: float = 0
    said: list[str] = field(default_factory=list)  # The last run's warnings, which are not repeated.

    def look(self, has_changed: bool) -> None:
        state = self.sync.link.state()
        if not has_changed and state == self.state and time.monotonic() < self.due:
            return
        outcome = Outcome(prints=not self.as_json)
        try:
            self.sync.run(outcome)
        finally:
            warnings = [warning for warning in outcome.warnings if warning not in self.said]
            if outcome.changes or warnings:
                show(outcome.as_json() | {"warnings": warnings}, "", as_json=self.as_json)
            self.said = outcome.warnings
        self.sync.force = False  # It was meant for what is missing now, not for a later unmounting.
        self.state, self.due = state, time.monotonic() + FULL_LOOK_SECONDS
