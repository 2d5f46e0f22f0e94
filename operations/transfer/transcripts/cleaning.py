"""Takes out of a transcript's text what must not be kept: injected context, private parts and secrets."""

import re
from typing import Any

from base.secrets import redact_secrets
from base.sessions import INJECTED_TAG, TOOL_CALL, TOOL_FAILURE, is_tool_line
from base.text import one_line
from operations.transfer.transcripts.messages import ToolCall, ToolFailure, as_object, as_text

TOOL_LINE_CHARACTERS = 200

# What clients put into a message in the person's name.
_CLIENTS_TAGS = (
    # Claude Code
    "system-reminder|command-name|command-message|command-args|command-contents|local-command-stdout|"
    "local-command-stderr|local-command-caveat|bash-input|bash-stdout|bash-stderr|task-notification|"
    "teammate-message|user-prompt-submit-hook|session-start-hook|ide_opened_file|ide_selection|ide_diagnostics|"
    # Codex
    "environment_context|user_instructions|user_shell_command|user_action|turn_aborted|subagent_notification|"
    "hook_prompt|skill|goal_context|codex_internal_context|recommended_plugins|permissions instructions|"
    # Gemini CLI
    "session_context|hook_context|state_snapshot|"
    # Cursor
    "system_reminder|user_info|attached_files|additional_data|open_and_recently_viewed_files"
)
_IN_A_PROMPT = re.compile(rf"<({INJECTED_TAG}|{_CLIENTS_TAGS})(?: [^<>]{{0,500}})?>")
_IN_A_REPLY = re.compile(rf"<({INJECTED_TAG}|system-reminder|oai-mem-citation)(?: [^<>]{{0,500}})?>")
_NOTICE = re.compile(r"^\[Request interrupted by user[^\]\n]{0,30}\]$|</?image(?: name=[^<>]{0,40})?>", re.M)
# `memory context --hook` prints a briefing without the tag. It opens with this line and ends its message.
_BRIEFING = re.compile(r"^Today is \w+ [\d-]{10} \(UTC\)\. What ends in … is cut short", re.MULTILINE)
_PRIVATE = re.compile(
    r"(?!(?<=`)<private>`)<(/?)private\s{0,9}>", re.IGNORECASE
)  # In backticks it is a word.

_TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]{0,40}[A-Za-z]|\0")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
# The arguments that say most about a call, best first.
_SUBJECTS = (
    *(
        "command",
        "cmd",
        "file_path",
        "absolute_path",
        "notebook_path",
        "target_file",
        "pattern",
        "glob_pattern",
    ),
    *("path", "dir_path", "target_directory", "url", "query", "skill", "description", "input"),
)


def clean_prose(text: str, *, is_prompt: bool) -> str:
    text = _without_injected(_storable(text), _IN_A_PROMPT if is_prompt else _IN_A_REPLY)
    if is_prompt:
        text = _BRIEFING.split(_NOTICE.sub("", text), maxsplit=1)[0]
    text = redact_secrets(_without_private(text)).strip()
    # A pasted line that starts like a tool's line is indented, so that it stays prose.
    return "\n".join(f" {line}" if is_tool_line(line) else line for line in text.split("\n"))


def clean_label(text: str, size: int) -> str:
    """Clean a text and then shorten it to one line. In the other order, half of a secret could survive."""
    return one_line(clean_prose(text, is_prompt=False), size)


def tool_line(tool: ToolCall | ToolFailure) -> str:
    if isinstance(tool, ToolFailure):
        output = tool.output.replace("<tool_use_error>", "").replace("</tool_use_error>", "")
        return TOOL_FAILURE + (clean_label(output, TOOL_LINE_CHARACTERS) or "failed")
    name = clean_label(tool.name, TOOL_LINE_CHARACTERS) or "tool"
    subject = clean_label(_subject(tool.arguments), TOOL_LINE_CHARACTERS)
    return f"{TOOL_CALL}{name}: {subject}" if subject else TOOL_CALL + name


def _subject(arguments: Any) -> str:
    """Pick the file or the command from a call's arguments. Of a patch, that is the names of its files."""
    named = as_object(arguments)
    subject = next((named[name] for name in _SUBJECTS if named.get(name)), arguments)
    match subject:
        case [_, "-lc" | "-c" | "-Command", script]:
            subject = script
        case list(words):
            subject = " ".join(map(as_text, words))
    return ", ".join(_PATCHED_FILE.findall(as_text(subject))) or as_text(subject)


def _storable(text: str) -> str:
    text = _TERMINAL_CODE.sub("", text).replace("\r\n", "\n")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _without_injected(text: str, opening: re.Pattern[str]) -> str:
    """Drop injected elements. An unclosed tag was only mentioned, unless it is Memory's, cut short."""
    kept, place = [], 0
    unclosed: set[str] = set()
    for found in opening.finditer(text):
        if found.start() < place:
            continue
        closing = f"</{found[1]}>"
        end = -1 if closing in unclosed else text.find(closing, found.end())
        if end < 0:
            unclosed.add(closing)
            if found[1] != INJECTED_TAG or not text.startswith("\n", found.end()):
                continue
        kept.append(text[place : found.start()])
        place = len(text) if end < 0 else end + len(closing)
    return "".join([*kept, text[place:]])


def _without_private(text: str) -> str:
    """Drop what is inside `<private>`, which may be nested. One that is not closed hides the rest."""
    kept, place, depth = [], 0, 0
    for tag in _PRIVATE.finditer(text):
        if not depth:
            kept.append(text[place : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        place = tag.end()
    return "".join(kept if depth else [*kept, text[place:]])
