"""`memory export` saves a space to a folder, a file or standard output."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from base.errors import Conflict, InvalidArgument
from base.files import atomic_write, remove_abandoned_drafts
from base.text import counted
from memory_site.cli.caller import run_here
from memory_site.cli.options import add_space_option, disk_path
from memory_site.cli.remote import remote_server
from operations.transfer.export_formats import FORMATS
from operations.transfer.exports.unpacking import require_export_folder, unpack_export


def add_export_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", type=disk_path, help="a folder or a .zip for markdown, else a file; - is standard output"
    )
    parser.add_argument("--format", choices=FORMATS, default="markdown", help="(default: markdown)")
    add_space_option(parser)


def run_export(arguments: Namespace) -> None:
    path: Path = arguments.path
    try:
        if str(path) == "-":
            with _exported(arguments) as content:
                shutil.copyfileobj(content, sys.stdout.buffer)
        elif arguments.format == "markdown" and path.suffix.lower() != ".zip":
            require_export_folder(path)
            with _exported(arguments) as archive:
                files = unpack_export(archive, path)
            notes = sum(file.is_note for file in files)
            others = f", {counted(len(files) - notes, 'attachment')}" if notes < len(files) else ""
            print(f"Exported {counted(notes, 'note')}{others} and the manifest to {path}.")
        elif path.exists() and not path.is_file():
            raise Conflict(f"{path} is not a file. Name a file to write, or - for standard output.")
        else:
            with _exported(arguments) as content:
                path.parent.mkdir(parents=True, exist_ok=True)
                remove_abandoned_drafts(path.parent)
                with atomic_write(path) as output:
                    shutil.copyfileobj(content, output)
            print(f"Exported to {path}.")
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidArgument(f"The export to {path} failed: {error.strerror}.") from None


@contextmanager
def _exported(arguments: Namespace) -> Iterator[IO[bytes]]:
    if server := remote_server(arguments.space):
        with TemporaryFile() as content:
            server.download("/api/export", {"format": arguments.format}, content)
            content.seek(0)
            yield content
    else:
        reply = run_here("operations.transfer.exporting:export", arguments.space, format=arguments.format)
        with reply.file as content:
            yield content
