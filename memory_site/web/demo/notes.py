"""The demo's notes, with some history by several agents."""

from collections.abc import Callable
from pathlib import Path

from operations.core.operation import run
from operations.documents.writing import delete, edit, write
from spaces.access import Access

_SAMPLES = Path(__file__).with_name("samples")

# Who wrote which. The text is the sample of the same name.
_NOTES = [
    ("claude-code", "/overview"),
    ("claude-code", "/engineering/architecture"),
    ("cursor", "/engineering/conventions"),
    ("codex", "/runbooks/backups"),
    ("codex", "/runbooks/release"),
    ("claude-code", "/incidents/double-booking"),
    ("claude-code", "/decisions/one-berth-one-boat"),
    ("codex", "/decisions/tide-data"),
    ("cursor", "/decisions/gale-refunds"),
    ("cursor", "/roadmap"),
]
# Who then replaced what in which.
_EDITS = [
    ("cursor", "/runbooks/release", "on any weekday", "from Monday to Thursday"),
    (
        "cursor",
        "/decisions/one-berth-one-boat",
        "gets an error, and is asked to try again",
        "is offered the next berth that fits",
    ),
    ("codex", "/runbooks/backups", "30 days", "90 days"),
    ("claude-code", "/decisions/one-berth-one-boat", "[ ] Race", "[x] Race"),
]


def add_notes(agent: Callable[[str], Access]) -> None:
    scratch = {
        "path": "/scratch",
        "content": "# Scratch\n\nIs it the time zone? No: the heights are in feet.\n",
    }
    run(write, agent("codex"), scratch)
    for name, path in _NOTES:
        content = (_SAMPLES / f"{Path(path).name}.md").read_text(encoding="utf-8")
        run(write, agent(name), {"path": path, "content": content})
    run(delete, agent("codex"), {"path": scratch["path"]})
    for name, path, old, new in _EDITS:
        run(edit, agent(name), {"path": path, "operation": "replace_text", "find": old, "content": new})
