"""`memory hook` answers a client's events. Any status but 0 would disturb the client, or block a prompt."""

import gc
import json
import os
import sys
from argparse import ArgumentParser, HelpFormatter, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from memory_site.cli.connecting.clients import CLAUDE_CODE, ENTRY_NAME
from memory_site.cli.connecting.hook_formats import HOOK_FORMATS
from memory_site.cli.hooks.answering import answer
from memory_site.cli.hooks.asking import briefing
from memory_site.cli.hooks.events import read_event
from memory_site.cli.hooks.link import Link, entry_link, find_link

PLAIN_HOOK_SECONDS = 3


def add_hook_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("client", choices=HOOK_FORMATS)
    add = parser.add_argument
    add("--capture", action="store_true", help="also store the session's new turns")
    add("--entry", default=ENTRY_NAME, help="Memory's name in the client (default: memory)")
    add("--project", help="in place of the folder's project")
    add("--persona", help="the briefing's persona")
    add("--budget", type=int, metavar="TOKENS", help="the briefing's size (default: 2000)")


class _LenientParser(ArgumentParser):
    """Goes on past a flag that it does not know, such as one kept from an earlier release's hook."""

    def error(self, message: str) -> None:  # type: ignore[override]
        _complain(message)


def main(words: list[str], summary: str) -> None:
    """Run `memory hook`, whatever goes wrong. What does is written to standard error."""
    gc.freeze()  # Python then spends no time on these modules when it looks for garbage, as it does at exit.
    fixed_width = partial(HelpFormatter, width=100)  # To ask for the terminal's width is slow.
    parser = _LenientParser(prog="memory", formatter_class=fixed_width)
    commands = parser.add_subparsers(parser_class=ArgumentParser)
    # No abbreviations, so that a slip cannot switch capture on.
    add_hook_arguments(
        commands.add_parser("hook", description=summary, formatter_class=fixed_width, allow_abbrev=False)
    )
    try:
        run_hook(parser.parse_args(words))
    except (SystemExit, KeyboardInterrupt):
        pass  # The parser has said what is wrong.
    except Exception as error:
        _complain(f"{type(error).__name__}: {error}")
    for stream in (sys.stdout, sys.stderr):
        try:
            if stream:
                stream.flush()
        except OSError:
            os._exit(0)  # Python would try again while it exits, and then change the status.


def run_hook(arguments: Namespace) -> None:
    hooks, event = HOOK_FORMATS[arguments.client], read_event()
    # Cursor also runs Claude Code's hooks. It is served by its own alone.
    is_for_us = event.name in hooks.events and (hooks.is_flat or not event.is_from_cursor)
    link = find_link(hooks.client, arguments.entry) if is_for_us else None
    with _leaving_no_thread(link):
        print(json.dumps(answer(hooks, event, link, arguments) if link else hooks.reply(event.name)))


def print_plain_briefing(entry_name: str, **options: Any) -> None:
    """Run `memory context --hook`, which prints Claude Code's briefing as it is, or else nothing at all."""
    if link := entry_link(CLAUDE_CODE, entry_name):
        link.seconds = max(link.seconds, PLAIN_HOOK_SECONDS)
        with _leaving_no_thread(link), suppress(Exception):
            if text := briefing(link, read_event().folder, **options):
                print(text)


@contextmanager
def _leaving_no_thread(link: Link | None) -> Iterator[None]:
    """End the process after the block if a call was given up, without waiting for what that call started."""
    try:
        yield
    finally:
        if link and link.has_timed_out:
            with suppress(OSError, AttributeError):
                sys.stdout.flush()
            os._exit(0)


def _complain(message: str) -> None:
    with suppress(OSError, AttributeError):  # The stream may be closed or absent.
        sys.stderr.write(f"memory hook: {message}\n")
