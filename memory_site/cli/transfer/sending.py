"""Sends files to be imported, here or on MEMORY_SERVER_URL, and sums up how that went."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace
from tempfile import TemporaryFile

from base.errors import Unavailable
from base.paths import clean_folder
from memory_site.cli.caller import run_here
from memory_site.cli.remote import Json, RemoteServer, remote_server
from operations.transfer.report import ImportReport
from operations.transfer.sources.archives import check_limits, pack
from operations.transfer.sources.files import ImportSource

COUNTS = ("created", "updated", "unchanged", "skipped", "refused")


def send_source(source: ImportSource, *, space: str, folder: str | None, overwrite: bool = False) -> Json:
    """Import a source's files. Its transcripts are left to `import_transcripts`, which redacts them here."""
    source = _without_needless_files(source)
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
    reply = reply | {name: reply.get(name, 0) + counts[name] for name in COUNTS}
    reply["skippedBecause"] = report.skipped + Counter(reply.get("skippedBecause", {}))
    if warnings := report.warnings + reply.get("warnings", []):
        reply["warnings"] = warnings
    return reply


def summary(reply: Json) -> str:
    counts = ", ".join(f"{reply[name]:,} {name}" for name in COUNTS)
    reasons = "".join(f"Skipped {count:,}: {reason}\n" for reason, count in reply["skippedBecause"].items())
    return f"{reasons}{counts}\n"


def _without_needless_files(source: ImportSource) -> ImportSource:
    """Leave out the transcripts, and count as skipped the other files that the import would not take."""
    needed = source.attachments if source.is_export else {}
    source.skip_attachments(report := deepcopy(source.report), but=needed)
    return replace(source, transcripts=[], attachments=needed, report=report)


def _upload(server: RemoteServer, source: ImportSource, options: dict[str, str]) -> Json:
    """Send the files as a zip archive, even a single one, since that carries their times."""
    check_limits(files := [*source.files.values(), *source.attachments.values()])
    if files and files[0].encoding:
        options = options | {"encoding": files[0].encoding}
    report = deepcopy(source.report)
    try:
        with TemporaryFile() as archive:
            pack(files, archive, report)
            named = {"name": source.single.name} if source.single else {}
            reply = server.upload("/api/import", options | named, archive)
    except OSError as error:
        raise Unavailable(f"The upload cannot be prepared: {error.strerror}. Free room in TMPDIR.") from None
    return with_report(reply, report)  # What was left out here never reached the server's count.
