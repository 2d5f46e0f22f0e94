"""Describes each client's hooks: where they are set, what their events are called, and what they reply."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from memory_site.cli.connecting.clients import CLIENTS, Client

Moment = Literal["start", "prompt", "reply", "compaction", "end"]

MAX_CONTEXT = 10_000  # Of a longer text, a client gives its model only a part or a file's name.


class HookFormat(NamedTuple):
    client: Client
    file: str  # In the client's own folder.
    events: dict[str, Moment]
    is_flat: bool = False  # Whether an event lists its hooks directly, and not in groups.
    ticks_per_second: int = 1  # The unit of a hook's `timeout`.
    counts_bytes: bool = False  # Whether `MAX_CONTEXT` is in UTF-8 bytes, and not in UTF-16 units.
    compaction_matcher: str = ""  # Which compactions call the hook, if not all.
    advice: str = ""  # What the user has to do before new hooks run.

    @property
    def path(self) -> Path:
        return self.client.folder / self.file

    def fit(self, text: str, *, margin: int) -> str:
        """Cut a text so that it reaches the model whole, with `margin` ASCII characters added."""
        encoding, unit = ("utf-8", 1) if self.counts_bytes else ("utf-16-le", 2)
        return text.encode(encoding, "replace")[: (MAX_CONTEXT - margin) * unit].decode(encoding, "ignore")

    def reply(self, event: str, *, context: str = "", notice: str = "") -> dict[str, Any]:
        """Make the reply to an event. `context` is for the model, and `notice` for the user."""
        if self.is_flat:
            goes_on = {"continue": True} if self.events.get(event) == "prompt" else {}
            return goes_on | ({"additional_context": context} if context else {})
        added = {"hookEventName": event, "additionalContext": context}
        return ({"hookSpecificOutput": added} if context else {}) | (
            {"systemMessage": notice} if notice else {}
        )


_USUAL_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "reply",
    "PreCompact": "compaction",
    "SessionEnd": "end",
}
_FORMATS = [
    HookFormat(CLIENTS["claude-code"], "settings.json", _USUAL_EVENTS),
    HookFormat(
        CLIENTS["codex"],
        "hooks.json",
        _USUAL_EVENTS,
        counts_bytes=True,
        advice="Codex runs a new or changed hook only once you trust it: type /hooks in Codex.",
    ),
    HookFormat(
        CLIENTS["gemini"],
        "settings.json",
        {
            "SessionStart": "start",
            "BeforeAgent": "prompt",
            "AfterAgent": "reply",
            "PreCompress": "compaction",
            "SessionEnd": "end",
        },
        ticks_per_second=1000,
        compaction_matcher="manual",  # It reports an automatic one before every call to its model.
    ),
    HookFormat(
        CLIENTS["cursor"],
        "hooks.json",
        {
            "sessionStart": "start",
            "beforeSubmitPrompt": "prompt",
            "stop": "reply",
            "preCompact": "compaction",
            "sessionEnd": "end",
        },
        is_flat=True,
    ),
]
HOOK_FORMATS = {hooks.client.name: hooks for hooks in _FORMATS}
