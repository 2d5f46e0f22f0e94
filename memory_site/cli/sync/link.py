"""The calls of a sync, to the local data folder or to MEMORY_SERVER_URL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from urllib.parse import quote

from base.batches import sized_batches
from base.limits import MIB
from memory_site.cli.caller import OperationRoute, call, run_here
from memory_site.cli.remote import Json, remote_server
from memory_site.cli.sync.pairing import Pairing
from operations.sync.vault.steps import Step

PLAN = OperationRoute("operations.sync.vault.planning:plan_sync", "POST /api/sync/plan")
APPLY = OperationRoute("operations.sync.vault.applying:apply_sync", "POST /api/sync/apply")
FETCH = OperationRoute("operations.sync.vault.fetching:fetch_notes", "POST /api/sync/notes")
STATE = OperationRoute("operations.sync.vault.fetching:sync_state", "GET /api/sync/state")

_STEPS_A_CALL = 500


@dataclass(frozen=True)
class Link:
    space: str
    pairing: Pairing

    def plan(self, files: Mapping[str, str]) -> Json:
        return self._call(PLAN, files=files)

    def apply(self, steps: Iterable[Step]) -> Iterator[Json]:
        """Send steps in batches as they come, and yield each reply."""
        for batch in sized_batches(steps, _size_of, most_items=_STEPS_A_CALL, most_size=MIB):
            given = [step.model_dump(mode="json", exclude_defaults=True) for step in batch]
            yield self._call(APPLY, steps=given)

    def require_write(self) -> None:
        self._call(APPLY, steps=[])

    def notes(self, steps: Sequence[Step]) -> Iterator[tuple[Step, Json]]:
        """Fetch the note of each step. One that has left its path since the plan is left out."""
        while steps:
            reply = call(FETCH, self.space, paths=[step.path for step in steps[:_STEPS_A_CALL]])
            notes = {note["id"]: note for note in reply["notes"]}
            yield from ((step, notes[step.id]) for step in steps[: reply["answered"]] if step.id in notes)
            steps = steps[reply["answered"] :]

    def state(self) -> int:
        return int(call(STATE, self.space)["state"])

    def upload(self, step: Step, data: bytes) -> Json:
        """Store an attachment, unless another than the one that it replaces is there by now."""
        given = {"expectedDigest": step.stored}
        if server := remote_server(self.space):
            return server.upload(f"PUT /api/files{quote(step.path)}", given, BytesIO(data))
        reply: Json = run_here(
            "operations.attachments.writing:save", self.space, path=step.path, content=data, **given
        ).as_json()
        return reply

    def download(self, step: Step) -> bytes:
        if server := remote_server(self.space):
            server.download(f"/api/files{quote(step.path)}", {}, output := BytesIO())
            return output.getvalue()
        return b"".join(run_here("operations.attachments.reading:read", self.space, path=step.path).chunks())

    def _call(self, where: OperationRoute, **arguments: object) -> Json:
        return call(where, self.space, replica=self.pairing.replica, folder=self.pairing.folder, **arguments)


def _size_of(step: Step) -> int:
    return len(step.content)
