"""`memory import` imports files from the disk, and can go on watching them."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO

from base.errors import InvalidArgument
from base.paths import ROOT
from base.projects import clean_project_choice
from memory_site.cli.caller import show
from memory_site.cli.folder_project import chosen_project
from memory_site.cli.options import add_file_options, add_operation_options, disk_path
from memory_site.cli.remote import Json
from memory_site.cli.transfer.past_sessions import import_transcripts, sender
from memory_site.cli.transfer.sending import send_source, summary, with_report
from memory_site.cli.transfer.transcripts import LocalPlaces
from memory_site.cli.transfer.watching import Watch, list_source
from operations.transfer.report import ImportReport
from operations.transfer.sources.disk import disk_source
from operations.transfer.sources.files import ImportSource, SourceFile
from operations.transfer.sources.references import sifted


def add_import_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path",
        type=disk_path,
        help="Markdown, transcripts, a folder or zip of those, an export, a work log or a graph file",
    )
    parser.add_argument("--folder", help="put the notes inside this folder (default: the top)")
    parser.add_argument("--project", help="put the sessions in this project (default: that of their folders)")
    parser.add_argument("--watch", action="store_true", help="go on importing changes until interrupted")
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="let the files win over what was done in Memory since an earlier import",
    )
    add_file_options(parser)
    add_operation_options(parser)


def run_import(arguments: Namespace) -> int:
    def report(reply: Json) -> None:
        show(reply, summary(reply), as_json=arguments.json)

    path, ignore, space = arguments.path, arguments.ignore, arguments.space
    project = clean_project_choice(chosen_project(arguments.project, space) or "")
    with disk_source(path, ignore, arguments.encoding) as source:
        if arguments.watch and source.transcripts and not source.files:
            raise InvalidArgument(
                "Transcripts cannot be watched. `memory connect --capture` keeps them current."
            )
        if arguments.watch and not (source.single or path.is_dir()):
            raise InvalidArgument("A zip archive cannot be watched. Unpack it, and watch the folder.")
        reply = _import(
            source, space=space, folder=arguments.folder, project=project, overwrite=arguments.overwrite
        )
    report(reply)
    if arguments.watch:
        Watch(path, ignore, space, reply["folder"], report, list_source(source), arguments.encoding).run()
    return 1 if reply["refused"] else 0


def _import(source: ImportSource, *, space: str, folder: str | None, project: str, overwrite: bool) -> Json:
    if source.transcripts and not source.files:
        reply = with_report({"folder": ROOT}, sifted(source).report)
    else:
        with _progress_bar(sifted(source)) as shown:
            reply = send_source(shown, space=space, folder=folder, overwrite=overwrite)
    sessions = ImportReport()
    if source.transcripts:
        import_transcripts(source.transcripts, sender(space), LocalPlaces(project), sessions)
    elif project:
        sessions.warn("--project", "It is only for sessions, and there are none. Notes go by --folder.")
    return with_report(reply, sessions)


@contextmanager
def _progress_bar(source: ImportSource) -> Iterator[ImportSource]:
    """Yield the same source, changed to move a progress bar along as its files are read."""
    if not sys.stderr.isatty():
        yield source
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn

    columns = (SpinnerColumn(), *Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        # One file's reading says nothing of how far its import is, so there the bar only pulses.
        task = bar.add_task("Importing", total=None if source.single else len(source.files))
        read: set[str] = set()

        @contextmanager
        def open_counted(file: SourceFile) -> Iterator[IO[bytes]]:
            with file.opener() as stream:
                yield stream
            read.add(file.name)
            if len(read) < len(source.files):
                bar.update(task, completed=len(read))

        files = {
            name: replace(file, opener=partial(open_counted, file)) for name, file in source.files.items()
        }
        yield replace(source, files=files)
