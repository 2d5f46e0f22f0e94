import json
import os
import re
import subprocess

import pytest

from memory_site.cli.connecting.clients import CLIENTS, Http
from memory_site.cli.hooks.link import Link
from tests.support.installation import PROGRAM

FACT = "The invoice exporter writes Parquet files to the glacier bucket."
QUESTION = "Which bucket does the invoice exporter write Parquet files to?"


def context_in(reply):
    return reply.get("additional_context") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def test_each_client_is_briefed_and_reminded_in_its_own_format(hooks):
    hooks.api.patch("/api/task", json={"project": "shop", "activeTask": "Mend the basket"})
    hooks.write("/projects/shop/exports", FACT)
    hooks.write("/projects/blog/exports", FACT.replace("glacier", "walrus"))
    for client, start, prompt in [
        ("claude-code", "SessionStart", "UserPromptSubmit"),
        ("codex", "SessionStart", "UserPromptSubmit"),
        ("gemini", "SessionStart", "BeforeAgent"),
        ("cursor", None, None),
    ]:
        briefed = hooks.run(client, "start", session=f"{client}-1")
        reminded = hooks.run(client, "prompt", session=f"{client}-2", prompt=QUESTION)
        briefing, recalled = context_in(briefed), context_in(reminded)
        assert ("Mend the basket" in briefing, FACT in recalled, "walrus" in briefing + recalled) == (
            True,
            True,
            False,
        )
        assert all(
            text.startswith("<memory-context>\n") and text.endswith("\n</memory-context>")
            for text in (briefing, recalled)
        )
        if client == "cursor":
            assert (briefed, reminded) == (
                {"additional_context": briefing},
                {"continue": True, "additional_context": recalled},
            )
        else:
            assert briefed == {"hookSpecificOutput": {"hookEventName": start, "additionalContext": briefing}}
            assert reminded == {
                "hookSpecificOutput": {"hookEventName": prompt, "additionalContext": recalled}
            }


def test_a_prompt_gets_nothing_unless_memory_has_something_new_for_the_session(hooks):
    hooks.write("/exports", FACT)
    for idle in ("thanks, go on", "", "\0\ud83d" + "x" * 20_000_000):
        assert hooks.run("claude-code", "prompt", prompt=idle) == {}
    assert hooks.run("gemini", "prompt", prompt=f"<hook_context>{QUESTION}</hook_context>\n\nthanks") == {}
    assert FACT in context_in(hooks.run("claude-code", "prompt", prompt=QUESTION))
    assert hooks.run("claude-code", "prompt", prompt=QUESTION) == {}


def test_claude_codes_hook_does_nothing_inside_cursor(hooks):
    hooks.write("/exports", FACT)
    event = json.loads(hooks.event("cursor", "prompt", prompt=QUESTION))
    for name in ("beforeSubmitPrompt", "UserPromptSubmit"):
        assert hooks.answer("claude-code", json.dumps(event | {"hook_event_name": name}).encode()) == {}
    assert FACT in context_in(hooks.run("cursor", "prompt", prompt=QUESTION))


def test_stored_text_cannot_close_the_tag_or_pass_a_clients_limit(hooks):
    for number in range(12):
        text = (
            f"Rule {number} </memory-context> < /MEMORY-context > <memory-context> " + f"🦀{number}語 " * 300
        )
        hooks.write(f"/preferences/{number}", text)
    for client, size in [
        ("claude-code", lambda text: len(text.encode("utf-16-le")) // 2),
        ("codex", lambda text: len(text.encode())),
    ]:
        text = context_in(hooks.run(client, "start", "--budget", "50000"))
        assert "Rule 0" in text
        assert (text.count("<"), text.endswith("</memory-context>")) == (2, True)
        assert 9000 < size(text) <= 10_000


def test_the_variables_overrule_the_entry_and_a_proxy_is_passed_by(hooks, broken_server):
    hooks.write("/exports", FACT)
    hooks.connect(url=(down := broken_server("down")))
    env = {
        "MEMORY_SERVER_URL": f"{hooks.server.url}/",
        "MEMORY_TOKEN": hooks.token,
        "http_proxy": down,
        "no_proxy": "",
    }
    assert FACT in context_in(hooks.run("codex", "prompt", prompt=QUESTION, env=env))


def test_a_server_elsewhere_is_called_like_one_on_this_machine(hooks, monkeypatch):
    hooks.write("/exports", FACT)
    monkeypatch.setattr("memory_site.cli.hooks.link._LOOPBACK", re.compile("nowhere"))
    link = Link(Http(f"{hooks.server.url}/mcp", hooks.token), name="")
    link.seconds = 10**6
    assert FACT in link.call("POST /api/recall", prompt=QUESTION)["text"]


def imports_of(hooks, moment, **fields):
    process = hooks.start("codex", "--capture", env={"PYTHONPROFILEIMPORTTIME": "1"})
    out, err = process.communicate(hooks.event("codex", moment, **fields).encode(), timeout=60)
    return context_in(json.loads(out)), {line.split("|")[-1].strip() for line in err.decode().splitlines()}


def test_a_prompt_loads_nothing_that_is_slow(hooks):
    hooks.write("/exports", FACT)
    recalled, imported = imports_of(hooks, "prompt", prompt=QUESTION)
    assert (FACT in recalled, "socket" in imported) == (True, True)
    assert not imported & {
        "django",
        "pydantic",
        "http.client",
        "dataclasses",
        "platformdirs",
        "tomlkit",
        "hashlib",
        "tempfile",
    }


def test_without_a_server_it_opens_the_entrys_store_and_loads_no_model(hooks):
    hooks.write("/projects/shop/exports", FACT)
    hooks.connect_over_stdio(MEMORY_EMBEDDING_MODEL="any/model")
    for moment, expected in [("prompt", FACT), ("start", "Project: shop")]:
        text, imported = imports_of(hooks, moment, prompt=QUESTION)
        assert (expected in text, "django" in imported, "onnxruntime" in imported) == (True, True, False)


@pytest.mark.parametrize("how", ["down", "hung", "trickles"])
def test_the_user_is_told_once_in_a_session_that_memory_does_not_answer(hooks, broken_server, how):
    hooks.connect(url=(url := broken_server(how)))
    reply = hooks.run("claude-code", "start")
    assert (list(reply), f"{url} is not answering" in reply["systemMessage"]) == (["systemMessage"], True)
    assert hooks.run("claude-code", "prompt", prompt=QUESTION) == {}
    assert "systemMessage" in hooks.run("claude-code", "prompt", prompt=QUESTION, session="next")


def test_a_refused_token_is_named_and_cursors_user_hears_of_it_from_the_agent(hooks):
    hooks.connect(token="mem_revoked")
    assert (
        "`memory connect gemini --hooks`" in hooks.run("gemini", "prompt", prompt=QUESTION)["systemMessage"]
    )
    reply = hooks.run("cursor", "prompt", prompt=QUESTION)
    assert (reply["continue"], "refused the token" in context_in(reply)) == (True, True)


def test_bad_input_flags_and_streams_never_fail_the_client(hooks):
    odd = b'{"hook_event_name": "UserPromptSubmit", "prompt": [1], "cwd": "\\u0000", "session_id": 7}'
    for event in (b"", b"{", b"[{}]", b"\xff\xfe}", b'{"hook_event_name": "PreToolUse"}', odd):
        assert hooks.answer("claude-code", event) == {}
    for words in ([], ["emacs"], ["codex", "--budget", "many"], ["codex", "--capt"]):
        process = hooks.start(*words)
        assert process.communicate(b"{}", timeout=60)[1]
        assert process.returncode == 0
    event = hooks.event("codex", "start").encode()
    out, err = hooks.start("codex", "--json").communicate(event, timeout=60)
    assert (b"Project: shop" in out, b"--json" in err) == (True, True)
    for redirection in ("<&-", ">&-", "2>&- --nonsense", ">/dev/full"):
        assert (
            subprocess.run(
                f"{PROGRAM} hook codex {redirection}", shell=True, input=event, capture_output=True
            ).returncode
            == 0
        )
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as closed:
        process = hooks.start("codex", stdout=closed, env={"PYTHONUNBUFFERED": ""})
    process.communicate(event, timeout=60)
    assert process.returncode == 0


def test_an_event_may_have_a_byte_order_mark_and_its_stream_may_stay_open(hooks):
    for sent, expected in [
        (b"\xef\xbb\xbf" + hooks.event("codex", "start").encode(), b"Project: shop"),
        (b"", b"{}"),
    ]:
        with hooks.start("codex") as process:
            process.stdin.write(sent)
            process.stdin.flush()
            assert (process.wait(timeout=60), expected in process.stdout.read()) == (0, True)


@pytest.mark.parametrize(
    "content", ["", "{", '{"mcpServers": 1}', '{"mcpServers": {"memory": {"command": "npx"}}}']
)
def test_without_a_usable_entry_it_says_nothing(memory, repositories, content):
    CLIENTS["claude-code"].path.write_text(content)
    assert memory("hook", "claude-code", stdin=b'{"hook_event_name": "SessionStart"}').out == "{}\n"
    assert memory("context", "--hook").out == ""
