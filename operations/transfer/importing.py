"""The `import` operation, which tells what format a source is in and hands it to that format's importer."""

from copy import deepcopy
from io import BytesIO

from pydantic import Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from base.errors import InvalidArgument
from base.paths import ROOT, join
from operations.core.arguments import Arguments
from operations.core.fields import Folder, ProjectName
from operations.core.operation import operation, run
from operations.core.replies import Reply
from operations.sessions.transcripts import add_transcripts
from operations.transfer.data_files import ImportFormat, format_of, why_unknown
from operations.transfer.exports.importing import import_export
from operations.transfer.exports.manifest import is_manifest
from operations.transfer.job import ImportJob
from operations.transfer.notes.attachments import import_attachments
from operations.transfer.notes.importing import import_notes
from operations.transfer.notes.naming import place_notes
from operations.transfer.report import printable
from operations.transfer.sources.archives import upload_source
from operations.transfer.sources.files import MANIFEST, ImportSource, SourceFile
from operations.transfer.sources.references import sifted
from operations.transfer.transcripts.importing import SessionImport
from operations.transfer.transcripts.places import place_by_name
from spaces.access import Access


class ImportArguments(Arguments):
    source: SkipJsonSchema[InstanceOf[ImportSource]]  # An object, so that no request can name a path on disk.
    folder: Folder | None = None
    project: ProjectName = ""  # That of the sessions.
    overwrite: bool = False


class ImportReply(Reply):
    folder: str = Field(description="Where the notes went")
    created: int
    updated: int
    unchanged: int
    skipped: int
    refused: int
    attachments: int = Field(description="How many files that notes refer to came along, new or not")
    skipped_because: dict[str, int]


@operation(
    "import",
    writes=True,
    folder_aware=True,
    project_aware=True,
    own_transactions=True,
    example={"source": upload_source(BytesIO(b"Ship on Friday."), "launch.md"), "folder": "/projects"},
)
def import_files(access: Access, arguments: ImportArguments) -> ImportReply:
    """Import Markdown, an export, transcripts, a work log or a graph file. Doing it twice changes nothing."""
    source = sifted(arguments.source)
    is_export = source.is_export
    # An export names its documents from the top. Other notes go to the top of where the caller may write.
    folder = arguments.folder or (ROOT if is_export else access.writable_folder)
    if not is_export and (source.files or not source.transcripts):
        access.require_write(join(folder, "…"))
    job = ImportJob(access, source, folder, report := deepcopy(source.report), arguments.overwrite)
    if is_export:
        import_export(job, source.files[MANIFEST])
    elif source.single:
        _import_file(job, source.single)
    else:
        _import_folder(job)
    if not is_export:
        import_attachments(job)
    _import_transcripts(job, arguments.project)
    return ImportReply(
        folder=folder,
        created=report.created,
        updated=report.updated,
        unchanged=report.unchanged,
        skipped=report.skipped.total(),
        refused=report.refused,
        attachments=report.attachments,
        skipped_because=report.skipped,
        warnings=report.warnings,
    )


def _import_file(job: ImportJob, file: SourceFile) -> None:
    start = file.start()
    if is_manifest(start):
        raise InvalidArgument("This is the manifest of an export. Import the folder that holds it.")
    if not file.is_note and (found := format_of(file)):
        _load(job, found, file)
    elif not file.is_note and (file.is_data or "\0" in start):
        raise InvalidArgument(f"{printable(file.name) or 'The file'}: {why_unknown(file)}")
    elif not file.name:
        raise InvalidArgument("A single note needs a name. Send `name`, as in ?name=plan.md.")
    else:
        import_notes(job, place_notes([file], job.folder, job.report))


def _import_folder(job: ImportJob) -> None:
    import_notes(job, place_notes(job.source.notes, job.folder, job.report))
    for file in job.source.files.values():
        if not file.is_note and not file.is_diff:
            with job.report.attempt(file.name):
                if found := format_of(file):
                    _load(job, found, file)
                else:
                    job.report.skip("in no known format")
                    job.report.warn_once(file.name, why_unknown(file))


def _import_transcripts(job: ImportJob, project: str) -> None:
    """The files may come from anywhere, so the folders that they name are not looked for on this machine."""
    sessions = SessionImport(
        send=lambda payload: run(add_transcripts, job.access, payload).as_json(),
        place=lambda session: place_by_name(session, project),
        report=job.report,
    )
    sessions.add_all(job.source.transcripts)


def _load(job: ImportJob, found: ImportFormat, file: SourceFile) -> None:
    job.access.require_no_folder_limit()  # Neither the graph nor the journal lies in a folder.
    if not found.project_aware:
        job.access.require_no_project_limit()
    found.load(job, file)
