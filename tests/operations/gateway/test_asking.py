from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import OperationalError, connection
from rest_framework.test import APIClient

from journal.models import Entry
from operations.gateway import chat_service as client_module
from tests.support.chat_service import KEY, MODEL, ChatService, completion, error
from tests.support.server import wait_until


def ask(agent, text="When do backups run?", /, **more):
    return agent.post("/api/ai/request", {"input": text, **more})


def test_the_service_gets_persona_memories_turns_hits_and_input_in_that_order(owner, outsider, chat_service):
    owner.write("/personas/ops", "You run backups.")
    for number in range(7):
        owner.write(f"/backups/{number}", f"Backups of shard {number} run nightly.")
    outsider.write("/backups/theirs", "Backups run in Zanzibar.")
    owner.call("remember", content="Wants short answers on backups", userId="u1")
    owner.call("remember", content="Runs backups in Zanzibar", userId="u2")
    owner.call("add_turn", id="s", role="tool", content="Disk: 90%", userId="u1")

    reply = ask(owner, agent="ops", context={"sessionId": "s", "userId": "u1"}).json()
    persona, memories, turn, hits, question = chat_service.requests[0]["messages"]
    assert persona == {"role": "system", "content": "You run backups."}
    assert "Wants short answers" in memories["content"]
    assert "Disk: 90%" in turn["content"]
    assert len(reply["sources"]) == 5
    assert all(path.startswith("/backups/") and f"({path})" in hits["content"] for path in reply["sources"])
    assert question == {"role": "user", "content": "When do backups run?"}
    assert "Zanzibar" not in str(chat_service.requests)
    assert reply["usage"] == {"promptTokens": 12, "completionTokens": 3, "totalTokens": 15}
    turns = owner.call("read_session", id="s", userId="u1")["turns"]
    assert [turn["content"] for turn in turns[1:]] == ["When do backups run?", reply["content"]]


def test_a_conversation_goes_on_under_the_session_that_the_reply_names(owner, chat_service):
    session = ask(owner, "First").json()["sessionId"]
    ask(owner, "Second", context={"sessionId": session})
    assert [one["content"] for one in chat_service.requests[1]["messages"]] == [
        "First",
        "You said: First",
        "Second",
    ]


def test_an_input_is_prose_of_any_length_and_not_a_query(owner, chat_service):
    owner.write("/backups", "Backups run nightly.")
    assert ask(owner, 'They said "no such words" -backups ' + "x " * 20_000).json()["sources"] == ["/backups"]


def test_an_answer_without_usage_or_cut_short_says_so(owner, chat_service):
    chat_service.answer = completion("Half an ans", "length")
    reply = ask(owner).json()
    assert reply["usage"]["totalTokens"] is None
    assert "cut short" in reply["warnings"][0]


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (error(500, "The server had an error"), 502, "The server had an error"),
        (error(429, "Rate limit reached", **{"Retry-After": 7}), 429, "Rate limit reached"),
        ((200, b"<html>Log in</html>", {}), 502, "no chat completion"),
        ((200, {"choices": []}, {}), 502, "no chat completion"),
        (completion(None), 502, "no text"),
        ((302, b"", {"Location": "/elsewhere"}), 502, "MEMORY_LLM_URL"),
    ],
)
def test_a_failed_call_says_why_and_records_no_half_exchange(owner, chat_service, answer, status, words):
    chat_service.answer = answer
    response = ask(owner)
    assert response.status_code == status
    assert words in response.json()["error"]["message"]
    assert response.get("Retry-After") == ("7" if status == 429 else None)
    assert not Entry.objects.exists()


def test_a_wrong_key_is_named_but_not_shown(owner, chat_service, configure):
    configure(llm_key="sk-wrong")
    message = ask(owner).json()["error"]["message"]
    assert "MEMORY_LLM_KEY" in message
    assert "sk-wrong" not in message


def test_a_service_that_hangs_or_has_stopped_is_an_upstream_error(owner, chat_service, monkeypatch):
    monkeypatch.setattr(client_module, "ANSWER_SECONDS", 0.05)
    chat_service.free.clear()
    assert "did not answer" in ask(owner).json()["error"]["message"]
    chat_service.close()
    assert ask(owner).json()["error"]["code"] == "UPSTREAM_ERROR"
    assert not Entry.objects.exists()


def test_without_a_service_it_names_the_setting(owner):
    response = ask(owner)
    assert (response.status_code, response.json()["error"]["code"]) == (503, "UNAVAILABLE")
    assert "MEMORY_LLM_URL" in response.json()["error"]["message"]


def test_an_unknown_agent_is_502_here(owner, chat_service):
    response = ask(owner, agent="../plans")
    assert (response.status_code, response.json()["error"]["code"]) == (502, "UNKNOWN_AGENT")
    assert chat_service.requests == []


def test_health_needs_no_token_and_each_check_is_real(db):
    health = APIClient().get("/api/ai/health").json()
    assert {health[name] for name in ("status", "personaLoader", "sessionMemory", "persistentMemory")} == {
        "ok"
    }
    assert health["timestamp"] > 10**12
    assert APIClient().post("/api/ai/health").status_code == 405

    def without_entries(execute, sql, *rest):
        if "journal_entry" in sql:
            raise OperationalError("disk I/O error")
        return execute(sql, *rest)

    with connection.execute_wrapper(without_entries):
        health = APIClient().get("/api/ai/health").json()
    assert (health["status"], health["personaLoader"], health["sessionMemory"]) == ("degraded", "ok", "error")


def test_on_a_server_slow_calls_hold_up_nothing_and_a_restart_loses_nothing(start_server):
    with closing(ChatService()) as service, ThreadPoolExecutor(6) as callers:
        settings = {"MEMORY_LLM_URL": service.url, "MEMORY_LLM_KEY": KEY, "MEMORY_LLM_MODEL": MODEL}
        server = start_server(MEMORY_API_KEY="key-of-this-test", **settings)
        api = server.client("key-of-this-test")
        service.free.clear()
        body = {"input": "Hello", "context": {"sessionId": "s"}}
        calls = [callers.submit(api.post, "/api/ai/request", json=body) for _ in range(6)]
        wait_until(lambda: len(service.requests) == 6)
        assert api.post("/api/memories", json={"content": "Likes tea"}).status_code == 201
        service.free.set()
        assert {call.result().status_code for call in calls} == {200}
    api.post("/api/memories", json={"content": "Stale", "expiresAt": "1h ago"}).json()

    server.restart()
    assert [turn["role"] for turn in api.get("/api/sessions/s").json()["turns"]] == ["user", "assistant"] * 6
    assert [memory["content"] for memory in api.get("/api/memories").json()["memories"]] == ["Likes tea"]
    counted = {one["operation"]: one["calls"] for one in api.get("/api/log/stats").json()["toolCalls"]}
    assert (counted["ask"], counted["remember"]) == (6, 2)
    assert api.post("/api/memories/prune").json()["pruned"] == 0
