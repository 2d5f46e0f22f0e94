"""Killing a server under parallel writes, and holding what it has afterwards against what it acknowledged."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from random import Random
from threading import Event
from typing import NamedTuple

import httpx2

from tests.support.crashing_commands import Capturer, Syncer
from tests.support.server import wait_until

NOTES_EACH = 8
SHARED_NOTE = "/api/documents/crashes/shared"


class Note(NamedTuple):
    versions: tuple[str, ...] = ()
    trashed: bool = False

    def then(self, content=None, *, trashed=False):
        return Note((*self.versions, content or self.versions[-1]), trashed)


@dataclass
class Ledger:
    """What one writer has stored. Marks are unique words that went to a place that all writers share."""

    notes: dict[str, Note] = field(default_factory=dict)
    appended: frozenset[str] = frozenset()
    logged: frozenset[str] = frozenset()
    entities: frozenset[str] = frozenset()

    def summary(self):
        notes = {path: (len(n.versions), n.versions[-1], n.trashed) for path, n in self.notes.items()}
        return notes, sorted(self.appended), sorted(self.logged), sorted(self.entities)


class Writer:
    """Makes one call after another. The one that a kill cuts off may be stored whole, or not at all."""

    def __init__(self, client, name, random):
        self.client, self.name, self.random = client, name, random
        self.acknowledged = self.attempted = Ledger()
        self.calls = 0
        self._marks = (f"{name}x{number}" for number in count())
        self._versions_read = set()

    def write_until_cut_off(self):
        with suppress(httpx2.TransportError):
            while True:
                method, url, body, changes = self._next_call()
                self.attempted = Ledger(**vars(self.acknowledged) | changes)
                response = self.client.request(method, url, json=body)
                assert response.is_success, response.text
                self.acknowledged = self.attempted
                self.calls += 1

    def check(self, *, again=False):
        """Return whether the call that was cut off had been committed."""
        stored = self._stored()
        committed = stored != self.acknowledged.summary()
        if committed:
            assert stored == self.attempted.summary(), f"What {self.name} was told is stored is not."
            self.acknowledged = self.attempted
        for path, note in self.acknowledged.notes.items():
            for version in enumerate(note.versions, 1):
                if again or version not in self._versions_read:
                    assert self._get(f"/api/documents{path}", version=version[0])["content"] == version[1]
                    self._versions_read.add(version)
        return committed

    def _next_call(self):
        ledger, mark = self.acknowledged, next(self._marks)
        match self.random.randrange(8):
            case 0:
                body = {"content": f"- {mark}", "mergeStrategy": "append"}
                return "PUT", SHARED_NOTE, body, {"appended": ledger.appended | {mark}}
            case 1:
                body = {"name": mark, "session": self.name}
                return "POST", "/api/log", body, {"logged": ledger.logged | {mark}}
            case 2:
                pair = {f"{mark}a", f"{mark}b"}
                body = {"entities": [{"name": name, "entityType": f"by-{self.name}"} for name in pair]}
                return "POST", "/api/graph", body, {"entities": ledger.entities | pair}
        notes = dict(ledger.notes)
        return *self._change_a_note(notes, mark), {"notes": notes}

    def _change_a_note(self, notes, mark):
        fresh = f"/crashes/{self.name}/{mark}"
        path = fresh if len(notes) < NOTES_EACH else self.random.choice(sorted(notes))
        note, url = notes.get(path, Note()), f"/api/documents{path}"
        action = self.random.choice(["write", "append", "move", "delete"]) if path in notes else "write"
        if note.trashed:
            notes[path] = note.then()
            return "POST", f"/api/restore{path}", {}
        if action == "write":
            # The long ones span many pages of the database, so that a kill can fall inside their commit.
            lines = [f"Line {n} of [[shared]] by {mark}." for n in range(self.random.choice([1, 20, 2000]))]
            notes[path] = note.then("\n".join(lines))
            return "PUT", url, {"content": notes[path].versions[-1]}
        if action == "append":
            notes[path] = note.then(f"{note.versions[-1]}\n\n{mark}")
            return "PATCH", url, {"operation": "append", "content": mark}
        if action == "move":
            notes[fresh] = notes.pop(path).then()
            return "PATCH", url, {"operation": "move", "to": fresh}
        notes[path] = note.then(trashed=True)
        return "DELETE", url, {}

    def _stored(self):
        notes = {}
        for trashed in (False, True):
            for row in self._all("/api/documents", folder=f"/crashes/{self.name}", trashed=trashed):
                version = self._get(f"/api/history{row['path']}", limit=1)["changes"][0]["version"]
                content = self._get(f"/api/documents{row['path']}", version=version)["content"]
                notes[row["path"]] = version, content, trashed
        appended = [word for word in self._get(SHARED_NOTE)["content"].split() if f"{self.name}x" in word]
        logged = [entry["name"] for entry in self._all("/api/log", "entries", session=self.name)]
        entities = [row["title"] for row in self._all("/api/documents", type=f"by-{self.name}")]
        return notes, sorted(appended), sorted(logged), sorted(entities)

    def _all(self, url, field="documents", **filters):
        rows = []
        while page := self._get(url, limit=200, offset=len(rows), **filters)[field]:
            rows += page
        return rows

    def _get(self, url, **parameters):
        return self.client.get(url, params=parameters).raise_for_status().json()


class Outcome(NamedTuple):
    acknowledged: int
    cut_off: int
    cut_off_yet_stored: int
    turns: int
    syncs: int


def kill_repeatedly(server, *, rounds, writers, longest_seconds, seed):
    """Each round ends with a restart, a check of what everyone has stored, and `memory doctor`."""
    random, token = Random(seed), server.token("crashes")
    server.client(token).put(SHARED_NOTE, json={"content": "- first"}).raise_for_status()
    team = [Writer(server.client(token), f"w{n}", Random(f"{seed} {n}")) for n in range(writers)]
    capturer = Capturer(server, token, "capturer", Random(f"{seed} capturer"))
    syncer = Syncer(server, token, "syncer", Random(f"{seed} syncer"))
    commands, committed = [capturer, syncer], 0
    for rounds_left in reversed(range(rounds)):
        # Every other time, the commands die with the server, as in a power cut.
        doomed = commands * (rounds_left % 2)
        _write_and_kill(server, team, commands, doomed, after_seconds=random.uniform(0, longest_seconds))
        server.start()
        committed += sum(writer.check(again=not rounds_left) for writer in team)
        for command in commands:
            command.check(again=not rounds_left)
        server.installation.run("doctor")
    turns = sum(map(len, capturer.sessions))
    return Outcome(sum(writer.calls for writer in team), rounds * writers, committed, turns, syncer.calls)


def _write_and_kill(server, team, commands, doomed, *, after_seconds):
    killed, calls_before = Event(), {one: one.calls for one in [*team, *commands]}

    def is_under_way():
        writes = sum(writer.calls - calls_before[writer] for writer in team)
        return writes >= 3 * len(team) and all(one.calls > calls_before[one] for one in commands)

    with ThreadPoolExecutor(len(team) + len(commands)) as pool:
        running = [pool.submit(writer.write_until_cut_off) for writer in team]
        running += [pool.submit(command.write_until_cut_off, killed) for command in commands]
        try:
            wait_until(lambda: is_under_way() or any(each.done() for each in running), seconds=120)
            time.sleep(after_seconds)
            stopped_early = any(each.done() for each in running)
        finally:
            killed.set()
            server.kill()
            for command in doomed:
                command.kill()
        for each in running:
            each.result()
    assert not stopped_early, f"A connection broke before the kill.\n{server.log_text[-2000:]}"
