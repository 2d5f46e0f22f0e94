"""Imports a work log, with the diffs that lie beside it."""

from collections.abc import Iterator

from base.errors import Refusal
from base.limits import MAX_DOCUMENT_BYTES
from operations.transfer.job import ImportJob, small_batches
from operations.transfer.sources.files import DIFF_FOLDER, DIFF_SUFFIX, SourceFile
from operations.transfer.sources.wrapping import data_text
from operations.transfer.work_log.merging import changed_rows, merge_rows
from operations.transfer.work_log.reading import LogRow, read_rows
from spaces.locking import writing


def import_work_log(job: ImportJob, file: SourceFile) -> None:
    def diff_of(key: str) -> str | None:
        if diff := job.source.beside(file, f"{DIFF_FOLDER}/{key}{DIFF_SUFFIX}"):
            try:
                return diff.text(MAX_DOCUMENT_BYTES // 2)
            except Refusal as refusal:
                job.report.warn(diff.name, f"Its entry is imported without it. {refusal.message}")
        return None

    rows = list(_rows(job, file))
    changed = changed_rows(job.access, rows, diff_of)
    job.report.count("unchanged", len(rows) - len(changed))
    for batch in small_batches(changed, lambda one: sum(map(len, one.row.texts)) + len(one.diff or "")):
        with writing(job.access.space):
            outcomes = merge_rows(job.access, batch)
        for line, action, message in outcomes:
            if action == "refused":
                job.report.refuse(_where(file, line), message)
                continue
            job.report.count(action)
            if message:
                job.report.warn(_where(file, line), message)


def _rows(job: ImportJob, file: SourceFile) -> Iterator[LogRow]:
    for row in read_rows(
        data_text(file, job.report), lambda line, reason: job.report.refuse(_where(file, line), reason)
    ):
        if row.has_only_figures:
            job.report.skip("not entries")
            job.report.warn(
                _where(file, row.line), "It looks like a row of totals or units, and was skipped."
            )
        else:
            yield row


def _where(file: SourceFile, line: int) -> str:
    return f"{file.name or 'The log'}, line {line}"
