"""Prints the sections of the record that can only be seen from inside a process of Memory.

It runs as a process of its own, because it patches the standard library. Its arguments are page addresses
to try besides those that the URL patterns spell out.
"""

import argparse
import json
import os
import pkgutil
import re
import runpy
import sys
from contextlib import suppress
from unittest.mock import patch

import django
from django.contrib.admindocs.utils import remove_non_capturing_groups, replace_named_groups
from django.core.management import CommandParser, get_commands
from django.urls import Resolver404, URLResolver, get_resolver, resolve

from tests.releases.interface.record import entry
from tests.support.installation import MEMORY

# Deployments import the first two, and released migrations the others.
MODULES = [
    "memory_site.settings",
    "memory_site.asgi:application",
    "spaces.keys:KeyField",
    "search.engines:engine",
]

# Addresses that a regular expression matches without spelling them out.
UNSPELLED = ["/demo", "/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"]


def settings():
    """Start Django, and note which of Memory's environment variables it reads."""
    environ = type(os.environ)
    with patch.object(environ, "__getitem__", autospec=True, side_effect=environ.__getitem__) as read:
        django.setup()
    names = {call.args[1] for call in read.call_args_list}
    return {name: entry() for name in names if name.startswith(("MEMORY_", "TURSO_"))}


def modules():
    found = {}
    for name in MODULES:
        with suppress(ImportError, AttributeError):
            pkgutil.resolve_name(name)
            found[name] = entry()
    return found


def pages(known):
    addresses = {*known, *UNSPELLED, *_examples(get_resolver().url_patterns, "/")}
    return {
        address: entry() for address in addresses if not address.startswith("/api/") and _resolves(address)
    }


def _examples(patterns, prefix):
    """Yield an address for each URL pattern."""
    for pattern in patterns:
        text = remove_non_capturing_groups(str(pattern.pattern).replace(r"(?:/|\Z)", "/"))
        text = re.sub(r"\\Z|[\\^$?]", "", replace_named_groups(text))
        text = re.sub(r"<path:path>", "a/b", text).replace("<app_label>", "documents")
        address = prefix + re.sub(r"<[^>]+>", "1", text)
        if isinstance(pattern, URLResolver):
            yield from _examples(pattern.url_patterns, address)
        else:
            yield address


def _resolves(address):
    try:
        # The admin has a last pattern that matches everything, and answers 404.
        return resolve(address).func.__name__ != "catch_all_view"
    except Resolver404:
        return False


def commands():
    top = _parser_for()
    entries = _parser_entries("memory", top)
    own = [name for action in top._actions if action.nargs == argparse.PARSER for name in action.choices]
    for name in own:  # A command's arguments are only added when it is the one that was asked for.
        entries |= _parser_entries("memory", _parser_for(name))
    passed_to_django = [name for name in get_commands() if isinstance(_parser_for(name), CommandParser)]
    return entries | {f"memory {name}": entry() for name in passed_to_django}


class _AboutToParse(BaseException):
    pass


def _parser_for(*words):
    """Run `manage.py` up to the moment at which it would parse its arguments."""

    def stop(parser, *_):
        raise _AboutToParse(parser)

    with patch.object(argparse.ArgumentParser, "parse_args", stop), patch("sys.argv", ["memory", *words]):
        try:
            runpy.run_path(MEMORY[-1], run_name="__main__")
        except _AboutToParse as stopped:
            return stopped.args[0]
    raise AssertionError(f"`memory {' '.join(words)}` did not use argparse.")


def _parser_entries(name, parser):
    entries = {name: entry()}
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        required = action.required and action.nargs != "*"  # Python 3.11 calls `*` required.
        for word in action.option_strings or [f"#{positionals.index(action) + 1}"]:
            entries[f"{name} {word}"] = entry(types=_counts(action), values=action.choices, required=required)
        if action.nargs == argparse.PARSER:
            for word, subparser in action.choices.items():
                entries |= _parser_entries(f"{name} {word}", subparser)
    return entries


def _counts(action):
    """How many values an argument takes, which stands in for its type."""
    if action.nargs == 0:
        return ["no value"]
    repeats = action.nargs in ("*", "+") or isinstance(action, argparse._AppendAction)
    return ["one value", "several values"] if repeats else ["one value"]


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "memory_site.settings"
    sections = {"settings": settings(), "pages": pages(sys.argv[1:]), "commands": commands()}
    print(json.dumps(sections | {"modules": modules()}))
