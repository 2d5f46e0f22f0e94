"""Reads the `conversations.json` of ChatGPT and of claude.ai, one conversation at a time."""

import re
from collections.abc import Iterator

from operations.transfer.transcripts.messages import (
    ASSISTANT,
    USER,
    Json,
    Message,
    Session,
    as_object,
    as_objects,
    as_text,
    text_in,
    tools_in,
)
from operations.transfer.transcripts.reading import Reading

CHATGPT, CLAUDE_AI = "chatgpt", "claude.ai"

# ChatGPT writes a reference as U+E200, its fields with U+E202 between them, and U+E201.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【\\d[\\d:]*†[^【】]*】")


def read_chatgpt(reading: Reading) -> Iterator[Message]:
    for number, conversation in enumerate(map(as_object, reading.values("item"))):
        id = as_text(conversation.get("conversation_id") or conversation.get("id"))
        session = Session(id or f"{reading.default_id}-{number}", CHATGPT, as_text(conversation.get("title")))
        at = conversation.get("create_time")
        yield Message(session, USER)  # So that an empty conversation is counted.
        for id, message in _last_branch(conversation):
            at = message.get("create_time") or at
            role, metadata = as_object(message.get("author")).get("role"), as_object(message.get("metadata"))
            content = as_object(message.get("content"))
            is_said = content.get("content_type", "text") in ("text", "multimodal_text")
            is_shown = message.get("recipient") in ("all", None) and not metadata.get(
                "is_visually_hidden_from_conversation"
            )
            if role in (USER, ASSISTANT) and is_said and is_shown:
                text = _CITATION.sub("", _ENTITY.sub(r"\1", text_in(content.get("parts"))))
                yield Message(session, role, text, id=id, at=at, model=as_text(metadata.get("model_slug")))


def _last_branch(conversation: Json) -> list[tuple[str, Json]]:
    """List the messages from the root to the current one. Other branches are edits that were abandoned."""
    nodes = dict(as_object(conversation.get("mapping")))
    id = as_text(conversation.get("current_node"))
    if id not in nodes:
        id = next(reversed(nodes), "")
    branch = []
    while node := as_object(nodes.pop(id, None)):
        branch.append((id, as_object(node.get("message"))))
        id = as_text(node.get("parent"))
    return branch[::-1]


def read_claude_ai(reading: Reading) -> Iterator[Message]:
    for number, conversation in enumerate(map(as_object, reading.values("item"))):
        id = as_text(conversation.get("uuid")) or f"{reading.default_id}-{number}"
        session = Session(id, CLAUDE_AI, as_text(conversation.get("name")))
        yield Message(session, USER)
        for message in as_objects(conversation.get("chat_messages")):
            at = message.get("created_at") or conversation.get("created_at")
            blank = Message(session, ASSISTANT, id=as_text(message.get("uuid")), at=at)
            blocks = as_objects(message.get("content")) or [{"text": message.get("text")}]
            if message.get("sender") == "human":
                yield blank._replace(role=USER, text=text_in(blocks) or as_text(message.get("text")))
            elif message.get("sender") == ASSISTANT:
                yield from (blank._replace(text=text_in(block), tools=tools_in([block])) for block in blocks)
