"""Notices, which tell a person on the next page what their change did, and offer to undo it."""

from django.contrib import messages

from memory_site.web.frame.visits import Visit
from operations.core.replies import Reply

SHOWN_WARNINGS = 3


def announce(
    visit: Visit, text: str, *, reply: Reply | None = None, can_undo: bool = True, after_undo: str = ""
) -> None:
    """Show a notice. Given the reply of a change, it shows its warnings and offers to undo that change.

    Undo returns to the page that shows the notice. If that page goes with the change, give `after_undo`.
    """
    change = can_undo and reply and reply.recorded_as
    undo = f"{change} {visit.access.space.pk} {after_undo}" if change else ""
    messages.success(visit.request, text, extra_tags=undo)
    for warning in reply.warnings[:SHOWN_WARNINGS] if reply else []:
        messages.warning(visit.request, warning)


def announce_restored(visit: Visit, reply: Reply, version: str | None) -> None:
    if reply.recorded_as:
        announce(visit, f"Restored version {version}." if version else "Restored.", reply=reply)
    else:
        announce(visit, "It is like that already.")
