"""Takes the steps of one plan. Each step on the disk is followed by one that tells Memory of it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from io import BytesIO

from base.errors import Conflict, NotFound
from memory_site.cli.remote import Json
from memory_site.cli.sync.disk import Overtaken, rename_file, trash_file, write_file
from memory_site.cli.sync.link import Link
from memory_site.cli.sync.listing import Listing
from memory_site.cli.sync.outcome import Change, Outcome
from memory_site.cli.sync.unfinished import noting
from operations.sync.vault.steps import ON_DISK, Step
from operations.transfer.sources.disk import is_absent
from operations.transfer.tracking.tracker import digest_of


@dataclass
class Round:
    link: Link
    listing: Listing
    outcome: Outcome

    def take(self, steps: list[Step]) -> None:
        """Memory's steps come first, so that no record is left under a name that is given to another file."""
        self._tell(self._attempt(step, self._prepare) for step in steps if step.action not in ON_DISK)
        if on_disk := [step for step in steps if step.action in ON_DISK]:
            self._tell(noting(self.link.pairing.unfinished, self._change_disk(on_disk)))
            self.link.pairing.unfinished.unlink()

    def _tell(self, steps: Iterable[Step | None]) -> None:
        for reply in self.link.apply(filter(None, steps)):
            self.outcome.add_reply(reply)

    def _attempt(self, step: Step, take: Callable[..., Step | None], *details: Json) -> Step | None:
        with self.outcome.report.attempt(step.file), suppress(Overtaken):
            return take(step, *details)
        return None

    def _prepare(self, step: Step) -> Step | None:
        if step.action != "send":
            return step
        file = self.listing.files[step.file].file
        if is_absent(self.listing.root / step.file) or digest_of(data := file.read()) != step.digest:
            raise Overtaken
        if step.kind == "note":
            content = replace(file, opener=lambda: BytesIO(data)).decoded(report=self.outcome.report).text
            return step.but(content=content, modified=file.modified)
        try:
            saved = self.link.upload(step, data)
        except Conflict:
            raise Overtaken from None
        self.outcome.add(Change("memory", saved["action"], step.file, saved["path"]))
        return step.but(action="agree", id=saved["id"], version=saved["version"], path=saved["path"])

    def _change_disk(self, steps: list[Step]) -> Iterator[Step | None]:
        notes = [step for step in steps if (step.action, step.kind) == ("fetch", "note")]
        takers = {"fetch": self._download, "rename": self._rename, "yield": self._yield, "trash": self._trash}
        for step in steps:
            if (step.action, step.kind) != ("fetch", "note"):
                yield self._attempt(step, takers[step.action])
        for step, note in self.link.notes(notes):
            yield self._attempt(step, self._write_note, note)

    def _write_note(self, step: Step, note: Json) -> Step:
        step = step.but(version=note["version"])
        if self.listing.holds(step.file, note["content"]):  # A file in another encoding then keeps it.
            return step.but(action="agree")
        return self._write(step, note["content"].encode(), datetime.fromisoformat(note["updatedAt"]))

    def _download(self, step: Step) -> Step:
        try:
            data = self.link.download(step)
        except NotFound:
            raise Overtaken from None
        if digest_of(data) != step.stored:
            raise Overtaken
        return self._write(step, data)

    def _write(self, step: Step, data: bytes, modified: datetime | None = None) -> Step:
        replaces = step.digest or self.listing.blank.get(step.file, "")
        write_file(self.listing.root / step.file, data, replaces=replaces, modified=modified)
        self._note("updated" if replaces else "created", step.file, step)
        return step.but(action="agree", digest=digest_of(data))

    def _rename(self, step: Step) -> Step:
        rename_file(self.listing.root, step.file, step.to)
        if step.path:  # Without one, it only makes way.
            self._note("moved", step.to, step)
        return step.but(action="track", file=step.to)

    def _yield(self, step: Step) -> None:
        rename_file(self.listing.root, step.file, step.to)
        self._note("conflict", step.to, step)
        self.outcome.report.warn(
            step.file, f"Memory has other content at {step.path}, so this file is now named {step.to}."
        )

    def _trash(self, step: Step) -> Step:
        trash_file(self.listing.root, step.file, step.digest)
        self._note("deleted", step.file, step)
        return step.but(action="forget")

    def _note(self, action: str, file: str, step: Step) -> None:
        self.outcome.add(Change("disk", action, file, step.path))
