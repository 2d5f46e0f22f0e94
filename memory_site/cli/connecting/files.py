"""Changes one value in another program's settings file, and leaves the rest as it is."""

import os
import shlex
import subprocess
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from base.errors import Forbidden, InvalidArgument, Unavailable
from base.files import PRIVATE, atomic_write
from memory_site.cli.connecting import json_edits
from memory_site.cli.connecting.clients import Syntax

_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class SettingsFile:
    path: Path  # With links resolved, so that a link stays one.
    syntax: Syntax
    text: str | None  # None: there is no such file yet.
    settings: dict[str, Any]

    def get(self, *keys: str) -> Any:
        value: Any = self.settings
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                raise self.refusal(f"`{'.'.join(keys[:depth])}` should hold names and values")
            if key not in value:
                return None
            value = value[key]
        return value

    def text_with(self, keys: Sequence[str], value: object) -> str:
        if self.get(*keys) == value:
            return self.text or ""
        text = (self.text or "").removeprefix(_BYTE_ORDER_MARK)
        mark = (self.text or "").removesuffix(text)
        if self.syntax != "TOML":
            return mark + json_edits.set_value(_or_empty_object(text), keys, value)
        # TOML has many ways to spell a table, and an edit may move a setting into the wrong one.
        for edit in (_set_in_toml, _append_to_toml):
            with suppress(ValueError, TOMLKitError):
                if tomllib.loads(edited := edit(text, keys, value)) == _with(self.settings, keys, value):
                    return mark + edited
        raise self.refusal(f"it spells `{keys[0]}` in a way that cannot be added to")

    def refuse_if_committed(self) -> None:
        """Refuse a file that git does not ignore, since a secret in it could be pushed."""
        repository = next((folder for folder in self.path.parents if (folder / ".git").exists()), None)
        if repository and not all(_is_ignored(file, repository) for file in (self.path, self._backup_path())):
            raise Forbidden(
                f"{self.path} is in the git repository {repository}, so a secret there could get committed. "
                f"Have git untrack and ignore {shlex.quote(self.path.name + '*')}, or connect without a "
                "token: with --stdio, or with OAuth."
            )

    def save(self, text: str, *, is_secret: bool) -> Path | None:
        """Write the file after backing it up. Return the backup's path, or None if the file is new."""
        with _file_errors(self.path, "written"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            backup = None
            if self.text is not None:
                self.path.open("ab").close()  # Replacing a file would not notice that it is read-only.
                _write(backup := self._backup_path(), self.text, PRIVATE)
            _write(self.path, text, PRIVATE if is_secret or self.text is None else None)
        return backup

    def refusal(self, cause: str) -> InvalidArgument:
        return _unusable(self.path, cause)

    def _backup_path(self) -> Path:
        first = f"{self.path}.{datetime.now(UTC):%Y%m%d-%H%M%S}"
        paths = (Path(f"{first}-{number}.bak" if number > 1 else f"{first}.bak") for number in count(1))
        return next(path for path in paths if not path.exists())


def read_settings(path: Path, syntax: Syntax) -> SettingsFile:
    path = Path(os.path.realpath(path))
    try:
        with _file_errors(path, "read"):
            text = path.read_bytes().decode() if path.exists() else None
        body = (text or "").removeprefix(_BYTE_ORDER_MARK)
        if syntax == "TOML":
            settings = tomllib.loads(body)
        else:
            settings = json_edits.parse(_or_empty_object(body), comments=syntax != "JSON")
    except (ValueError, RecursionError) as error:
        raise _unusable(path, f"it is not valid {syntax} ({error})") from None
    if not isinstance(settings, dict):
        raise _unusable(path, "it should hold names and values")
    return SettingsFile(path, syntax, text, settings)


def _or_empty_object(text: str) -> str:
    return text if text.strip() else "{}\n"


def _set_in_toml(text: str, keys: Sequence[str], value: Any) -> str:
    table: Any = (document := tomlkit.parse(text))
    for key in keys[:-1]:
        table = table.setdefault(key, tomlkit.table(is_super_table=True))
    entry = tomlkit.inline_table() if isinstance(table, InlineTable) else tomlkit.table()
    entry = table.setdefault(keys[-1], entry)
    for name in set(entry) - set(value):
        del entry[name]
    # Key by key, so that the comments in an entry that is there already stay.
    for name, part in value.items():
        if entry.get(name) != part:
            entry[name] = _inline(part) if isinstance(part, dict) else part
    return tomlkit.dumps(document)


def _append_to_toml(text: str, keys: Sequence[str], value: Any) -> str:
    return f"{text}\n{_set_in_toml('', keys, value)}"


def _inline(values: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table


def _with(settings: dict[str, Any], keys: Sequence[str], value: object) -> dict[str, Any]:
    first, *rest = keys
    return settings | {first: _with(settings.get(first, {}), rest, value) if rest else value}


def _is_ignored(file: Path, repository: Path) -> bool:
    """Ask git whether it ignores a file. A tracked file is not ignored, nor is any if git cannot be asked."""
    try:
        words = ["git", "check-ignore", "--quiet", "--", str(file)]
        return subprocess.run(words, cwd=repository, capture_output=True).returncode == 0
    except OSError:
        return False


def _write(path: Path, text: str, mode: int | None) -> None:
    # The draft is named after the file, so that the pattern by which git ignores the file covers it too.
    with atomic_write(path, mode=mode, draft_prefix=f"{path.name}.") as output:
        output.write(text.encode())


@contextmanager
def _file_errors(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(
            f"{path} cannot be {verb}: {error.strerror}. Leave out --write, and add the entry yourself."
        ) from None


def _unusable(path: Path, cause: str) -> InvalidArgument:
    return InvalidArgument(
        f"{path} was left as it is, because {cause}. "
        "Mend it, or leave out --write and add the entry yourself."
    )
