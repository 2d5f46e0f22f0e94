"""Defines the messages that every client's reader gives, and reads the JSON values that they are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from base.limits import MAX_LOG_TOKENS

USER, ASSISTANT = "user", "assistant"

Json = dict[str, Any]


@dataclass
class Session:
    """What a transcript says about a session. A reader fills it in as it goes. Unknown parts are blank."""

    id: str
    client: str
    title: str = ""
    branch: str = ""
    folder: str = ""
    remote: str = ""


class ToolCall(NamedTuple):
    name: str
    arguments: Any


class ToolFailure(NamedTuple):
    output: str


class Usage(NamedTuple):
    id: str  # Of the model's answer. Several lines may report on one answer.
    input_tokens: int
    output_tokens: int


class Message(NamedTuple):
    """One message as the client wrote it, with nothing hidden or redacted yet."""

    session: Session
    role: str
    text: str = ""
    tools: Sequence[ToolCall | ToolFailure] = ()
    id: str = ""
    at: Any = None  # ISO 8601 or a Unix time.
    model: str = ""
    usage: Usage | None = None
    offset: int = (
        0  # The byte from which a later reading would give this message again, with all that follows.
    )


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def token_sum(counts: Json, *names: str) -> int:
    numbers = (count for name in names if isinstance(count := counts.get(name), int | float))
    return sum(int(count) for count in numbers if 0 < count < MAX_LOG_TOKENS)


def texts_in(content: Any) -> list[str]:
    """List the texts of a message's content, which is text or blocks. Thinking and images are left out."""
    texts = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict):
            is_said = block.get("type", "text") in ("text", "input_text", "output_text")
            block = block.get("text") if is_said and not block.get("thought") else None
        if as_text(block):
            texts.append(block)
    return texts


def text_in(content: Any) -> str:
    return "\n\n".join(texts_in(content))


def tools_in(content: Any) -> list[ToolCall | ToolFailure]:
    """List the calls and failures among blocks in Anthropic's format, which Cursor uses too."""
    tools: list[ToolCall | ToolFailure] = []
    for block in as_objects(content):
        if block.get("type") in ("tool_use", "server_tool_use"):
            tools.append(ToolCall(as_text(block.get("name")), block.get("input")))
        elif block.get("type") == "tool_result" and block.get("is_error"):
            tools.append(ToolFailure(text_in(block.get("content"))))
    return tools
