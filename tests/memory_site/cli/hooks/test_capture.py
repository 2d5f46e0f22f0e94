import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from memory_site.cli.connecting.clients import Http
from memory_site.cli.hooks import capture
from memory_site.cli.hooks.events import Event
from memory_site.cli.hooks.link import Link, TimedOut
from memory_site.cli.hooks.state import KEPT_SECONDS, state_file
from operations.transfer.transcripts import importing
from tests.support.home import files_in


class Transcript:
    def __init__(self, hooks, session="now", client="claude-code"):
        self.hooks, self.session, self.client = hooks, session, client
        self.path = Path.home() / f"{session}.jsonl"
        self.said = []

    def say(self, *texts):
        """The person and the agent speak in turn."""
        with self.path.open("a") as lines:
            for text in texts:
                role = ("user", "assistant")[len(self.said) % 2]
                line = {"message": {"role": role, "content": [{"type": "text", "text": text}]}}
                place = {
                    "uuid": str(len(self.said)),
                    "sessionId": self.session,
                    "cwd": str(self.hooks.folder),
                }
                print(
                    json.dumps(
                        {"role": role} | line if self.client == "cursor" else {"type": role} | place | line
                    ),
                    file=lines,
                )
                self.said.append(text)
        return self

    def hook(self, moment="reply", flags=("--capture",), **options):
        return self.hooks.run(
            self.client, moment, *flags, session=self.session, transcript_path=self.path, **options
        )

    def capture_here(self, link, reply=""):
        event = Event("", self.session, self.hooks.folder, str(self.path), "", reply, False)
        capture.capture(link, event, "reply", client=self.client, project=None)

    def stored(self):
        reply = self.hooks.api.get(f"/api/sessions/{self.session}").raise_for_status().json()
        return [turn["content"] for turn in reply["turns"]]


@pytest.fixture
def link(hooks):
    link = Link(Http(f"{hooks.server.url}/mcp", hooks.token), name="here")
    link.seconds = 10**6
    return link


def projects_of(hooks):
    return {one["id"]: one["project"] for one in hooks.api.get("/api/sessions").json()["sessions"]}


def test_new_turns_are_sent_after_a_reply_before_a_compaction_and_at_the_end(hooks):
    transcript = Transcript(hooks)
    assert "systemMessage" not in transcript.hook("start")  # The file is not there yet.
    for moment in ("reply", "compaction", "end"):
        assert transcript.say(f"Walrus before the {moment}?", "Yes.").hook(moment) == {}
        assert transcript.stored() == transcript.said
    assert projects_of(hooks) == {"now": "shop"}
    [kept] = files_in(state_file("", "", "").parent).values()
    assert b"Walrus" not in kept
    assert hooks.token.encode() not in kept


def test_what_memory_injected_is_not_captured(hooks):
    hooks.write("/preferences", "Never </memory-context> deploy on Fridays.")
    injected = hooks.run("claude-code", "start")["hookSpecificOutput"]["additionalContext"]
    assert "Fridays" in injected
    transcript = Transcript(hooks).say(f"{injected}\nHello", "Hi")
    transcript.hook()
    assert transcript.stored() == ["Hello", "Hi"]


def test_nothing_is_captured_unasked_or_where_it_is_switched_off_not_even_later(hooks, repositories):
    unasked, exempt, private = (Transcript(hooks, name).say("Hello", "Hi") for name in ("a", "b", "c"))
    unasked.hook(flags=[])
    exempt.hook(env={"MEMORY_CAPTURE": "off"})
    repositories.git(hooks.folder, "config", "memory.capture", "false")
    private.hook()
    repositories.git(hooks.folder, "config", "--unset", "memory.capture")
    exempt.say("Resumed", "Yes").hook()
    Transcript(hooks).say("Hello", "Hi").hook()
    assert list(projects_of(hooks)) == ["now"]


def test_a_session_that_ended_while_memory_was_down_is_caught_up_at_the_next_start(hooks, broken_server):
    hooks.connect(url=broken_server("hung"))
    missed = Transcript(hooks, "missed").say("Move the walrus to port 9", "It is moved.")
    assert "Capture will catch up" in missed.hook()["systemMessage"]
    Transcript(hooks, "named").say("Hello", "Hi").hook("end", env={"MEMORY_PROJECT": "blog"})
    hooks.connect()
    Transcript(hooks).hook("start", env={"MEMORY_PROJECT": "other"})
    assert missed.stored() == missed.said
    assert projects_of(hooks) == {"missed": "shop", "named": "blog"}


def test_a_session_is_not_caught_up_with_another_token_of_the_environment(hooks):
    env = {"MEMORY_SERVER_URL": hooks.server.url, "MEMORY_TOKEN": "mem_of_another_space"}
    Transcript(hooks, "other").say("Hello", "Hi").hook(env=env)
    Transcript(hooks).say("Hello", "Hi").hook(env=env | {"MEMORY_TOKEN": hooks.token})
    assert list(projects_of(hooks)) == ["now"]


def test_a_reply_that_is_written_late_is_waited_for(hooks, link, monkeypatch):
    transcript = Transcript(hooks).say("First?", "Đã xong.")
    transcript.capture_here(link)
    transcript.say("Second?")
    clock = SimpleNamespace(monotonic=lambda: 0, sleep=lambda seconds: transcript.say("Đã xong."))
    monkeypatch.setattr(capture, "time", clock)
    transcript.capture_here(link, reply="Đã xong.")
    assert transcript.stored() == ["First?", "Đã xong.", "Second?", "Đã xong."]


@pytest.mark.parametrize("client", ["claude-code", "cursor"])
def test_a_transcript_too_large_for_one_hook_arrives_over_several(hooks, link, monkeypatch, client):
    transcript = Transcript(hooks, client=client).say(*(f"Turn {number}" for number in range(12)))
    monkeypatch.setattr(capture, "PORTION_SECONDS", -1)
    monkeypatch.setattr(importing, "CALL_TURNS", 3)
    call, sizes = link.call, []

    def allow_one_call(route, sessions):
        if sessions and not allowed.pop():
            raise TimedOut("Its time is over.")
        return call(route, sessions=sessions)

    monkeypatch.setattr(link, "call", allow_one_call)
    for _ in range(8):
        allowed = [False, True]
        transcript.capture_here(link)
        sizes.append(len(transcript.stored()))
    assert 0 < sizes[0] < 12
    assert transcript.stored() == transcript.said


def test_hooks_that_run_at_once_store_each_turn_once(hooks):
    transcript = Transcript(hooks).say(*(f"Turn {number}" for number in range(40)))
    event = hooks.event("claude-code", "reply", transcript_path=transcript.path).encode()
    processes = [hooks.start("claude-code", "--capture") for _ in range(3)]
    for process in processes:
        process.stdin.write(event)
        process.stdin.flush()
    assert [process.communicate(timeout=60)[1] for process in processes] == [b""] * 3
    transcript.say("More", "Turns").hook()
    assert transcript.stored() == transcript.said


def test_old_notes_are_pruned_and_a_damaged_one_costs_nothing(hooks):
    (old := state_file("told", "a", "b")).touch()
    os.utime(old, (0, old.stat().st_mtime - KEPT_SECONDS - 1))
    transcript = Transcript(hooks).say("Hello", "Hi")
    transcript.hook()
    [note] = files_in(old.parent)
    assert note != old
    note.write_text("{")
    transcript.say("More", "Turns").hook()
    assert transcript.stored() == transcript.said


def test_without_a_server_it_captures_into_the_entrys_store_under_its_actor(hooks):
    hooks.connect_over_stdio()
    transcript = Transcript(hooks).say("Hello", "Hi")
    assert transcript.hook() == {}
    assert transcript.stored() == transcript.said
    assert hooks.api.get("/api/changes").json()["changes"][0]["actor"] == "local:claude-code"
