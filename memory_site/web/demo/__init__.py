"""The visitors' demo: a space of its own about Tidepool, an invented service that books boat moorings."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import yaml
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from base.errors import NotFound
from operations.core.operation import Operation, run
from operations.documents.task import task
from operations.documents.writing import delete, edit, write
from operations.graph.updating import graph_update
from operations.journal.log import log
from operations.journal.memories import remember
from operations.sessions.conversations import add_turn
from operations.sessions.transcripts import add_transcripts
from spaces.access import sample_access
from spaces.models import Space

SPACE_NAME = "(demo)"  # No one can give a space of their own this name.

_FOLDER = Path(__file__).parent
_OPERATIONS: list[Operation[Any, Any]] = [
    write,
    edit,
    delete,
    graph_update,
    task,
    log,
    add_turn,
    add_transcripts,
    remember,
]


def open_demo() -> Space:
    """Return the demo's space, which is filled with its samples at the first visit."""
    if not settings.MEMORY.demo:
        raise NotFound("There is no page at this address.")
    if found := Space.objects.filter(name=SPACE_NAME, is_demo=True).first():
        return found
    with transaction.atomic():
        space, created = Space.objects.get_or_create(name=SPACE_NAME, is_demo=True)
        if created:
            _add_samples(space)
    return space


def _add_samples(space: Space) -> None:
    """Make the calls that calls.yaml lists. The top of that file describes its format."""
    operations = {operation.name: operation for operation in _OPERATIONS}
    for given in yaml.safe_load((_FOLDER / "calls.yaml").read_text(encoding="utf-8")):
        operation, agent = operations[given.pop("call")], given.pop("agent")
        if file := given.pop("contentFile", None):
            given["content"] = (_FOLDER / "samples" / file).read_text(encoding="utf-8")
        if hours := given.pop("hoursAgo", None):
            given["createdAt"] = timezone.now() - timedelta(hours=hours)
        for turn in (turn for session in given.get("sessions", []) for turn in session["turns"]):
            turn["at"] = timezone.now() - timedelta(hours=turn.pop("hoursAgo"))
        run(operation, sample_access(space, agent=agent), given)
