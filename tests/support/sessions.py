"""Stores sessions as an import or the capture hook would."""

from itertools import cycle


def transcript(session, *said, at="2026-03-02T09:00:00Z", **fields):
    """A session in which the person and the agent speak in turn."""
    turns = [
        {"id": str(number), "role": role, "content": content, "at": at}
        for number, (role, content) in enumerate(zip(cycle(["user", "assistant"]), said))
    ]
    return {"id": session, "client": "claude-code", "turns": turns} | fields


def capture(agent, session, *said, **fields):
    [stored] = agent.call("add_transcripts", sessions=[transcript(session, *said, **fields)])["sessions"]
    return stored
