"""The real `memory hook --capture` and `memory sync`, run over and over against a server that gets killed."""

import json
import subprocess
from itertools import count

from tests.support.server import wait_until

TURNS_IN_A_SESSION = 60
FILES = 12


class Command:
    """Runs one command after another. Each has its own folder, which is also its home."""

    def __init__(self, server, token, name, random):
        self.client, self.random = server.client(token), random
        self.folder = server.installation.folder / name
        self.folder.mkdir()
        self.calls = 0
        self._program, self._process = server.installation.program, None
        self._marks = (f"{name}x{number}" for number in count())
        self._environment = server.installation.environment | {
            "HOME": str(self.folder),
            **{f"XDG_{kind}_HOME": str(self.folder / kind) for kind in ("STATE", "CONFIG", "DATA", "CACHE")},
            "MEMORY_SERVER_URL": server.url,
            "MEMORY_TOKEN": token,
            "no_proxy": "127.0.0.1",
        }

    def kill(self):
        if self._process:
            self._process.kill()

    def _run(self, *words, stdin=""):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = [*self._program, *map(str, words)]
        self._process = subprocess.Popen(command, env=self._environment, cwd=self.folder, text=True, **pipes)
        output, _ = self._process.communicate(stdin)
        assert "Traceback" not in output, output
        return self._process.returncode, output


class Capturer(Command):
    """A hook never sends again what the server has acknowledged, so a lost turn would stay missing."""

    def __init__(self, *given):
        super().__init__(*given)
        self.sessions = [[]]
        self._checked = 0

    def write_until_cut_off(self, killed):
        while not killed.is_set():
            if len(self.sessions[-1]) >= TURNS_IN_A_SESSION:
                self.sessions.append([])
            session, turns = len(self.sessions) - 1, self.sessions[-1]
            new = [next(self._marks) for _ in range(2 * self.random.choice([1, 1, 15]))]
            roles = ("user", "assistant") * (len(new) // 2)
            with self._transcript(session).open("a") as transcript:
                transcript.writelines(_line(session, *turn) for turn in zip(roles, new, strict=True))
            turns += new
            self._capture(session)
            self.calls += not killed.is_set()

    def check(self, *, again=False):
        for session in range(0 if again else self._checked, len(self.sessions)):
            turns, stored = self.sessions[session], self._stored(session)
            assert stored == turns[: len(stored)], f"The session s{session} has a gap or a repeat."
            # A hook gives up on a slow server, and the next one goes on.
            wait_until(lambda one=session: self._catch_up(one), seconds=120)
        self._checked = len(self.sessions) - 1

    def _catch_up(self, session):
        if self._stored(session) == self.sessions[session]:
            return True
        self._capture(session)
        return False

    def _capture(self, session):
        event = {
            "hook_event_name": "Stop",
            "session_id": f"s{session}",
            "transcript_path": str(self._transcript(session)),
            "cwd": str(self.folder),
        }
        self._run("hook", "claude-code", "--capture", stdin=json.dumps(event))

    def _transcript(self, session):
        return self.folder / f"s{session}.jsonl"

    def _stored(self, session):
        response = self.client.get(f"/api/sessions/s{session}")
        turns = [] if response.status_code == 404 else response.raise_for_status().json()["turns"]
        return [turn["content"] for turn in turns]


class Syncer(Command):
    """Edits, moves and deletes files, and syncs. After each kill, it also fetches a note from Memory."""

    def __init__(self, *given):
        super().__init__(*given)
        self.vault = self.folder / "vault"
        self.vault.mkdir()
        self.acknowledged, self.attempted = {}, {}  # The texts of the files, by their names.

    def write_until_cut_off(self, killed):
        while not killed.is_set():
            for _ in range(3):
                self._change_a_file()
            status, output = self._sync()
            if status:
                assert killed.is_set(), output
                return
            self.acknowledged = dict(self.attempted)
            self.calls += 1

    def check(self, *, again=False):
        stored = self._stored()
        for name in {*stored, *self.acknowledged, *self.attempted}:
            expected = (self.acknowledged.get(name), self.attempted.get(name))
            assert stored.get(name) in expected, f"{name} is not as the last sync or the next one had it."
        self.attempted["remote.md"] = text = next(self._marks)
        self.client.put("/api/documents/vault/remote.md", json={"content": text}).raise_for_status()
        status, output = self._sync()
        assert status == 0, output
        assert self._stored() == self.attempted
        assert {file.name: file.read_text() for file in self.vault.glob("*.md")} == self.attempted
        self.acknowledged = dict(self.attempted)

    def _change_a_file(self):
        mark, files = next(self._marks), self.attempted
        own = sorted(files.keys() - {"remote.md"})
        name = f"{mark}.md" if len(own) < FILES else self.random.choice(own)
        action = self.random.choice(["append", "append", "move", "delete"]) if name in files else "append"
        if action == "append":
            lines = (f"Line {n} by {mark}.\n" for n in range(self.random.choice([1, 20, 500])))
            files[name] = files.get(name, "") + "".join(lines)
            (self.vault / name).write_text(files[name])
        elif action == "move":
            files[f"{mark}.md"] = files.pop(name)
            (self.vault / name).rename(self.vault / f"{mark}.md")
        else:
            del files[name]
            (self.vault / name).unlink()

    def _sync(self):
        return self._run("sync", self.vault, "--folder", "/vault")

    def _stored(self):
        listed = self.client.get("/api/documents", params={"folder": "/vault", "limit": 200})
        paths = [row["path"] for row in listed.json().get("documents", [])]
        return {
            path.removeprefix("/vault/").removesuffix(".md") + ".md": note.json()["content"]
            for path in paths
            for note in [self.client.get(f"/api/documents{path}").raise_for_status()]
        }


def _line(session, role, text):
    """Spell a turn as Claude Code does. The other helpers for that need Django, which benchmarks lack."""
    head = {"parentUuid": None, "sessionId": f"s{session}", "uuid": text, "type": role}
    return json.dumps(head | {"message": {"role": role, "content": text}}) + "\n"
