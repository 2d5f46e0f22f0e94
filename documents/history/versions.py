"""Reads a document's earlier versions, and lists the change feed."""

from datetime import datetime

from django.db.models import Min, Q, QuerySet

from base.errors import NotFound
from base.projects import PROJECTS_FOLDER
from documents.history.reversals import CHECKPOINT_EVERY, Revision, current_revision, reverse
from documents.kinds import TASK
from documents.models import IS_TASK, Action, Document, Version
from spaces.access import Access
from spaces.actors import find_actor


def revision_at(document: Document, number: int) -> Revision:
    """Rebuild a document's state at a version. Versions are only added, so a concurrent write is harmless."""
    revision = current_revision(document)
    if number == document.version:
        return revision
    start = min(document.version, (number // CHECKPOINT_EVERY + 1) * CHECKPOINT_EVERY)
    later = document.versions.filter(number__gt=number, number__lte=start).order_by("-number")
    reversals = [reversal for reversal in later.values_list("reversal", flat=True) if reversal is not None]
    if not reversals or len(reversals) != start - number:
        raise _no_such_version(document, number)
    for reversal in reversals:
        revision = reverse(revision, reversal)
    return revision


def get_version(document: Document, number: int) -> Version:
    if version := document.versions.select_related("actor").filter(number=number).first():
        return version
    raise _no_such_version(document, number)


def revisions_around(document: Document, version: Version) -> tuple[Revision | None, Revision]:
    """Return the revisions before and after a version. The oldest version that is kept has None before it."""
    after = revision_at(document, version.number)
    return None if version.reversal is None else reverse(after, version.reversal), after


def list_changes(
    access: Access,
    *,
    document: Document | None = None,
    actor: str | None = None,
    since: datetime | None = None,
    before: tuple[datetime, int] | None = None,
) -> QuerySet[Version]:
    """List versions, newest first. `before` is the time and id of the last one that the caller has seen."""
    # A document or an actor lies in the space already, and has a better index than the space has.
    narrowed = document or actor is not None
    changes = access.narrow(Version.objects.all()) if narrowed else access.query(Version)
    changes = changes.filter(document=document) if document else changes.exclude(_task_updates(access))
    if actor is not None:
        changes = changes.filter(actor=find_actor(access.space, actor), label="")
    if since:
        changes = changes.filter(at__gte=since)
    if before:
        changes = changes.filter(Q(at__lt=before[0]) | Q(pk__lt=before[1]), at__lte=before[0])
    return changes.select_related("actor").defer("reversal").order_by("-at", "-pk")


def _task_updates(access: Access) -> Q:
    """Match the updates of the current tasks, which are so frequent that they would drown the feed.

    A note that becomes the task keeps its earlier changes and its move in the feed, and so does a document
    that has been moved away from the task's path, because it is a note now.
    """
    tasks = access.query(Document).filter(IS_TASK)
    has_its_name = Q(path__iendswith=TASK) | Q(path__iendswith=f"{TASK}.md")
    in_its_place = Q(path__istartswith=TASK) | Q(path__istartswith=f"{PROJECTS_FOLDER}/")
    return has_its_name & in_its_place & Q(action__in=[Action.CREATED, Action.UPDATED], document__in=tasks)


def _no_such_version(document: Document, number: int) -> NotFound:
    oldest = document.versions.aggregate(oldest=Min("number"))["oldest"]
    return NotFound(
        f"{document.path} has no version {number}. It has versions {oldest} to {document.version}.",
        path=document.path,
    )
