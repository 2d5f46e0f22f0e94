"""Finds the version that a document had at a time."""

from datetime import datetime

from base.errors import NotFound
from base.times import format_time
from documents.history.versions import revision_at
from documents.models import Document


def version_at(document: Document, moment: datetime) -> int:
    """Give the number of the version that was the newest at a time, or say why there was none."""
    versions, when = document.versions.values_list("number", "at"), format_time(moment)
    if not (newest := versions.filter(at__lte=moment).order_by("-number").first()):
        number, at = versions.order_by("number")[0]
        raise NotFound(
            f"{document.path} did not exist yet at {when}. It was first written at {format_time(at)}."
            if number == 1
            else f"The versions of {document.path} before {format_time(at)} are no longer kept.",
            path=document.path,
        )
    number, _ = newest
    if revision_at(document, number).trashed:
        raise NotFound(
            f"{document.path} was in the trash at {when}. Its text is in version {number}.",
            path=document.path,
        )
    return number
