"""Sends files to be imported, here or on MEMORY_SERVER_URL, and sums up how that went."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace
from tempfile import TemporaryFile

from base.batches import sized_batches
from base.errors import Unavailable
from base.limits import MAX_IMPORT_BYTES, MAX_IMPORT_FILES
from base.paths import clean_folder
from memory_site.cli.caller import run_here
from memory_site.cli.remote import Json, RemoteServer, remote_server
from operations.transfer.report import ImportReport
from operations.transfer.sources.archives import check_limits, pack
from operations.transfer.sources.files import ImportSource, SourceFile
from operations.transfer.sources.references import sifted

COUNTS = ("created", "updated", "unchanged", "skipped", "refused")
_PART_BYTES = MAX_IMPORT_BYTES // 2  # With room to spare, since pictures grow a little in a zip archive.


def send_source(source: ImportSource, *, space: str, folder: str | None, overwrite: bool = False) -> Json:
    """Import a source's files. Its transcripts are left to `import_transcripts`, which redacts them here."""
    source = replace(sifted(source), transcripts=[])
    options = {"folder": clean_folder(folder)} if folder else {}
    if overwrite:
        options["overwrite"] = "true"
    if server := remote_server(space):
        return _upload(server, source, options)
    reply: Json = run_here(
        "operations.transfer.importing:import_files", space, source=source, **options
    ).as_json()
    return reply


def with_report(reply: Json, report: ImportReport) -> Json:
    """Add what was counted on this machine to an import's reply, which may be empty."""
    counts = vars(report) | {"skipped": report.skipped.total()}
    reply = reply | {name: reply.get(name, 0) + counts[name] for name in (*COUNTS, "attachments")}
    reply["skippedBecause"] = report.skipped + Counter(reply.get("skippedBecause", {}))
    if warnings := report.warnings + reply.get("warnings", []):
        reply["warnings"] = warnings
    return reply


def summary(reply: Json) -> str:
    counts = ", ".join(f"{reply[name]:,} {name}" for name in COUNTS)
    if attachments := reply.get("attachments"):
        counts += f", {attachments:,} attachment{'s' * (attachments > 1)}"
    reasons = "".join(f"Skipped {count:,}: {reason}\n" for reason, count in reply["skippedBecause"].items())
    return f"{reasons}{counts}\n"


def _upload(server: RemoteServer, source: ImportSource, options: dict[str, str]) -> Json:
    """Send the files as a zip archive, even a single one, since that carries their times.

    Attachments that do not fit into it follow in further archives.
    """
    files, others = [*source.files.values()], [*source.attachments.values()]
    report = deepcopy(source.report)
    if source.is_export or len(_parts(files + others)) <= 1:
        files, others = files + others, []
    check_limits(files)
    first = {"name": source.single.name} if source.single else {}
    if files and files[0].encoding:
        first["encoding"] = files[0].encoding
    reply = _send_archive(server, files, options | first, report)
    for part in _parts(others):
        more = _send_archive(server, part, options | {"attachments": "true"}, report)
        reply |= {name: reply[name] + more[name] for name in ("attachments", "refused")}
        if "warnings" in more:
            reply["warnings"] = reply.get("warnings", []) + more["warnings"]
    return with_report(reply, report)  # What was left out here never reached the server's count.


def _parts(files: list[SourceFile]) -> list[list[SourceFile]]:
    return list(
        sized_batches(files, lambda file: file.size, most_items=MAX_IMPORT_FILES, most_size=_PART_BYTES)
    )


def _send_archive(
    server: RemoteServer, files: list[SourceFile], options: dict[str, str], report: ImportReport
) -> Json:
    try:
        with TemporaryFile() as archive:
            pack(files, archive, report)
            return server.upload("POST /api/import", options, archive)
    except OSError as error:
        raise Unavailable(f"The upload cannot be prepared: {error.strerror}. Free room in TMPDIR.") from None
