"""Describes each client's settings file, and how an MCP server is spelled in it."""

import json
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import platformdirs
import tomlkit

ServerEntry = dict[str, Any]
Syntax = Literal["JSON", "JSON with comments", "TOML"]

ENTRY_NAME = "memory"
# The keys that say how a server is reached, in any client. The other keys are the user's own choice.
CONNECTION_KEYS = (
    *("type", "url", "httpUrl", "headers", "http_headers", "bearer_token_env_var"),
    *("command", "args", "env", "cwd", "env_vars", "env_http_headers"),
)
_ENDPOINT = re.compile(r"/mcp(/\w+)?/?$")


@dataclass(frozen=True)
class Http:
    url: str  # Of the MCP endpoint.
    token: str = field(repr=False)

    @property
    def server_url(self) -> str:
        return _ENDPOINT.sub("", self.url)


@dataclass(frozen=True)
class Stdio:
    command: str
    args: list[str]
    env: dict[str, str] = field(repr=False)


ClientConnection = Http | Stdio


@dataclass(frozen=True, kw_only=True)
class Client:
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

    def entry(self, connection: ClientConnection) -> ServerEntry:
        if isinstance(connection, Stdio):
            kind, entry = "stdio", vars(connection)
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


def _settings_folder() -> Path:
    if sys.platform == "darwin":  # Applications there ignore the XDG variables, which platformdirs obeys.
        return Path.home() / "Library" / "Application Support"
    return platformdirs.user_config_path(roaming=True)
