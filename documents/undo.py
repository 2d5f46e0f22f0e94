"""Taking back what one actor did to documents. That makes new versions, so it can be undone in turn."""

from dataclasses import replace
from datetime import datetime

from django.db.models import Max, Min

from base.errors import Conflict
from base.paths import path_key
from base.undoing import Undone
from documents.history.reversals import Revision, current_revision, differing_fields
from documents.history.versions import get_version, revisions_around
from documents.lookup import find_document, find_documents
from documents.models import Action, Document, Version
from documents.writing import move_aside, place_revision
from spaces.access import Access
from spaces.models import Actor


def undo_documents(access: Access, undone: Undone, *, actor: Actor, since: datetime) -> None:
    changes = access.narrow(Version.objects.filter(actor=actor, label="", at__gte=since))
    for path in changes.filter(action=Action.PURGED).values_list("path", flat=True):
        undone.skipped[path] = "It was purged, which cannot be undone."

    touched = changes.exclude(document=None).values("document").annotate(first=Min("number"), last=Max("pk"))
    plan: dict[int, Revision] = {}
    # The newest first, so that a path is usually free again by the time its earlier holder returns.
    for document_id, first in touched.order_by("-last").values_list("document", "first"):
        document = access.query(Document).get(pk=document_id)
        try:
            if earlier := _state_to_restore(access, document, first, actor):
                plan[document_id] = earlier
        except Conflict as reason:
            undone.skipped[document.path] = reason.message
    _drop_blocked(access, plan, undone)
    for document_id, earlier in plan.items():
        _revert(access, document_id, earlier)
        undone.reverted.append(earlier.path)


def _state_to_restore(access: Access, document: Document, first: int, actor: Actor) -> Revision | None:
    """The state before version `first`, or None if the document is in that state already."""
    current = current_revision(document)
    if first == 1:
        earlier: Revision | None = replace(current, trashed=True)
    else:
        earlier, _ = revisions_around(document, get_version(document, first))
    if earlier is None:
        raise Conflict("Its earlier versions are no longer kept (MEMORY_MAX_VERSIONS).")
    if not differing_fields(earlier, current):
        return None
    others = document.versions.filter(number__gt=first).exclude(actor=actor, label="")
    if other := others.order_by("-number").first():
        raise Conflict(f"{other.shown_actor} changed it afterwards (version {other.number}).")
    if not access.sees(earlier.path):
        raise Conflict(f"It came from outside {access.folder}.")
    return earlier


def _drop_blocked(access: Access, plan: dict[int, Revision], undone: Undone) -> None:
    """A document cannot return to a path whose live holder stays, and so may hold up another in turn."""
    holders = find_documents(access, (earlier.path for earlier in plan.values()))
    size = None
    while size != len(plan):
        size = len(plan)
        taken = {key for key, holder in holders.items() if not holder.trashed and holder.pk not in plan}
        for document_id, earlier in list(plan.items()):
            if earlier.trashed:
                continue
            if (key := path_key(earlier.path)) in taken:
                del plan[document_id]
                path = access.query(Document).values_list("path", flat=True).get(pk=document_id)
                undone.skipped[path] = f"Another document has taken its earlier path, {earlier.path}."
            taken.add(key)


def _revert(access: Access, document_id: int, earlier: Revision) -> None:
    document = access.query(Document).get(pk=document_id)
    holder = find_document(access, earlier.path)
    if holder and holder.pk != document_id and not holder.trashed:
        if earlier.trashed:
            earlier = replace(earlier, path=document.path)
        else:
            move_aside(access, holder)  # Two documents swapped paths; the other's turn is still to come.
    action = Action.DELETED if earlier.trashed and not document.trashed else Action.RESTORED
    place_revision(access, document, earlier, action)
