"""Installs and runs Claude Code's start hook, which puts the briefing in front of each session.

Its settings file is often shared, so the hook holds no token. It looks up the server's entry when it runs.
"""

import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from base.errors import Refusal
from memory_site.cli.connecting.clients import CLAUDE_CODE, ENTRY_NAME, ClientConnection, Http
from memory_site.cli.connecting.events import read_event
from memory_site.cli.connecting.files import SettingsFile, read_settings
from memory_site.cli.folder_project import AUTO, working_folder

SERVER_SECONDS = 3
LOCAL_SECONDS = 8  # Django and the embedding model are loaded first.
_EVENT = ("hooks", "SessionStart")
_COMMAND = " context --hook"


def own_program() -> Path:
    """Return the full path of `memory`, because a client started from the desktop has another PATH."""
    started = Path(sys.argv[0]).absolute()
    folder = started.parent if started.stem == "memory" else Path(sysconfig.get_path("scripts"))
    return folder / ("memory.exe" if sys.platform == "win32" else "memory")


def hook_settings() -> SettingsFile:
    folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    return read_settings(folder / "settings.json", "JSON")


def text_with_hook(file: SettingsFile, entry_name: str) -> str:
    """Add the hook to the file's text. One that is there keeps its flags, and gets the current program."""
    groups = deepcopy(file.get(*_EVENT) or [])
    if not isinstance(groups, list):
        raise file.refusal("`hooks.SessionStart` should be a list")
    program = shlex.quote(own_program().as_posix())
    ours = [hook for hook in _hooks_in(groups) if _entry_of(hook["command"]) == entry_name]
    for hook in ours:
        hook["command"] = program + hook["command"][hook["command"].index(_COMMAND) :]
    if not ours:
        command = program + _COMMAND + ("" if entry_name == ENTRY_NAME else f" --entry {entry_name}")
        groups.append({"hooks": [{"type": "command", "command": command, "timeout": LOCAL_SECONDS + 2}]})
    return file.text_with(_EVENT, groups)


def briefing(entry_name: str, *, query: str, flags: list[str]) -> str:
    """Return the briefing for the session's project, or nothing if that fails or takes long."""
    with suppress(Refusal, OSError, TypeError, ValueError, subprocess.SubprocessError):
        file = read_settings(CLAUDE_CODE.path, CLAUDE_CODE.syntax)
        if connection := CLAUDE_CODE.connection(file.get(CLAUDE_CODE.section, entry_name)):
            return _briefing_in(_session_folder(read_event()), connection, query=query, flags=flags)
    return ""


def _briefing_in(folder: Path, connection: ClientConnection, *, query: str, flags: list[str]) -> str:
    if isinstance(connection, Http):
        settings = {"MEMORY_SERVER_URL": connection.server_url, "MEMORY_TOKEN": connection.token}
        seconds, project = SERVER_SECONDS, AUTO
    else:
        settings, seconds = connection.env | {"MEMORY_SERVER_URL": ""}, LOCAL_SECONDS
        flags = [f"--space={_value_of('--space', connection.args) or 'default'}", *flags]
        project = _value_of("--project", connection.args) or AUTO
    # In a process of its own, which can be ended whatever it is waiting for.
    return subprocess.run(
        [own_program(), "context", f"--project={project}", *flags, "--", query],
        cwd=folder,
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=seconds,
        check=True,
    ).stdout


def _session_folder(event: dict[str, Any]) -> Path:
    named = (event.get("cwd"), os.environ.get("CLAUDE_PROJECT_DIR"))
    return next(
        (Path(one) for one in named if isinstance(one, str) and one and Path(one).is_dir()), working_folder()
    )


def _hooks_in(groups: list[Any]) -> Iterator[dict[str, Any]]:
    for group in groups:
        match group:
            case {"hooks": list(hooks)}:
                yield from (h for h in hooks if isinstance(h, dict) and isinstance(h.get("command"), str))


def _entry_of(command: str) -> str | None:
    """Return the name of the entry that a hook's command uses, or None for another program's hook."""
    program, found, flags = command.partition(_COMMAND)
    is_ours = found and Path(program.strip("'\"")).stem == "memory"
    return _value_of("--entry", flags.split()) or ENTRY_NAME if is_ours else None


def _value_of(flag: str, words: list[str]) -> str | None:
    return words[words.index(flag) + 1] if flag in words[:-1] else None
