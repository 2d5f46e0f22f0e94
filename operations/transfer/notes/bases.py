"""Finds the text that a file and its document last had in common, which is the base of their merge."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from base.errors import NotFound
from base.paths import name_of, path_key
from documents.history.reversals import current_revision, reverse
from documents.history.versions import revision_at
from documents.models import Document, Name, SeenFile
from operations.transfer.tracking.stored import IMPORTED, seen_files
from operations.transfer.tracking.tracker import digest_of
from spaces.access import Access

WRITE_SOURCE = "import"

_FILE_TIMES_STEP = timedelta(seconds=1)


class Base(NamedTuple):
    """The base of a merge. With neither a version nor a text it is unknown, and any difference conflicts."""

    version: int = 0  # The document's version when the file last met it.
    text: str = ""  # The file's text then, if that version holds another.

    def text_in(self, document: Document) -> str | None:
        with suppress(NotFound):  # MEMORY_MAX_VERSIONS may have dropped the version.
            return self.text or revision_at(document, self.version).content
        return None


def last_import(document: Document, *, before: datetime | None = None) -> Base | None:
    """Find a document's last import, unless it came after `before`, as for a stale copy of its file.

    Release 0.1.0 kept no record, so there it is the present version or the first. A base that is too early
    only makes a conflict likelier, while one that is too late would undo an agent's edits.
    """
    records = SeenFile.objects.filter(document=document, origin=IMPORTED).order_by("-version")
    if recorded := records.values_list("version", "text").first():
        base = Base(*recorded)
    elif WRITE_SOURCE in (document.last_write_source, document.source):
        base = Base(document.version if document.last_write_source == WRITE_SOURCE else 1)
    else:
        return None
    is_later = (
        before and document.versions.filter(number=base.version, at__gt=before + _FILE_TIMES_STEP).exists()
    )
    return None if is_later else base


def as_imported(document: Document, content: str) -> Base | None:
    """Find the import that took in this very text. A file that has it brings no edit."""
    records = SeenFile.objects.filter(document=document, origin=IMPORTED)
    found = records.filter(fingerprint=digest_of(content.encode())).values_list("version", "text").first()
    return Base(*found) if found else None


def moved_since_import(access: Access, paths: Sequence[str]) -> dict[str, Document]:
    """Find the documents that release 0.1.0 imported to these paths and that have moved, by those keys."""
    keys = set(map(path_key, paths))
    names = access.query(Name).filter(ending__in=set(map(name_of, keys)), role=Name.Role.FORMER_PATH)
    recorded = seen_files(access, IMPORTED).filter(document__isnull=False).values("document")
    names = names.filter(document__source=WRITE_SOURCE).exclude(document__in=recorded)
    return {
        name.key: name.document
        for name in names.select_related("document")
        if name.key in keys and access.may_write_at(name.document.path)
    }


def version_holding(document: Document, content: str, *, after: int) -> int | None:
    """Find the newest version with these lines. A file that has it is only behind, and brings no edit.

    Line endings do not count, since git changes them in a checkout on Windows.
    """
    wanted = content.replace("\r\n", "\n")
    texts = _texts(document, after)
    return next((number for number, text in texts if text.replace("\r\n", "\n") == wanted), None)


def _texts(document: Document, after: int) -> Iterator[tuple[int, str]]:
    if document.version <= after:
        return
    revision = current_revision(document)
    yield document.version, revision.content
    later = document.versions.filter(number__gt=after + 1).order_by("-number")
    for number, reversal in later.values_list("number", "reversal"):
        if reversal is None:
            return
        revision = reverse(revision, reversal)
        yield number - 1, revision.content
