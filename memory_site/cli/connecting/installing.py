"""Writes a connection, and the start hook, into a client's own settings files."""

import re

from base.errors import Conflict
from memory_site.cli.connecting.clients import CONNECTION_KEYS, ClientConnection, Http
from memory_site.cli.connecting.connections import ConnectOptions, holds_secret, open_connection
from memory_site.cli.connecting.files import SettingsFile, read_settings
from memory_site.cli.connecting.hook import hook_settings, text_with_hook

_TOKEN = re.compile(r"mem_[0-9a-f]{32}")


def install(options: ConnectOptions, *, entry_name: str, hooks: bool, replace: bool) -> list[str]:
    """Write the settings and return lines that say what was done. Every refusal comes before any write."""
    client, keys = options.client, (options.client.section, entry_name)
    present = client.connection(read_settings(client.path, client.syntax).get(*keys))
    with open_connection(options, present=present) as (connection, description):
        # Read again: opening the store took a moment, and a client that is running writes here too.
        file = read_settings(client.path, client.syntax)
        old = file.get(*keys)
        is_ours = _is_memory(present, connection)
        if old is not None and not (is_ours or replace):
            raise Conflict(
                f"{file.path} has another server named {entry_name}. "
                "Keep both with --entry NAME, or give --replace."
            )
        kept = {key: value for key, value in old.items() if key not in CONNECTION_KEYS} if is_ours else {}
        text = file.text_with(keys, client.entry(connection) | kept)
        if is_secret := holds_secret(connection):
            file.refuse_if_committed()
        hooked = [_add_hook(entry_name)] if hooks else []  # First: without its entry, a hook does nothing.
        saved = _save(file, text, f"the server {entry_name}", is_secret=is_secret)
    return [saved, *hooked, f"Restart {client.title}. {description}"]


def _add_hook(entry_name: str) -> str:
    file = hook_settings()
    return _save(file, text_with_hook(file, entry_name), "the start hook", is_secret=False)


def _is_memory(present: ClientConnection | None, new: ClientConnection) -> bool:
    """Whether an entry is ours. Other servers are named `memory` too, and their addresses end in /mcp."""
    if not isinstance(present, Http):
        return present is not None
    same_server = isinstance(new, Http) and new.server_url == present.server_url
    return same_server or bool(_TOKEN.fullmatch(present.token))


def _save(file: SettingsFile, text: str, what: str, *, is_secret: bool) -> str:
    if text == file.text:
        return f"{file.path} has {what} already."
    backup = file.save(text, is_secret=is_secret)
    return f"Wrote {what} to {file.path}" + (f" (backup: {backup.name})." if backup else ".")
