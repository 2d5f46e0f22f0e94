"""Stores the files that imported notes refer to, and keeps what was done to them in Memory meanwhile."""

from posixpath import splitext

from django.utils import timezone

from attachments.contents import digest_of
from attachments.lookup import find_live_attachment, free_path
from attachments.models import Attachment, AttachmentVersion
from attachments.saving import clean_attachment_path
from attachments.writing import save_attachment
from base.limits import MAX_ATTACHMENT_BYTES
from base.paths import conflict_path, join, path_key
from documents.models import SeenFile
from operations.transfer.job import ImportJob
from operations.transfer.sources.files import SourceFile
from operations.transfer.tracking.stored import StoredTracker
from spaces.access import Access
from spaces.locking import writing

_ORIGIN = "import-files"  # Apart from that of notes, because the note a.png.md has the same key as a.png.
_LEFT = (
    "Replaced, moved or deleted in Memory, and not on disk, so that stays. --overwrite makes the files win."
)


def import_attachments(job: ImportJob) -> None:
    """Store the attachments of a source that has been `sifted`, each in a transaction of its own."""
    for file in job.source.attachments.values():
        with job.report.attempt(file.name):
            import_attachment(job, file, clean_attachment_path(join(job.folder, file.name)))


def import_attachment(job: ImportJob, file: SourceFile, path: str) -> None:
    job.access.require_write(path)
    content = file.read(MAX_ATTACHMENT_BYTES)
    with writing(job.access.space):
        warning = _take(job, StoredTracker(job.access, _ORIGIN, [path_key(path)]), path, content)
    job.report.attachments += 1
    if warning == _LEFT:
        job.report.warn_once(file.name, _LEFT)
    elif warning:
        job.report.warn(file.name, warning)


def remember_origin(access: Access, path: str, version: AttachmentVersion) -> None:
    """Note that the file for a path began as this version, as in an export, unless a later one is known."""
    tracker = StoredTracker(access, _ORIGIN, [name := path_key(path)])
    seen = tracker.seen.get(name)
    if not seen or seen.attachment != version.attachment_id or seen.version < version.number:
        origin = {"attachment": version.attachment_id, "version": version.number}
        tracker.remember(SeenFile(name=name, fingerprint=version.digest, **origin))


def _take(job: ImportJob, tracker: StoredTracker, path: str, content: bytes) -> str | None:
    """Take one file in, and return a warning if there is one."""
    access, name, digest = job.access, path_key(path), digest_of(content)
    seen = tracker.seen.get(name)
    known = _attachment_of(access, seen)

    def remember(attachment: Attachment, version: int) -> None:
        tracker.remember(SeenFile(name=name, fingerprint=digest, attachment=attachment.pk, version=version))

    if not job.overwrite and not tracker.has_changed(name, digest):
        return None if known and (known.key, known.digest, known.trashed) == (name, digest, False) else _LEFT
    if known and not job.overwrite:
        path = known.path
    live = find_live_attachment(access, path)
    if live and seen and not job.overwrite and live.digest != digest:
        base = seen.version if live == known else 0
        if behind := live.versions.filter(digest=digest, number__gt=base).order_by("number").last():
            remember(live, behind.number)
            return _LEFT
        if not live.versions.filter(digest=live.digest, number=base).exists():
            remember(live, base)  # The base stays, since the file's change was not taken.
            return _store_beside(access, live, content)
    saved = save_attachment(access, path=path, content=content).attachment
    remember(saved, saved.version)
    if live and not seen and live.digest != digest:
        return "Memory had other bytes at that path. They are now an earlier version of the attachment."
    return None


def _attachment_of(access: Access, seen: SeenFile | None) -> Attachment | None:
    """Find the attachment that a file became, wherever it is now, if this access may change it."""
    found = access.query(Attachment).filter(pk=seen.attachment).first() if seen and seen.attachment else None
    return found if found and access.may_write_at(found.path) else None


def _store_beside(access: Access, kept: Attachment, content: bytes) -> str:
    beside = free_path(access, conflict_path(kept.path, timezone.now(), splitext(kept.path)[1]))
    save_attachment(access, path=beside, content=content)
    return f"It has changed in Memory too. {kept.path} keeps Memory's bytes, and the file's are in {beside}."
