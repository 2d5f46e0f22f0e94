"""The manifest's part for purged documents, of which the history keeps only who purged what, and when."""

from collections.abc import Iterator
from typing import Any

from base.times import format_time
from documents.models import Action, Version
from operations.core.arguments import parse_arguments
from operations.transfer.exports.histories import ChangeRecord, place
from operations.transfer.exports.manifest import Line
from operations.transfer.job import Job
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


def load_purges(job: Job, lines: Iterator[Line]) -> None:
    for line in lines:
        with job.report.attempt(line.where), writing(job.access.space):
            record = parse_arguments(ChangeRecord, line.record)
            purge = {"space": job.access.space, "at": record.at, "path": place(job, record.path)}
            if not Version.objects.filter(**purge, action=Action.PURGED).exists():
                Version.objects.create(
                    **purge,
                    action=Action.PURGED,
                    number=record.number,
                    actor=job.access.actor,
                    label=record.actor,
                )
