"""Finds the command that was asked for and turns its refusals into an exit status."""

import argparse
import io
import os
import sys
from importlib import import_module

from base.errors import Refusal
from base.release import VERSION
from memory_site.startup import configure_django

# Each command's module and summary. A module has `add_arguments(parser)` and `run(arguments)`.
COMMANDS = {
    "serve": ("serve", "Serve the UI, REST and MCP"),
    "mcp": ("mcp", "Serve MCP over standard input and output"),
    "connect": ("connect", "Set up an agent's client"),
    "space": ("space", "Create and list spaces"),
    "token": ("token", "Create, list and revoke tokens"),
    "password": ("password", "Set the password of the owner or another user"),
    "import": ("import_", "Import Markdown, an export, a work log or a graph file"),
    "export": ("export", "Export a space as Markdown, a graph file or a work log"),
    "search": ("search", "Search by words and by meaning"),
    "read": ("read", "Print a document"),
    "write": ("write", "Write a document from standard input"),
    "context": ("context", "Print the briefing that an agent would get"),
    "undo": ("undo", "Take back what one actor changed since a time"),
    "reindex": ("reindex", "Derive links, passages and vectors again"),
    "backup": ("backup", "Save everything in one file, while servers keep running"),
    "restore-backup": ("restore_backup", "Restore a backup, from any engine or earlier release"),
    "doctor": ("doctor", "Check the database, the index, the model, the disk and the settings"),
    "migrate": ("migrate", "Bring the database up to this release, as every start does"),
}

# Django's own commands that make sense here. The rest could bypass versions, or destroy data.
DJANGO_COMMANDS = {"check", "dbshell", "makemigrations", "shell", "showmigrations", "sqlmigrate"}

REFUSED = 1
INTERRUPTED = 130


def main() -> None:
    _speak_utf8()
    try:
        sys.exit(_dispatch(sys.argv[1:]))
    except Refusal as refusal:
        print(f"memory: {refusal.message}", file=sys.stderr)
        sys.exit(REFUSED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again while it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch(words: list[str]) -> int | None:
    name = words[0] if words else ""
    if name in DJANGO_COMMANDS:
        from django.core.management import execute_from_command_line

        configure_django()
        execute_from_command_line(["memory", *words])
        return None

    parser = argparse.ArgumentParser(prog="memory", description="One memory that all of your agents share.")
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    subparsers = parser.add_subparsers(metavar="COMMAND")
    for command, (module_name, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(command, help=summary, description=summary)
        if command == name:
            module = import_module(f"memory_site.cli.commands.{module_name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)

    arguments = parser.parse_args(words)
    if arguments.version:
        print(VERSION)
        return None
    if "run" not in arguments:
        parser.error("name a command; `memory --help` lists them")
    status: int | None = arguments.run(arguments)
    return status


def _speak_utf8() -> None:
    """Make the output UTF-8 with untouched line endings, so that content comes out byte for byte."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
