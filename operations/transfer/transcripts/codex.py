"""Reads Codex's rollouts. A message is both a `response_item` and an `event_msg`, and the first is taken."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from operations.transfer.transcripts.messages import (
    ASSISTANT,
    USER,
    Json,
    Message,
    Session,
    ToolCall,
    ToolFailure,
    Usage,
    as_object,
    as_text,
    text_in,
    texts_in,
    token_sum,
)
from operations.transfer.transcripts.reading import Reading

CLIENT = "codex"

# What Codex wraps in a tag is removed in `cleaning.py`.
_INSTRUCTIONS = ("# AGENTS.md instructions", "Warning: apply_patch was requested via")
_EDITOR_CONTEXT = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_REQUEST = "## My request for Codex:"
_FAILED = re.compile(r"^(?:Exit code:|Process exited with code) -?[1-9]", re.MULTILINE)
_PATCH_FAILED = "apply_patch verification failed"


def read_codex(reading: Reading) -> Iterator[Message]:
    # A fork repeats its parent's `session_meta` further down, so only the first one counts.
    head = (line for _, line in islice(reading.lines(0), 5) if line.get("type") == "session_meta")
    meta = as_object(next(head, {}).get("payload"))
    if "subagent" in as_object(meta.get("source")):
        reading.has_side_conversation = True
        return
    git = as_object(meta.get("git"))
    session = Session(
        as_text(meta.get("id")) or reading.default_id,
        CLIENT,
        branch=as_text(git.get("branch")),
        folder=as_text(meta.get("cwd")),
        remote=as_text(git.get("repository_url")),
    )
    model, context_offset = "", 0  # A later reading starts at the line that names the model.
    for offset, line in reading.lines(reading.start):
        payload = as_object(line.get("payload"))
        reply = Message(session, ASSISTANT, at=line.get("timestamp"), model=model)
        match line.get("type"), payload.get("type"), payload.get("role"):
            case "turn_context", _, _:
                model, context_offset = as_text(payload.get("model")), offset
            case "event_msg", "thread_name_updated", _:
                session.title = as_text(payload.get("thread_name"))
            case "event_msg", "token_count", _:
                yield reply._replace(usage=_usage(as_object(payload.get("info"))))
            case "response_item", "message", "user":
                text = "\n\n".join(map(_typed, texts_in(payload.get("content"))))
                yield Message(session, USER, text, at=reply.at, offset=context_offset or offset)
            case "response_item", "message", "assistant":
                context_offset = 0
                yield reply._replace(text=text_in(payload.get("content")))
            case "response_item", str(kind), None:
                context_offset = 0
                yield reply._replace(tools=_tools(kind, payload))


def _typed(text: str) -> str:
    if text.lstrip().startswith(_EDITOR_CONTEXT):
        return text.partition(_REQUEST)[2]
    return "" if text.lstrip().startswith(_INSTRUCTIONS) else text


def _usage(info: Json) -> Usage:
    """The running total tells answers apart, since the same report may be written twice."""
    total, last = as_object(info.get("total_token_usage")), as_object(info.get("last_token_usage"))
    answer = str(token_sum(total, "input_tokens", "output_tokens"))
    return Usage(answer, token_sum(last, "input_tokens"), token_sum(last, "output_tokens"))


def _tools(kind: str, item: Json) -> list[ToolCall | ToolFailure]:
    if kind.endswith("_call"):
        name = as_text(item.get("name") or as_object(item.get("function")).get("name"))
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        return [ToolCall(name or kind.removesuffix("_call"), _decoded(arguments))]
    if not kind.endswith("_call_output"):
        return []
    match _decoded(output := text_in(item.get("output"))):
        case {"output": str(printed), "metadata": {"exit_code": code}}:
            return [ToolFailure(printed or f"Exit code: {code}")] if code else []
    head, _, printed = output.partition("Output:\n")
    if failed := _FAILED.search(head[:300]):
        return [ToolFailure(printed.strip() or head[failed.start() :])]
    return [ToolFailure(output)] if output.startswith(_PATCH_FAILED) else []


def _decoded(value: Any) -> Any:
    """Parse JSON that was written into a string. Anything else is given back."""
    try:
        return json.loads(value) if as_text(value).startswith("{") else value
    except (ValueError, RecursionError):
        return value
