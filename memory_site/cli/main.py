"""Finds the command that was asked for and turns its refusals into an exit status."""

import argparse
import io
import os
import sys
from importlib import import_module

from base.errors import Refusal
from base.release import VERSION
from memory_site.startup import configure_django

# Each command's module and summary. For `backup`, the module has `add_backup_arguments(parser)` and
# `run_backup(arguments)`. Only the module of the command that was asked for is imported, for a quick start.
COMMANDS = {
    "serve": ("serving", "Serve the UI, REST and MCP"),
    "mcp": ("serving", "Serve MCP over standard input and output"),
    "setup": ("setup", "Connect the installed clients, and start the server at login"),
    "connect": ("connect", "Set up an agent's client"),
    "disconnect": ("connect", "Remove Memory from a client, and revoke its token"),
    "hook": ("hook", "Answer the event that a client sends on standard input"),
    "service": ("service", "Start the server at login, or stop doing so"),
    "space": ("access", "Create, list, rename and delete spaces"),
    "token": ("access", "Create, list and revoke tokens"),
    "password": ("access", "Set the password of the owner or another user"),
    "import": ("import_", "Import Markdown, transcripts, an export, a work log or a graph file"),
    "sync": ("sync", "Keep a folder of notes and Memory the same, in both directions"),
    "export": ("export", "Export a space as Markdown, a graph file or a work log"),
    "search": ("documents", "Search by words and by meaning"),
    "read": ("documents", "Print a document"),
    "write": ("documents", "Write a document from standard input"),
    "context": ("documents", "Print the briefing that an agent would get"),
    "recall": ("recall", "Print what Memory would add to a prompt, if it is confident"),
    "undo": ("undo", "Take back what one actor changed since a time"),
    "review": ("review", "List conflicts, duplicates and broken links, or settle one"),
    "project": ("project", "Name a folder's project, list projects, and merge or rename them"),
    "sessions": ("sessions", "Import past sessions from agents' clients, list them and forget them"),
    "redact": ("redaction", "Replace the text on standard input everywhere, history included"),
    "scrub": ("redaction", "Wipe what was destroyed from the database's files"),
    "reindex": ("storage", "Derive links, passages and vectors again"),
    "backup": ("storage", "Save everything in one file, while servers keep running"),
    "restore-backup": ("storage", "Restore a backup, from any engine or earlier release"),
    "doctor": ("storage", "Check the database, the index, the model, the disk and the settings"),
    "migrate": ("storage", "Bring the database up to this release, as every start does"),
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


def load_command(command: str, parser: argparse.ArgumentParser) -> None:
    """Give a parser the command's arguments, and the function that runs it."""
    module = import_module(f"memory_site.cli.commands.{COMMANDS[command][0]}")
    name = command.replace("-", "_")
    getattr(module, f"add_{name}_arguments")(parser)
    parser.set_defaults(run=getattr(module, f"run_{name}"))


def _dispatch(words: list[str]) -> int | None:
    name = words[0] if words else ""
    if name == "hook":  # It runs at every prompt, and has no time to build the other commands' parsers.
        import_module("memory_site.cli.commands.hook").main(words, COMMANDS[name][1])
        return None
    if name in DJANGO_COMMANDS:
        from django.core.management import execute_from_command_line

        configure_django()
        execute_from_command_line(["memory", *words])
        return None

    parser = argparse.ArgumentParser(prog="memory", description="One memory that all of your agents share.")
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    subparsers = parser.add_subparsers(metavar="COMMAND")
    for command, (_, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(command, help=summary, description=summary)
        if command == name:
            load_command(command, subparser)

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
