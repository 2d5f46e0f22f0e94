import json
import os
import sys

import pytest

from operations.transfer.transcripts import reading
from tests.support.files import make_zip
from tests.support.transcripts import (
    AT,
    chatgpt,
    claude,
    claude_chat,
    codex,
    codex_message,
    cursor,
    jsonl,
    tool_use,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GEMINI = {"sessionId": "g1", "projectHash": "00", "startTime": AT}
CODEX = jsonl(
    codex(
        "session_meta",
        id="c1",
        cwd="/gone/app",
        git={"branch": "fix", "repository_url": "git@h.test:me/shop"},
    ),
    codex_message("developer", "Be brief."),
    codex_message(
        "user", "# AGENTS.md instructions for /app\nRules", "<environment_context>x</environment_context>"
    ),
    codex("turn_context", model="gpt-5"),
    codex_message("user", "# Context from my IDE setup:\na.py\n## My request for Codex:\nFix it", second=1),
    codex("event_msg", type="user_message", message="Fix it"),
    codex("response_item", type="reasoning", summary=[{"text": "Hmm"}]),
    codex(
        "response_item", type="function_call", name="shell", arguments='{"command": ["bash", "-lc", "make"]}'
    ),
    codex(
        "response_item", type="function_call_output", output="Exit code: 2\nWall time: 1\nOutput:\nNo rule"
    ),
    codex(
        "response_item", type="custom_tool_call", name="apply_patch", input="*** Update File: Makefile\n+all:"
    ),
    codex("response_item", type="custom_tool_call_output", output="Exit code: 0\nOutput:\nExit code: 1"),
    codex(
        "response_item",
        type="function_call_output",
        output='{"output": "Gone", "metadata": {"exit_code": 1}}',
    ),
    codex_message("assistant", "Done."),
    *[
        codex(
            "event_msg",
            type="token_count",
            info={"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": 10}},
        )
        for total in (10, 10, 20)
    ],
    codex("session_meta", id="the-parent-of-a-fork"),
)
CODEX_REPLY = "▸ shell: make\n✗ No rule\n▸ apply_patch: Makefile\n✗ Gone\n\nDone."


def test_a_reply_of_claude_code_is_one_turn_whose_tokens_count_once(read):
    def reply(id, block, output):
        usage = {"input_tokens": 1, "cache_read_input_tokens": 100, "output_tokens": output}
        return claude("assistant", [block], message={"id": id, "model": "opus", "usage": usage})

    got = read(
        jsonl(
            claude("user", "Why does it fail?", gitBranch="main", uuid="u"),
            reply("m1", {"type": "thinking", "thinking": "Hidden"}, 1),
            reply("m1", {"type": "text", "text": "Looking."}, 1) | {"uuid": "a"},
            reply("m1", tool_use("Read", file_path="a.py"), 20),
            claude("user", [{"type": "tool_result", "content": "The file's text"}]),
            reply("m2", tool_use("Bash", command="pytest \\\n -x", description="Test"), 5),
            claude("user", [{"type": "tool_result", "is_error": True, "content": "\x1b[31m1 failed\x1b[0m"}]),
            reply("m3", {"type": "text", "text": "A typo."}, 2),
            {"type": "custom-title", "customTitle": "Mine"},
            {"type": "ai-title", "aiTitle": "The model's"},
        )
    )
    content = "Looking.\n\n▸ Read: a.py\n▸ Bash: pytest \\ -x\n✗ 1 failed\n\nA typo."
    turns = [
        {"id": "u", "role": "user", "content": "Why does it fail?", "at": AT},
        {"id": "a", "role": "assistant", "content": content, "at": AT}
        | {"model": "opus", "inputTokens": 303, "outputTokens": 27},
    ]
    session = {"id": "s1", "client": "claude-code", "title": "Mine", "branch": "main", "turns": turns}
    assert got.calls == [{"sessions": [session]}]


def test_only_what_the_person_typed_into_claude_code_is_theirs(read):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "Also the docs"}
    got = read(
        jsonl(
            first := claude("user", "Start"),
            claude("user", "Caveat", isMeta=True),
            claude("user", "Summary", isCompactSummary=True),
            claude("user", "Finished", origin={"kind": "task-notification"}),
            claude("user", "Search for it", isSidechain=True),
            claude("assistant", "API Error", message={"model": "<synthetic>"}),
            {"type": "attachment", "attachment": {"type": "hook_success", "content": "A briefing"}},
            {"type": "attachment", "attachment": queued},
            {"type": "of-next-year"},
            first,
        )
    )
    assert (got.said, got.report.skipped) == (["Start", "Also the docs"], {"a subagent's conversation": 1})


def test_lines_go_to_the_session_that_they_name_and_a_summary_to_its_own(read):
    summaries = [
        {"type": "summary", "summary": leaf.upper(), "leafUuid": leaf} for leaf in ("elsewhere", "here")
    ]
    got = read(jsonl(*summaries, claude("user", "One"), claude("user", "Two", sessionId="s2", uuid="here")))
    assert [(id, one.get("title"), len(one["turns"])) for id, one in got.sessions.items()] == [
        ("s1", None, 1),
        ("s2", "HERE", 1),
    ]


@pytest.mark.parametrize(
    "damage", [b'{"type": "us', b"{\xff}", b"[1]", b"[" * 5000, b"\0" * 20], ids=range(5)
)
def test_a_damaged_line_costs_only_itself(read, damage):
    got = read(b"\n".join([damage, claude_chat("One").encode(), damage, claude_chat("Two").encode(), damage]))
    assert (got.said, got.report.skipped) == (["One", "Two"], {"damaged lines": 3})


def test_a_line_past_the_limit_is_skipped_without_being_held(read, monkeypatch):
    monkeypatch.setattr(reading, "MAX_TRANSCRIPT_LINE_BYTES", 2**20)
    got = read(claude_chat("One", "x" * 3 * 2**20, "Two"))
    assert (got.said, got.report.skipped) == (["One", "Two"], {"damaged lines": 1})


@pytest.mark.parametrize("odd", [None, 7, True, "text", [], [None, 7, [{}]], {"type": []}, 1e308])
def test_a_value_of_an_unexpected_type_costs_at_most_its_message(read, odd):
    def spoiled(value):
        if isinstance(value, dict):
            yield from (value | {name: one} for name in value for one in (odd, *spoiled(value[name])))
        elif isinstance(value, list) and value:
            yield from ([one] for one in spoiled(value[0]))

    call = {"name": "ls", "args": {}, "result": [{"functionResponse": {"response": {"error": "No"}}}]}
    reply = claude(
        "assistant", [tool_use("Bash", command="ls")], message={"usage": {"input_tokens": 1}}, cwd="/a"
    )
    gemini = {"id": "2", "type": "gemini", "content": "Hi", "toolCalls": [call], "tokens": {"input": 1}}
    for good, lines in [
        (claude_chat("Kept"), [reply]),
        (jsonl(codex_message("user", "Kept")), map(json.loads, CODEX.splitlines())),
        (jsonl(GEMINI, {"id": "1", "type": "user", "content": "Kept"}), [gemini]),
        (jsonl(cursor("user", "Kept")), [cursor("assistant", "Hi")]),
    ]:
        assert read(good + jsonl(*(one for line in lines for one in spoiled(line)))).said[0] == "Kept"
    kept = chatgpt("kept", ("user", ["Kept"], {}))
    others = spoiled(chatgpt("odd", ("user", ["Odd"], {"create_time": 1, "metadata": {}})))
    assert (
        read(
            json.dumps([kept, *(one | {"id": f"odd{n}"} for n, one in enumerate(others))]),
            "conversations.json",
        ).said[0]
        == "Kept"
    )


def test_a_transcript_that_an_editor_saved_gives_the_same_or_names_the_cause(read):
    text = claude_chat("Größe?", "Groß")
    assert read("\ufeff\r\n" + text.replace("\n", "\r\n\r\n")).calls == read(text).calls
    for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        assert read(text.encode(encoding)).calls == read(text).calls
    assert "Save it as UTF-8" in read(text.encode().replace(b"Gr", b"Gr\xf6")).report.warnings[-1]
    assert "as JSON, from line 2." in read(f"\n// Mine\n{text}").report.warnings[0]


def test_a_chat_export_that_an_editor_saved_gives_the_same_or_names_the_cause(read):
    text = json.dumps([chatgpt("c", ("user", ["Größe?"], {}))], ensure_ascii=False)
    assert read(text.encode("utf-16"), "conversations.json").said == ["Größe?"]
    assert "Save it as UTF-8" in read(text.encode("cp1252"), "conversations.json").report.warnings[0]


@pytest.mark.parametrize("name", ["rollout.jsonl", "rollout.jsonl.zst"])
def test_codex_gives_each_message_once_without_its_instructions(read, name):
    got = read(zstd.compress(CODEX.encode()) if name.endswith("zst") else CODEX, name)
    assert got.said == ["Fix it", CODEX_REPLY]
    [session] = got.sessions.values()
    assert (session["id"], session["branch"], session["checkout"]["remote"]) == (
        "c1",
        "fix",
        "h.test/me/shop",
    )
    assert (session["turns"][1]["model"], session["turns"][1]["inputTokens"]) == ("gpt-5", 20)


def test_a_compressed_file_that_breaks_off_gives_what_came_before(read):
    later = jsonl(*(codex_message("user", os.urandom(500).hex()) for _ in range(900)))
    got = read(zstd.compress((CODEX + later).encode())[:-1000], "rollout.jsonl.zst")
    assert got.said[:2] == ["Fix it", CODEX_REPLY]
    assert "cut off" in got.report.warnings[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.jsonl",
            jsonl(codex("session_meta", source={"subagent": "review"}), codex_message("user", "Look")),
        ),
        ("a.jsonl", jsonl(GEMINI | {"kind": "subagent"}, {"id": "1", "type": "user", "content": "Look"})),
        ("subagents/a.jsonl", jsonl(cursor("user", "Look"))),
        ("subagents/a.jsonl", claude_chat("Look", isSidechain=True)),
    ],
)
def test_a_subagents_file_is_counted_and_left_out(read, name, content):
    got = read(content, name)
    assert (got.calls, got.report.skipped) == ([], {"a subagent's conversation": 1})


@pytest.mark.parametrize("indent", [None, 2])
def test_geminis_older_chat_is_one_object(read, indent):
    call = {
        "name": "read_file",
        "args": {"file_path": "a.py"},
        "status": "error",
        "resultDisplay": "Not found",
    }
    messages = [
        {"id": "1", "type": "user", "content": "See @a.py\n--- Content from referenced files ---\nIts text"},
        {"id": "2", "type": "info", "content": "Request cancelled."},
        {"id": "3", "type": "gemini", "content": "Reading.", "toolCalls": [call], "thoughts": [{"a": "b"}]},
    ]
    got = read(
        json.dumps(GEMINI | {"messages": messages, "summary": "A file"}, indent=indent, sort_keys=not indent),
        "chat.json",
    )
    assert got.said == ["See @a.py", "Reading.\n\n▸ read_file: a.py\n✗ Not found"]
    assert got.sessions["g1"]["title"] == "A file"


def test_geminis_log_is_replayed(read):
    got = read(
        jsonl(
            GEMINI,
            {
                "$set": {
                    "messages": [
                        {"id": "0", "type": "user", "content": "<session_context>x</session_context>"}
                    ]
                }
            },
            {
                "id": "1",
                "type": "user",
                "content": [{"text": "One"}, {"text": "<hook_context>x</hook_context>"}],
            },
            {"id": "2", "type": "gemini", "content": "Draft"},
            {"id": "3", "type": "user", "content": "Two"},
            {"id": "2", "type": "gemini", "content": [{"text": "Hmm", "thought": True}, {"text": "Final"}]},
            {"id": "4", "type": "user", "content": "Taken back"},
            {"id": "5", "type": "gemini", "content": "Taken back too"},
            {"$rewindTo": "4"},
            {"$set": {"messages": [{"id": "6", "type": "user", "content": "A shortened history"}]}},
        )
    )
    assert got.said == ["One", "Final", "Two"]


def test_cursor_is_named_and_dated_by_its_file(tmp_path, read):
    prompt = cursor("user", "<timestamp>Monday</timestamp>\n<user_query>\nGo on\n</user_query>")
    got = read(jsonl(prompt, cursor("assistant", "Yes"), prompt, {"type": "turn_ended"}), "abc.jsonl")
    assert (got.said, list(got.sessions)) == (["Go on", "Yes", "Go on"], ["abc"])
    assert all("at" in turn for turn in got.turns.values())


def test_chatgpts_export_gives_the_current_branch_as_it_was_shown(read):
    chat = chatgpt(
        "t1",
        ("system", ["Be kind"], {}),
        ("user", ["About me"], {"metadata": {"is_visually_hidden_from_conversation": True}}),
        ("user", [{"content_type": "image_asset_pointer"}, "Where is this?"], {}),
        ("assistant", ["search()"], {"recipient": "web"}),
        ("tool", ["Results"], {}),
        ("assistant", ['\ue200entity\ue202["city","Oslo",0]\ue201.\ue200cite\ue202turn0search1\ue201'], {}),
        title="A photo",
    )
    chat["mapping"]["edit"] = {
        "parent": "n1",
        "message": {"author": {"role": "user"}, "content": {"parts": ["No"]}},
    }
    chat["mapping"]["root"]["parent"] = "n5"  # A circle must not hang the import.
    export = make_zip({"conversations.json": json.dumps([chat, chatgpt("empty")]), "user.json": "{}"})
    got = read(export, "export.zip")
    assert (got.said, got.sessions["t1"]["title"]) == (["Where is this?", "Oslo."], "A photo")
    assert got.turns["t1", "n2"]["at"] == "2026-03-01T09:00:00.500000Z"
    assert got.report.skipped == {"holding no turn": 1}


def test_an_export_of_claude_ai_survives_lone_surrogates_and_a_lost_end(read):
    blocks = [
        {"type": "thinking", "thinking": "Hmm"},
        tool_use("web_search", query="tea"),
        {"text": "Green."},
    ]
    messages = [
        {"uuid": "1", "sender": "human", "text": "Tea \udc00 \\udc00 " + "🍵" * 15_000, "content": []},
        {"uuid": "2", "sender": "assistant", "text": "Short", "content": blocks},
    ]
    export = json.dumps([{"uuid": id, "name": "Tea", "chat_messages": messages} for id in "ab"])
    got = read("\ufeff" + export[:-50], "conversations.json")
    assert got.said == ["Tea \ufffd \\udc00 " + "🍵" * 15_000, "▸ web_search: tea\n\nGreen."]
    assert (got.sessions["a"]["client"], got.report.skipped) == ("claude.ai", {"damaged lines": 1})


@pytest.mark.parametrize(
    "other",
    [
        {
            "type": "entity",
            "name": "a",
            "observations": ['"parentUuid": null, "sessionId": "a", "messages": []'],
        },
        {"display": "A line of a prompt history", "sessionId": "a"},
        [{"mapping": {"a": "b"}}],
    ],
)
def test_other_json_is_not_taken_for_a_transcript(read, other):
    got = read(jsonl(other))
    assert (got.calls, got.report.skipped) == ([], {})
