"""Finds who wrote a piece of a document, which need not be whoever changed that document last."""

import re
from datetime import datetime

from documents.history.reversals import current_revision, reverse
from documents.models import Document

UNKNOWN = "someone"
_VERSIONS_READ = 1000


def author_of(document: Document, text: str, *, written_at: datetime) -> str:
    """Name the actor of the version since which a document has had these words, however they are spaced."""
    words = re.compile(r"\s+".join(map(re.escape, text.split())) + r"(?!\w)")
    revision = current_revision(document)
    versions = document.versions.filter(number__lte=document.version).select_related("actor")
    for version in versions.order_by("-number")[:_VERSIONS_READ]:
        if version.reversal is None:  # The history begins here, though the document may be older.
            return version.shown_actor if version.number == 1 or version.at == written_at else UNKNOWN
        revision = reverse(revision, version.reversal)
        if "content" in version.reversal and not words.search(revision.content):
            return version.shown_actor
    return UNKNOWN
