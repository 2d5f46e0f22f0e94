"""Finds who wrote a piece of a document, which need not be whoever changed that document last."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import F

from base.batches import batches
from documents.history.reversals import current_revision, reverse
from documents.models import Document, Version

UNKNOWN = "someone"
_VERSIONS_READ = 1000


def latest_versions(document_ids: Collection[int]) -> dict[int, list[Version]]:
    """Read the histories of documents, newest first, by the documents' ids."""
    histories = defaultdict(list)
    versions = Version.objects.filter(number__gt=F("document__version") - _VERSIONS_READ)
    for ids in batches(document_ids):
        for version in versions.filter(document__in=ids).select_related("actor").order_by("-number"):
            histories[version.document_id or 0].append(version)
    return histories


def author_of(document: Document, history: Sequence[Version], text: str, *, written_at: datetime) -> str:
    """Name the actor of the version since which a document has had these words, however they are spaced."""
    words = re.compile(r"\s+".join(map(re.escape, text.split())) + r"(?!\w)")
    revision = current_revision(document)
    for version in (one for one in history if one.number <= document.version):
        if version.reversal is None:  # The history begins here, though the document may be older.
            return version.shown_actor if version.number == 1 or version.at == written_at else UNKNOWN
        revision = reverse(revision, version.reversal)
        if "content" in version.reversal and not words.search(revision.content):
            return version.shown_actor
    return UNKNOWN
