import json

import pytest

from base.limits import MAX_REQUEST_BYTES
from base.sessions import MAX_TURN_CHARACTERS, prose_in
from tests.support.transcripts import claude, claude_chat, jsonl, tool_use

KEY = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("a <private>b</private> c", "a  c"),
        ("a <PRIVATE>b\nb</Private>c<private>d</private>", "a c"),
        ("a <private>b\n\nb", "a"),
        ("The `<private>` tag, and `<private>b</private>`", "The `<private>` tag, and ``"),
        ("a <private>b<private>c</private>d</private>e", "a e"),
        ("a <pri\0vate>b", "a"),
        ([{"type": "text", "text": "a <private>b"}, {"type": "text", "text": "b</private>c"}], "a c"),
        ("<system-reminder>Use <private> for secrets</system-reminder>a", "a"),
        ("<memory-context>\nRecalled\n</memory-context>\na", "a"),
        ("a\n<memory-context>\nRecalled and cut sho", "a"),
        (
            "What is `<system-reminder>` or <memory-context> for?",
            "What is `<system-reminder>` or <memory-context> for?",
        ),
        (
            "a\nToday is Monday 2026-03-02 (UTC). What ends in … is cut short: read its path.\n\n## Pinned",
            "a",
        ),
        ("<command-name>/model</command-name><local-command-stdout>Set</local-command-stdout>", None),
        ("[Request interrupted by user for tool use]", None),
        ("a\0b \ud83d\r\nc", "ab \ufffd\nc"),
    ],
)
def test_private_and_injected_text_is_left_out(read, typed, kept):
    assert read(claude_chat(typed)).said == ([kept] if kept else [])


def test_no_part_of_a_secret_survives_shortening_or_splitting(read):
    lines = [{"type": "custom-title", "sessionId": "s1", "customTitle": "t" * 85 + f" {KEY}"}]
    for length in range(150, 200, 7):
        text = f"{'x' * length}/{KEY} <private>a1B2</private>"
        lines.append(claude("assistant", [tool_use("Bash", command=text)], gitBranch=KEY))
        lines.append(claude("user", [{"type": "tool_result", "is_error": True, "content": text}]))
    lines.append(claude("user", "x" * (MAX_TURN_CHARACTERS - 20) + f"/{KEY}"))
    got = read(jsonl(*lines))
    assert got.sessions["s1"]["branch"] == "[redacted]"
    assert "ghp_" not in json.dumps(got.calls)
    assert "a1B2" not in json.dumps(got.calls)


def test_a_pasted_line_that_looks_like_a_tools_stays_prose(read):
    assert "✗ totals" in prose_in(read(claude_chat("It prints\n✗ totals")).said[0])


def test_a_long_message_goes_on_in_further_turns_and_loses_no_word(read):
    words = [f"word{number}" for number in range(MAX_TURN_CHARACTERS // 2)]
    unbroken = "y" * (MAX_TURN_CHARACTERS * 5 // 2)
    got = read(claude_chat(" ".join(words), unbroken))
    assert max(map(len, got.said)) <= MAX_TURN_CHARACTERS
    assert " ".join(got.said[:-3]).split() == words
    assert "".join(got.said[-3:]) == unbroken


@pytest.mark.parametrize(
    ("sessions", "turns", "text"), [(600, 1, "a"), (1, 2500, "a"), (1, 90, "🍵" * 19_000)]
)
def test_calls_stay_within_the_servers_limits(read, sessions, turns, text):
    got = read("".join(claude_chat(*[text] * turns, sessionId=str(number)) for number in range(sessions)))
    assert (len(got.turns), got.report.created) == (sessions * turns, sessions)
    for call in got.calls:
        assert len(json.dumps(call)) < MAX_REQUEST_BYTES
        assert len(call["sessions"]) <= 500
        assert max(len(part["turns"]) for part in call["sessions"]) <= 2000
