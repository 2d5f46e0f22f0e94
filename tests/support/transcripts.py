"""Transcripts as the clients write them, and a stand-in for the route that takes their sessions."""

import json
from itertools import count

from memory_site.cli.transfer.transcripts import LocalPlaces
from operations.transfer.sources.disk import disk_source
from operations.transfer.transcripts.importing import SessionImport

_numbers = count()
AT = "2026-03-01T09:00:00Z"


def jsonl(*lines):
    return "".join(line if isinstance(line, str) else json.dumps(line) + "\n" for line in lines)


def claude(role, content, *, message=None, **fields):
    head = {"parentUuid": None, "sessionId": "s1", "uuid": f"line-{next(_numbers)}", "timestamp": AT}
    return head | {"type": role, "message": {"role": role, "content": content, **(message or {})}} | fields


def claude_chat(*texts, **fields):
    """The texts are the person's and the agent's in turn."""
    return jsonl(*(claude(("user", "assistant")[n % 2], text, **fields) for n, text in enumerate(texts)))


def tool_use(name, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def codex(kind, /, second=0, **payload):
    return {"timestamp": f"2026-03-01T09:00:{second:02}Z", "type": kind, "payload": payload}


def codex_message(role, *texts, second=0):
    content = [{"type": "input_text" if role == "user" else "output_text", "text": text} for text in texts]
    return codex("response_item", second, type="message", role=role, content=content)


def cursor(role, text):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}


def chatgpt(id, *messages, **fields):
    """Each message is a role, its parts and further fields. They form one branch."""
    nodes = {"root": {"parent": None, "message": None}}
    for number, (role, parts, more) in enumerate(messages):
        message = {"author": {"role": role}, "content": {"content_type": "text", "parts": parts}} | more
        nodes[f"n{number}"] = {"parent": list(nodes)[-1], "message": message}
    return {"id": id, "create_time": 1772355600.5, "mapping": nodes, "current_node": list(nodes)[-1]} | fields


class Received:
    """Keeps what is sent, as the server would: a turn that comes again may only have grown."""

    def __init__(self):
        self.calls, self.sessions, self.turns = [], {}, {}

    def __call__(self, payload):
        self.calls.append(json.loads(json.dumps(payload, ensure_ascii=False).encode()))
        for part in self.calls[-1]["sessions"]:
            self.sessions[part["id"]] = self.sessions.get(part["id"], {}) | part
            for turn in part["turns"]:
                earlier = self.turns.get((part["id"], turn["id"]), turn)
                assert turn["content"].startswith(earlier["content"])
                self.turns[part["id"], turn["id"]] = turn
        return {"sessions": [{"id": part["id"], "action": "created"} for part in payload["sessions"]]}

    @property
    def said(self):
        return [turn["content"] for turn in self.turns.values()]


def read_path(path):
    received = Received()
    with disk_source(path) as source:
        sessions = SessionImport(received, LocalPlaces())
        sessions.add_all(source.transcripts)
    received.report = sessions.report
    return received
