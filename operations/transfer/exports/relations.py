"""Writes the graph's relations into the manifest of a Markdown export, and reads them back."""

from collections.abc import Iterator
from typing import Any

from django.db.models import F

from base.batches import batches
from base.paths import ROOT
from base.times import format_time
from documents.graph.relations import add_past_relations, new_row
from documents.lookup import find_document
from documents.models import Relation
from operations.core.arguments import parse_arguments
from operations.core.fields import Label, Path, Time
from operations.graph.shapes import GivenRelation
from operations.transfer.exports.manifest import ManifestLine
from operations.transfer.job import ImportJob
from spaces.access import Access
from spaces.locking import writing

_UNKNOWN_ACTOR = "unknown"


class _Record(GivenRelation):
    created_at: Time
    created_by: Label = _UNKNOWN_ACTOR
    deleted_at: Time | None = None
    deleted_by: Label = _UNKNOWN_ACTOR
    waits_for: Path | None = None
    waits_as: str = ""


def dump_relations(access: Access) -> Iterator[dict[str, Any]]:
    """Yield a record for each relation, including the deleted ones, in the order of the graph."""
    places = sorted((origin or pk, pk) for origin, pk in access.query(Relation).values_list("origin", "pk"))
    rows = (
        access.query(Relation)
        .select_related("created_by", "deleted_by")
        .annotate(awaited=F("waits_for__path"))
    )
    for ids in batches(pk for _, pk in places):
        for row in sorted(rows.filter(pk__in=ids), key=lambda row: (row.lineage, row.pk)):
            record = {"from": row.source, "to": row.target, "relationType": row.type}
            record |= {"createdAt": format_time(row.created_at), "createdBy": row.shown_creator}
            if row.deleted_at:
                record |= {"deletedAt": format_time(row.deleted_at), "deletedBy": row.shown_deleter}
            yield record | ({"waitsFor": row.awaited, "waitsAs": row.waits_as} if row.awaited else {})


def load_relations(job: ImportJob, lines: Iterator[ManifestLine]) -> None:
    if job.folder != ROOT:
        job.report.skip("relations, whose entities are now notes in a folder", sum(1 for _ in lines))
        return
    for batch in batches(lines):
        with writing(job.access.space):
            rows = []
            for line in batch:
                with job.report.attempt(line.where):
                    rows.append(_row(job.access, parse_arguments(_Record, line.record)))
            created = add_past_relations(job.access, rows)
        job.report.count("created", created)
        job.report.count("unchanged", len(rows) - created)


def _row(access: Access, record: _Record) -> Relation:
    row = new_row(access, record.edge)
    row.created_at, row.created_label = record.created_at, record.created_by or _UNKNOWN_ACTOR
    if record.deleted_at:
        row.deleted_at, row.deleted_by = record.deleted_at, access.actor
        row.deleted_label = record.deleted_by or _UNKNOWN_ACTOR
        if record.waits_for:
            row.waits_for, row.waits_as = find_document(access, record.waits_for), record.waits_as
    return row
