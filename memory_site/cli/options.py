"""Defines the flags that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any


def add_space_option(parser: ArgumentParser) -> None:
    parser.add_argument("--space", default="default", help="the space to act in (default: default)")


def add_operation_options(parser: ArgumentParser) -> None:
    """Add the flags of every command that calls an operation and shows its reply."""
    parser.add_argument("--json", action="store_true", help="print the operation's reply")
    add_space_option(parser)


def add_zone_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--time-zone", metavar="ZONE", help="where days and times are, like Asia/Tokyo (default: UTC)"
    )


def add_file_options(parser: ArgumentParser) -> None:
    """Add the flags of the commands that read a folder of notes."""
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out what matches, as a line in .gitignore would; may be repeated",
    )
    parser.add_argument(
        "--encoding",
        default="",
        metavar="E",
        help="the encoding of files that are not UTF-8, such as cp1251 (default: detect it)",
    )


def values_of(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names}


def disk_path(text: str) -> Path:
    """Parse a path. An empty one is refused, since a script's unset variable must not mean this folder."""
    if not text:
        raise ArgumentTypeError("it is empty; give . for the working directory")
    try:
        return Path(text).expanduser()
    except RuntimeError:  # A name that merely starts with a tilde.
        return Path(text)


def between(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) <= highest:
            raise ArgumentTypeError(f"give a whole number from {lowest} to {highest}")
        return int(text)

    return parse
