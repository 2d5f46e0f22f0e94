"""Describes each client's settings file, and how an MCP server is spelled in it.

A hook imports this at every prompt, so what is slow to load, `dataclasses` included, is avoided or put off.
"""

import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memory_site.cli.connecting.parsing import Syntax

ServerEntry = dict[str, Any]

ENTRY_NAME = "memory"
# The keys that say how a server is reached, in any client. The other keys are the user's own choice.
CONNECTION_KEYS = (
    *("type", "url", "httpUrl", "headers", "http_headers", "bearer_token_env_var"),
    *("command", "args", "env", "cwd", "env_vars", "env_http_headers"),
)
_ENDPOINT = re.compile(r"/mcp(/\w+)?/?$")


class Http(NamedTuple):
    url: str  # Of the MCP endpoint.
    token: str

    def __repr__(self) -> str:
        return f"Http({self.url!r})"  # Without the secret.

    @property
    def server_url(self) -> str:
        return _ENDPOINT.sub("", self.url)


class Stdio(NamedTuple):
    command: str
    args: list[str]
    env: dict[str, str]

    def __repr__(self) -> str:
        return f"Stdio({self.command!r}, {self.args!r})"  # The settings may hold secrets.


ClientConnection = Http | Stdio


class Client(NamedTuple):
    name: str
    title: str
    file: str  # Under the home folder or, for an application, under the platform's folder for settings.
    is_application: bool = False
    moved_by: tuple[str, str] | None = None  # A variable that names another folder, and the file in that.
    syntax: Syntax = "JSON"
    section: str = "mcpServers"
    url_key: str | None = "url"  # None: its file can only name programs.
    headers_key: str = "headers"
    is_typed: bool = False  # Whether an entry names its transport.

    @property
    def path(self) -> Path:
        """The user's own settings file. A repository's is never used, because that gets committed."""
        if self.moved_by and (folder := os.environ.get(self.moved_by[0])):
            return Path(folder, self.moved_by[1]).expanduser().absolute()
        return (_settings_folder() if self.is_application else Path.home()) / self.file

    @property
    def folder(self) -> Path:
        """The client's own folder. Only Claude Code keeps its file outside of it, unless it was moved."""
        return Path.home() / ".claude" if self.path.parent == Path.home() else self.path.parent

    def entry(self, connection: ClientConnection) -> ServerEntry:
        if isinstance(connection, Stdio):
            kind, entry = "stdio", connection._asdict()
        else:
            headers = {"Authorization": f"Bearer {connection.token}"}
            kind, entry = "http", {str(self.url_key): connection.url, self.headers_key: headers}
        return {"type": kind, **entry} if self.is_typed else dict(entry)

    def connection(self, entry: object) -> ClientConnection | None:
        """Read how an entry reaches Memory, or return None if it is for another server."""
        if not isinstance(entry, Mapping):
            return None
        url, headers = entry.get(self.url_key) or entry.get("url"), entry.get(self.headers_key)
        match url, headers, entry:
            case str(), {"Authorization": str(credentials)}, _ if _ENDPOINT.search(url):
                return Http(url, credentials.removeprefix("Bearer "))
            case _, _, {"command": str(command), "args": ["mcp", *_] as args} if (
                Path(command).stem == "memory"
            ):
                env = entry.get("env")
                return Stdio(command, list(args), dict(env) if isinstance(env, Mapping) else {})
        return None

    def snippet(self, connection: ClientConnection, *, name: str = ENTRY_NAME) -> str:
        settings = {self.section: {name: self.entry(connection)}}
        if self.syntax == "TOML":
            import tomlkit

            return tomlkit.dumps(settings).strip()
        return json.dumps(settings, indent=2, ensure_ascii=False)


CLAUDE_CODE = Client(
    name="claude-code",
    title="Claude Code",
    file=".claude.json",
    moved_by=("CLAUDE_CONFIG_DIR", ".claude.json"),
    is_typed=True,
)
_OTHERS = [
    Client(
        name="claude-desktop",
        title="Claude Desktop",
        file="Claude/claude_desktop_config.json",
        is_application=True,
        url_key=None,
    ),
    Client(name="cursor", title="Cursor", file=".cursor/mcp.json"),
    Client(
        name="vscode",
        title="VS Code",
        file="Code/User/mcp.json",
        is_application=True,
        syntax="JSON with comments",
        section="servers",
        is_typed=True,
    ),
    Client(
        name="codex",
        title="Codex",
        file=".codex/config.toml",
        moved_by=("CODEX_HOME", "config.toml"),
        syntax="TOML",
        section="mcp_servers",
        headers_key="http_headers",
    ),
    Client(
        name="gemini",
        title="Gemini CLI",
        file=".gemini/settings.json",
        moved_by=("GEMINI_CLI_HOME", ".gemini/settings.json"),
        syntax="JSON with comments",
        url_key="httpUrl",
    ),
]
CLIENTS = {client.name: client for client in (CLAUDE_CODE, *_OTHERS)}


def flag_value(flag: str, words: list[str]) -> str | None:
    """Find a flag's value among the words of a command in a client's settings."""
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word == flag or word.startswith(f"{flag}="):
            return following if word == flag else word.partition("=")[2]
    return None


def _settings_folder() -> Path:
    if sys.platform == "darwin":  # Applications there ignore the XDG variables, which platformdirs obeys.
        return Path.home() / "Library" / "Application Support"
    import platformdirs

    return platformdirs.user_config_path(roaming=True)
