"""Runs a sync in rounds: list the files, get a plan, check it, and take its steps."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from base.errors import Conflict
from memory_site.cli.sync.guards import require_at_rest, require_few_deletions
from memory_site.cli.sync.link import Link
from memory_site.cli.sync.listing import Listing, list_files
from memory_site.cli.sync.outcome import Change, Outcome, Side
from memory_site.cli.sync.possible_steps import PossibleSteps
from memory_site.cli.sync.stepping import Round
from memory_site.cli.sync.unfinished import finish_killed_round
from operations.sync.vault.steps import ON_DISK, Step

SETTLE_SECONDS = 0.5  # How long the files must stay as they are before a missing one counts as deleted.
MOST_ROUNDS = 20  # A file or a document may change without pause.

_SHOWN_AS = {"move": "moved", "rename": "moved", "delete": "deleted", "trash": "deleted", "yield": "conflict"}


@dataclass
class Sync:
    root: Path
    link: Link
    ignore: Sequence[str] = ()
    encoding: str = ""
    force: bool = False
    last: Listing | None = None

    def run(self, outcome: Outcome) -> None:
        """Sync until nothing is left to do. What was done is in `outcome`, even if this raises a refusal."""
        if not outcome.dry_run:
            finish_killed_round(self.root, self.link)
            if self.link.pairing.is_new:
                self.link.require_write()  # Or else files would be fetched that Memory can never record.
        tried: set[str] = set()
        for _ in range(MOST_ROUNDS):
            listing, steps = self._plan(outcome)
            if outcome.dry_run:
                outcome.add(*filter(None, map(_foreseen, self._without_equal_notes(listing, steps))))
                return
            self.link.pairing.settle_on(outcome.folder)
            # A step that is planned in the same way again was refused, and would be again.
            if not (steps := [step for step in steps if _signature(step) not in tried]):
                return
            if any(map(_follows_a_missing_file, steps)) and not self._has_settled(listing):
                continue
            Round(self.link, listing, outcome).take(steps)
            tried.update(map(_signature, steps))
        outcome.report.warn(str(self.root), "Files or documents kept changing. Sync again to catch up.")

    def _list(self) -> Listing:
        require_at_rest(self.root)
        self.last = list_files(self.root, self.ignore, self.encoding, self.last)
        return self.last

    def _has_settled(self, listing: Listing) -> bool:
        time.sleep(SETTLE_SECONDS)
        return self._list().files.keys() == listing.files.keys()

    def _plan(self, outcome: Outcome) -> tuple[Listing, list[Step]]:
        listing = self._list()
        plan = self.link.plan({name: listed.digest for name, listed in listing.files.items()})
        outcome.folder, outcome.listed = plan["folder"], listing.report
        for file, reason in plan["refused"].items():
            listing.report.refuse(file, reason)
        possible = PossibleSteps(listing, foreseeing=outcome.dry_run)
        steps = list(filter(possible.allows, map(Step.model_validate, plan["steps"])))
        try:
            if not self.force:
                require_few_deletions(self.root, steps, plan["known"], is_empty=not listing.files)
        except Conflict as refusal:
            if not outcome.dry_run:
                raise
            outcome.report.warn("A real run would stop", refusal.message)
        return listing, steps

    def _without_equal_notes(self, listing: Listing, steps: list[Step]) -> list[Step]:
        """Memory learns that a file holds its document's text only when it is sent, which a dry run omits."""
        sent = [step for step in steps if (step.action, step.kind) == ("send", "note") and step.id]
        equal = {one.file for one, note in self.link.notes(sent) if listing.holds(one.file, note["content"])}
        return [step for step in steps if step.file not in equal]


def _follows_a_missing_file(step: Step) -> bool:
    return step.action in ("delete", "move", "forget")


def _signature(step: Step) -> str:
    return step.model_dump_json(exclude={"to"} if step.action == "yield" else None)  # That name has the time.


def _foreseen(step: Step) -> Change | None:
    side: Side = "disk" if step.action in ON_DISK else "memory"
    if step.action in ("send", "fetch"):
        exists = step.digest if side == "disk" else step.id or step.record
        return Change(side, "updated" if exists else "created", step.file, step.path)
    action = _SHOWN_AS.get(step.action)
    return Change(side, action, step.to or step.file, step.path) if action else None
