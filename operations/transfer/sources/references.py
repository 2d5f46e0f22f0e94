"""Picks the files that a source's notes refer to, which an import stores as attachments."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from base.errors import Refusal
from base.limits import MAX_ATTACHMENT_BYTES, MAX_DOCUMENT_BYTES, MIB
from documents.markdown.files import FileResolver, file_references
from operations.transfer.report import ImportReport
from operations.transfer.sources.files import ImportSource, SourceFile


def sifted(source: ImportSource) -> ImportSource:
    """Keep the attachments that a note refers to. The others are counted as skipped, and never opened.

    An export keeps them all, since its manifest says which it needs.
    """
    if source.is_sifted or source.is_export:
        return source
    report = deepcopy(source.report)
    return replace(source, attachments=wanted_attachments(source, report), report=report, is_sifted=True)


def wanted_attachments(source: ImportSource, report: ImportReport) -> dict[str, SourceFile]:
    wanted = set(_referred_to(source.notes, source.attachments)) if source.attachments else set()
    kept = {}
    for name, file in source.attachments.items():
        if name not in wanted:
            if not source.single:
                report.skip(_why_skipped(source, file))
        elif file.size > MAX_ATTACHMENT_BYTES:
            limit = MAX_ATTACHMENT_BYTES // MIB
            report.refuse(name, f"An attachment may have {limit} MiB; this one has {file.size:,} bytes.")
        else:
            kept[name] = file
    return kept


def references_in(note: SourceFile) -> list[str]:
    with suppress(Refusal):  # The note is refused by name when it is imported.
        return file_references(note.text(MAX_DOCUMENT_BYTES))
    return []


def _referred_to(notes: Iterable[SourceFile], names: Iterable[str]) -> Iterator[str | None]:
    resolver = FileResolver(names)
    for note in notes:
        yield from (resolver.resolve(reference, note.name) for reference in references_in(note))


def _why_skipped(source: ImportSource, file: SourceFile) -> str:
    if not file.is_data:
        return "not Markdown"
    return f"{'no transcript' if source.transcripts else 'CSV or JSON among notes'} (import each by itself)"
