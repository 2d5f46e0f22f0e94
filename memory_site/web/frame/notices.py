"""Notices, which tell a person on the next page what their change did, and offer to undo it."""

from datetime import datetime

from django.contrib import messages
from django.utils import timezone

from base.times import format_time
from memory_site.web.frame.visits import Visit
from operations.core.replies import Reply

SHOWN_WARNINGS = 3


def announce(
    visit: Visit, text: str, *, undo_since: datetime | None = None, reply: Reply | None = None
) -> None:
    """Show a notice. It offers Undo if given the moment before the change, and shows a reply's warnings."""
    undo = undo_since and f"{format_time(undo_since)} {format_time(timezone.now())} {visit.access.space.pk}"
    messages.success(visit.request, text, extra_tags=undo or "")
    for warning in reply.warnings[:SHOWN_WARNINGS] if reply else []:
        messages.warning(visit.request, warning)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
