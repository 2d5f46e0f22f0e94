"""Writes and reads the manifest's records of purges, which say who purged which path and when, and the ids
of forgotten sessions.
"""

from collections.abc import Iterator
from typing import Any

from base.times import format_time
from documents.models import Action, Version
from journal.sessions.forgetting import forgotten_among, forgotten_sessions, mark_forgotten
from operations.core.arguments import Arguments, parse_arguments
from operations.core.fields import Session
from operations.transfer.exports.histories import ChangeRecord, imported_path
from operations.transfer.exports.manifest import ManifestLine
from operations.transfer.job import ImportJob
from spaces.access import Access
from spaces.locking import writing


def dump_purges(access: Access) -> Iterator[dict[str, Any]]:
    for purge in access.query(Version).filter(document=None).select_related("actor").order_by("pk"):
        yield {
            "number": purge.number,
            "actor": purge.shown_actor,
            "at": format_time(purge.at),
            "path": purge.path,
        }


def load_purges(job: ImportJob, lines: Iterator[ManifestLine]) -> None:
    for line in lines:
        with job.report.attempt(line.where), writing(job.access.space):
            record = parse_arguments(ChangeRecord, line.record)
            purge = {"at": record.at, "path": imported_path(job, record.path)}
            if not job.access.query(Version).filter(**purge, action=Action.PURGED).exists():
                Version.objects.create(
                    **purge,
                    space=job.access.space,
                    action=Action.PURGED,
                    number=record.number,
                    actor=job.access.actor,
                    label=record.actor,
                )


class ForgottenSession(Arguments):
    id: Session


def dump_forgotten(access: Access) -> Iterator[dict[str, Any]]:
    return ({"id": session} for session in forgotten_sessions(access))


def load_forgotten(job: ImportJob, lines: Iterator[ManifestLine]) -> None:
    for line in lines:
        with job.report.attempt(line.where), writing(job.access.space):
            session = parse_arguments(ForgottenSession, line.record).id
            if not forgotten_among(job.access, [session]):
                mark_forgotten(job.access, [session])
