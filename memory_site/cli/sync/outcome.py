"""Collects what a sync did, and words it for the terminal."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from memory_site.cli.remote import Json
from operations.transfer.report import ImportReport, printable

Side = Literal["memory", "disk"]

_SIDES: dict[Side, str] = {"memory": "In Memory", "disk": "On disk"}
_ACTIONS = ("created", "updated", "merged", "conflict", "moved", "deleted")


class Change(NamedTuple):
    side: Side  # Where something changed.
    action: str
    file: str
    path: str

    def __str__(self) -> str:
        return f"{self.side:<6} {self.action:<8} {printable(self.file if self.side == 'disk' else self.path)}"


@dataclass
class Outcome:
    dry_run: bool = False
    prints: bool = False  # Whether each change is printed as it is made.
    folder: str = ""
    changes: list[Change] = field(default_factory=list)
    listed: ImportReport = field(default_factory=ImportReport)  # What the last listing left out.
    report: ImportReport = field(default_factory=ImportReport)
    applied: list[Json] = field(default_factory=list)  # Memory's replies.

    def add(self, *changes: Change) -> None:
        self.changes += changes
        if self.prints and changes:
            print(*changes, sep="\n", flush=True)

    def add_reply(self, reply: Json) -> None:
        self.add(*(Change("memory", **change) for change in reply["changes"]))
        self.applied.append(reply)

    @property
    def refused(self) -> int:
        return self.listed.refused + self.report.refused + sum(int(one["refused"]) for one in self.applied)

    @property
    def warnings(self) -> list[str]:
        remote = [warning for reply in self.applied for warning in reply.get("warnings", [])]
        return list(dict.fromkeys([*self.listed.warnings, *self.report.warnings, *remote]))

    def as_json(self) -> Json:
        return {
            "folder": self.folder,
            "dryRun": self.dry_run,
            "changes": [change._asdict() for change in self.changes],
            "skipped": self.listed.skipped.total(),
            "skippedBecause": self.listed.skipped,
            "refused": self.refused,
            "warnings": self.warnings,
        }

    def summary(self) -> str:
        counts = Counter((change.side, change.action) for change in self.changes)
        parts = [f"Skipped {count:,}: {reason}" for reason, count in self.listed.skipped.items()]
        for side, where in _SIDES.items():
            if done := [f"{counts[side, name]:,} {name}" for name in _ACTIONS if counts[side, name]]:
                parts.append(f"{where}: {', '.join(done)}.")
        if self.refused:
            parts.append(f"Refused {self.refused:,}, as the warnings say.")
        if not self.changes:
            parts.append(f"Nothing has changed, here or in Memory's folder {self.folder}")
        elif self.dry_run:
            parts.append("This was a dry run, so nothing was changed.")
        return "".join(f"{part}\n" for part in parts)
