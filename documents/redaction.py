"""Redacts a text in documents and in every version of them, which keep their numbers, actors and times.

A version stores offsets into the next one, so the text may be split over several versions or be in none of
them. Each history is therefore rebuilt, redacted revision by revision, and stored as reversals again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from base import rows
from base.batches import batches
from base.limits import MAX_PATH_CHARACTERS
from base.paths import ROOT, path_key
from base.redaction import Redaction, Redactor
from documents.history.reversals import Reversal, Revision, current_revision, make_reversal, reverse
from documents.indexing import index_documents
from documents.kinds import DocumentKind
from documents.links.updating import release_former_paths
from documents.lookup import find_document
from documents.models import Document, Entity, SeenFile, Version
from documents.saving import save_differences, set_revision
from documents.writing import numbered_paths
from ledger.models import StoreId
from ledger.redaction import items_about
from search.models import Item, Shelf
from spaces.access import Access
from spaces.locking import writing
from spaces.redaction import ROWS_AT_A_TIME, redact_columns, rows_holding

_DOCUMENTS_PER_TRANSACTION = 25


class _StoredVersion(NamedTuple):
    pk: int
    number: int
    path: str
    reversal: Reversal | None


class _History(NamedTuple):
    """All that is stored of one document, so that comparing two of these shows whether it has changed."""

    pk: int
    newest: Revision
    sources: list[str]  # The first, and that of the last write.
    former_paths: list[str]
    versions: list[_StoredVersion]  # Newest first.

    def revisions(self) -> Iterator[Revision]:
        """Yield the newest revision, and then the one before each version that has a reversal."""
        yield (revision := self.newest)
        for version in self.versions:
            if version.reversal is not None:
                yield (revision := reverse(revision, version.reversal))


def redact_documents(access: Access, redaction: Redaction) -> None:
    """Redact every document, in the trash or not. The slow work is done before the write lock is taken."""
    claimed: set[str] = set()
    for batch in batches(_holding(access, redaction.redactor), _DOCUMENTS_PER_TRANSACTION):
        planned = {}
        for history, occurrences in batch:
            path = _new_path(access, history, redaction.redactor, claimed)
            redaction.note(path, occurrences)
            if not redaction.dry_run:
                planned[history.pk] = history, _redacted(history, redaction.redactor, path)
        if planned:
            with writing(access.space):
                _store_all(access, planned, redaction.redactor, claimed)
    _redact_purge_records(access, redaction)


def redact_copies(access: Access, redaction: Redaction) -> None:
    """Redact the names that imported history gave its actors, and what is remembered of files on disk."""
    redact_columns(access, access.query(Version), ["label"], redaction.redactor)
    redact_columns(access, access.query(Document), ["updated_by"], redaction.redactor)
    redact_columns(access, access.query(Item).exclude(shelf=Shelf.ENTRIES), ["actor"], redaction.redactor)
    files = access.query(SeenFile)
    redact_columns(access, files, ["text", "file"], redaction.redactor)
    # A file whose path is forgotten counts as moved, so a sync gives it the redacted name.
    for row in rows_holding(files, ["path"], redaction.redactor.in_paths):
        files.filter(pk=row["pk"]).update(path="")
    # Under another name a row would stand for no file. Some names are keys, which are in lower case.
    for redactor in (redaction.redactor, redaction.folded):
        for row in rows_holding(files, ["name"], redactor):
            files.filter(pk=row["pk"]).delete()
    # A file that mirrors the space no longer agrees with it, although no version was added.
    files.exclude(space_state="").update(space_state="")


def _holding(access: Access, redactor: Redactor) -> Iterator[tuple[_History, int]]:
    ids = list(access.query(Document).order_by("pk").values_list("pk", flat=True))
    for batch in batches(ids, ROWS_AT_A_TIME):
        for history in _histories(list(Document.objects.filter(pk__in=batch).order_by("pk"))):
            if found := _occurrences(history, redactor):
                yield history, found


def _occurrences(history: _History, redactor: Redactor) -> int:
    found = redactor.occurrences(history.sources) + redactor.in_paths.occurrences(history.former_paths)
    for revision in history.revisions():
        found += redactor.occurrences([revision.content, *revision.given.values()])
        found += redactor.in_paths.occurrences(revision.path)
    return found


def _histories(documents: Sequence[Document]) -> list[_History]:
    versions = defaultdict(list)
    stored = Version.objects.filter(document__in=documents).order_by("-number")
    for document_id, *version in stored.values_list("document", *_StoredVersion._fields):
        versions[document_id].append(_StoredVersion(*version))
    return [
        _History(
            document.pk,
            current_revision(document),
            [document.source, document.last_write_source],
            document.former_paths,
            [version for version in versions[document.pk] if version.number <= document.version],
        )
        for document in documents
    ]


def _redacted_path(path: str, redactor: Redactor) -> str:
    # The text may have begun with the path's first slash.
    return f"{ROOT}{redactor.in_paths.redact(path).removeprefix(ROOT)}"[:MAX_PATH_CHARACTERS]


def _new_path(access: Access, history: _History, redactor: Redactor, claimed: set[str]) -> str:
    """Choose a document's redacted path. One that another document has, or is to get, is numbered."""
    if not redactor.in_paths.occurrences(history.newest.path):
        return history.newest.path
    wanted = _redacted_path(history.newest.path, redactor)
    path = next(
        path
        for path in chain([wanted], numbered_paths(wanted))
        if path_key(path) not in claimed and not find_document(access, path)
    )
    claimed.add(path_key(path))
    return path


def _redacted(history: _History, redactor: Redactor, new_path: str) -> _History:
    def path_for(path: str) -> str:
        return new_path if path == history.newest.path else _redacted_path(path, redactor)

    def redacted(revision: Revision) -> Revision:
        given = {name: redactor.redact(value) for name, value in revision.given.items()}
        if "tags" in given:
            given["tags"] = list(dict.fromkeys(given["tags"]))
        content = redactor.redact(revision.content)
        return replace(revision, path=path_for(revision.path), content=content, given=given)

    revisions = map(redacted, history.revisions())
    newest = after = next(revisions)
    versions = []
    for version in history.versions:
        reversal = None
        if version.reversal is not None:
            reversal = make_reversal(before := next(revisions), after, number=version.number)
            after = before
        versions.append(version._replace(path=path_for(version.path), reversal=reversal))
    former_paths = list(dict.fromkeys(map(path_for, history.former_paths)))
    return _History(history.pk, newest, redactor.redact(history.sources), former_paths, versions)


def _store_all(
    access: Access, planned: dict[int, tuple[_History, _History]], redactor: Redactor, claimed: set[str]
) -> None:
    documents = list(access.query(Document).filter(pk__in=planned).order_by("pk"))
    for history in _histories(documents):
        expected, redacted = planned[history.pk]
        occupant = find_document(access, redacted.newest.path)
        if history != expected or (occupant and occupant.pk != history.pk):  # Someone has written meanwhile.
            claimed.discard(path_key(redacted.newest.path))
            redacted = _redacted(history, redactor, _new_path(access, history, redactor, claimed))
        _store(access, history, redacted)


def _store(access: Access, history: _History, redacted: _History) -> None:
    for old, new in zip(history.versions, redacted.versions, strict=True):
        if old != new:
            rows.update(Version, new.pk, {"path": new.path, "reversal": new.reversal})
    document = access.query(Document).get(pk=history.pk)
    stored = dict(vars(document))
    structure = set_revision(document, redacted.newest).structure
    document.source, document.last_write_source = redacted.sources
    # A former path leads to the document only while no other lives there.
    document.former_paths = [
        path
        for path in redacted.former_paths
        if path in stored["former_paths"] or not _is_held(access, path, document)
    ]
    save_differences(document, stored)
    if document.content != stored["content"]:  # With a text of its own, a synced file counts as behind.
        SeenFile.objects.filter(document=document, version=document.version, text="").update(
            text=document.content
        )
    if document.path != stored["path"]:
        items = items_about(access, StoreId.DOCUMENTS, str(document.pk))
        items.filter(path=stored["path"]).update(path=document.path)
        release_former_paths(access.space, [] if document.trashed else [document])
        if document.kind != DocumentKind.ENTITY:
            rows.delete(Entity, "document_id", [document.pk])
    index_documents(access.space, {document: structure})


def _is_held(access: Access, path: str, document: Document) -> bool:
    return path_key(path) == document.key or find_document(access, path) is not None


def _redact_purge_records(access: Access, redaction: Redaction) -> None:
    records = access.query(Version).filter(document=None)
    for record in rows_holding(records, ["path"], redaction.redactor.in_paths):
        path = _redacted_path(record["path"], redaction.redactor)
        redaction.note(path, redaction.redactor.in_paths.occurrences(record["path"]))
        if not redaction.dry_run:
            records.filter(pk=record["pk"]).update(path=path)
