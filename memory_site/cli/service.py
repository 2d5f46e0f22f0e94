"""Starts the server at login, with a systemd user unit or a launchd agent."""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from base.errors import Unavailable
from base.files import PRIVATE, atomic_write
from memory_site.cli.connecting.files import refuse_if_committed
from memory_site.cli.program import own_program
from memory_site.config import read_config
from memory_site.server.listening import DEFAULT_PORT, is_taken, url_host
from memory_site.storage.data_folder import last_address, note_address, open_data_folder

MANAGER_SECONDS = 30
_HOST = "127.0.0.1"
# The settings of a command that calls a server, which mean nothing to the server itself.
_OF_CALLERS = ("MEMORY_SERVER_URL", "MEMORY_TOKEN", "MEMORY_PROJECT", "MEMORY_CAPTURE")
_SECRET_ENDINGS = ("_KEY", "_TOKEN", "_PASSWORD", "_HASH", "_DATABASE_URL", "_EMBEDDING_URL", "_LLM_URL")


class Systemd:
    unit = "memory.service"
    log = f"`journalctl --user -u {unit}`"

    @property
    def path(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user", self.unit)

    def is_there(self) -> bool:
        return _ask("systemctl", "--user", "show-environment")

    def is_running(self) -> bool:
        return _ask("systemctl", "--user", "is-active", self.unit)

    def text(self, command: list[str], settings: dict[str, str]) -> str:
        lines = [
            "[Unit]\nDescription=Memory, the memory server that AI agents share\n\n[Service]",
            *(f"Environment={_quote(f'{name}={value}')}" for name, value in settings.items()),
            f"ExecStart={' '.join(map(_quote, command))}",
            # Only the main process is told to stop. It lets its workers finish their requests.
            "KillMode=mixed\nRestart=on-failure\nRestartSec=10\n\n[Install]\nWantedBy=default.target\n",
        ]
        return "\n".join(lines)

    def start(self, *, again: bool) -> None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", "--now", self.unit)
        if again:
            _run("systemctl", "--user", "restart", self.unit)

    def stop(self) -> None:
        _ask("systemctl", "--user", "disable", "--now", self.unit)


class Launchd:
    label = "memory.server"

    @property
    def path(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"{self.label}.plist"

    @property
    def log(self) -> str:
        return str(Path.home() / "Library/Logs/memory.log")

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    def is_there(self) -> bool:
        return _ask("launchctl", "print", self._domain)

    def is_running(self) -> bool:
        with suppress(Unavailable):
            return "state = running" in _run("launchctl", "print", f"{self._domain}/{self.label}")
        return False

    def text(self, command: list[str], settings: dict[str, str]) -> str:
        agent = {
            "Label": self.label,
            "ProgramArguments": command,
            "EnvironmentVariables": settings,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "StandardOutPath": self.log,
            "StandardErrorPath": self.log,
        }
        return plistlib.dumps(agent).decode()

    def start(self, *, again: bool) -> None:
        if again or not self.is_running():
            self.stop()  # launchd reads the file only when it loads the agent.
            _run("launchctl", "bootstrap", self._domain, str(self.path))

    def stop(self) -> None:
        _ask("launchctl", "bootout", f"{self._domain}/{self.label}")


class Address(NamedTuple):
    host: str
    port: int

    @property
    def url(self) -> str:
        return f"http://{url_host(self.host)}:{self.port}"

    @property
    def words(self) -> list[str]:
        """The words after `memory` that serve here."""
        return ["serve", *(["--host", self.host] if self.host != _HOST else []), "--port", str(self.port)]

    @property
    def by_hand(self) -> str:
        return (
            "There is no systemd or launchd for this user here, so Memory cannot be started at login. "
            f"Start it with `memory {' '.join(self.words)}`, and leave that running."
        )


def service_manager() -> Systemd | Launchd:
    return Launchd() if sys.platform == "darwin" else Systemd()


def choose_address(host: str | None = None, port: int | None = None) -> Address:
    """Choose the port at which this data folder was last served, or else the first free one from 8000 on."""
    host, last = host or _HOST, urlsplit(last_address(read_config().data_dir))
    if port := port or (last.port if last.scheme == "http" else None):
        return Address(host, port)
    # Behind a proxy, the last address does not tell the port. What holds the usual one is then Memory.
    free = (
        port for port in range(DEFAULT_PORT, DEFAULT_PORT + 100) if last.scheme or not is_taken(host, port)
    )
    return Address(host, next(free, DEFAULT_PORT))


def install_service(address: Address) -> list[str]:
    """Write the service and start it. Return lines that say what was done."""
    manager, config = service_manager(), read_config()
    if not manager.is_there():
        raise Unavailable(address.by_hand)
    settings = _server_settings()
    if any(name.endswith(_SECRET_ENDINGS) for name in settings):
        refuse_if_committed(Path(os.path.realpath(manager.path)), otherwise="unset the secret settings")
    text = manager.text([str(own_program()), *address.words], settings).encode(errors="surrogateescape")
    is_served_otherwise = is_taken(*address) and not manager.is_running()
    try:
        before = manager.path.read_bytes() if manager.path.exists() else None
        if text != before:
            manager.path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(Path(os.path.realpath(manager.path)), mode=PRIVATE) as output:
                output.write(text)
    except OSError as error:
        raise Unavailable(f"{manager.path} cannot be written: {error.strerror}.") from None
    note_address(open_data_folder(config.data_dir), config.public_url or address.url)
    manager.start(again=before not in (None, text))
    lines = [f"{manager.path} is there already." if text == before else f"Wrote {manager.path}."]
    if is_served_otherwise:
        lines.append(
            f"Port {address.port} is in use, perhaps by `memory serve`. The service starts once it is free."
        )
    return [*lines, f"Memory starts at login, at {address.url}. Its log is in {manager.log}."]


def is_service_running() -> bool:
    manager = service_manager()
    return manager.path.exists() and manager.is_running()


def uninstall_service() -> str:
    manager = service_manager()
    if not manager.path.exists():
        return "The service is not installed."
    manager.stop()
    try:
        manager.path.unlink()
    except OSError as error:
        raise Unavailable(f"{manager.path} cannot be removed: {error.strerror}.") from None
    return f"Stopped the service and removed {manager.path}. Your data stays."


def service_status() -> str:
    manager = service_manager()
    if not manager.path.exists():
        return "The service is not installed. `memory service install` starts the server at login."
    state = "running" if manager.is_running() else "not running"
    return f"The service is installed at {manager.path}, and is {state}. Its log is in {manager.log}."


def _server_settings() -> dict[str, str]:
    """Gather the server's settings from this process, so that the service opens the same store."""
    config = read_config()
    settings = {
        name: value
        for name, value in sorted(os.environ.items())
        if name.startswith(("MEMORY_", "TURSO_")) and name not in _OF_CALLERS and value
    }
    # The service starts in another folder.
    paths = {"MEMORY_DATA_DIR": config.data_dir, "MEMORY_KNOWLEDGE_DIR": config.knowledge_dir}
    return settings | {name: str(path) for name, path in paths.items() if path}


def _quote(word: str) -> str:
    """Spell one word of a unit file."""
    word = word.replace("%", "%%")
    if re.fullmatch(r"[\w/.:=%+-]+", word):
        return word
    return (
        '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'
    )


def _ask(*words: str) -> bool:
    with suppress(Unavailable):
        _run(*words)
        return True
    return False


def _run(*words: str) -> str:
    try:
        done = subprocess.run(
            words,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=MANAGER_SECONDS,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise Unavailable(f"`{' '.join(words)}` failed: {error}") from None
    if done.returncode:
        raise Unavailable(f"`{' '.join(words)}` failed: {done.stderr.strip() or done.returncode}")
    return done.stdout
