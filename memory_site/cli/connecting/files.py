"""Changes values in another program's settings file, and leaves the rest as it is."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from difflib import SequenceMatcher
from itertools import count
from pathlib import Path
from typing import Any, cast

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from base.errors import Forbidden, InvalidArgument, Unavailable
from base.files import PRIVATE, atomic_write
from memory_site.cli.connecting import json_edits
from memory_site.cli.connecting.json_edits import Key
from memory_site.cli.connecting.parsing import BYTE_ORDER_MARK, Syntax, parse


@dataclass(frozen=True)
class SettingsFile:
    """A settings file with the edits that have been made to it. Nothing is written until it is saved."""

    path: Path  # With links resolved, so that a link stays one.
    syntax: Syntax
    saved_text: str | None  # None: there is no such file yet.
    text: str
    settings: dict[str, Any]

    @property
    def is_edited(self) -> bool:
        return self.text != (self.saved_text or "")

    def get(self, *keys: Key) -> Any:
        value: Any = self.settings
        for depth, key in enumerate(keys):
            if not isinstance(value, dict if isinstance(key, str) else list):
                wanted = "hold names and values" if isinstance(key, str) else "be a list"
                raise self.refusal(f"`{'.'.join(map(str, keys[:depth]))}` should {wanted}")
            try:
                value = cast(Any, value)[key]
            except LookupError:
                return None
        return value

    def with_value(self, keys: Sequence[Key], value: object) -> "SettingsFile":
        if self.get(*keys) == value:
            return self
        if self.syntax != "TOML":
            body = self._body if self._body.strip() else "{}\n"
            return self._with_text(json_edits.set_value(body, keys, value))
        # TOML has many ways to spell a table, and an edit may move a setting into the wrong one.
        for edit in (_set_in_toml, _append_to_toml):
            with suppress(ValueError, TOMLKitError):
                edited = self._with_text(edit(self._body, keys, value))
                if edited.settings == _with(self.settings, keys, value):
                    return edited
        raise self.refusal(f"it spells `{keys[0]}` in a way that cannot be added to")

    def without(self, keys: Sequence[Key]) -> "SettingsFile":
        """Remove a value that is there, and with it each list or table that held nothing else."""
        while len(keys) > 1 and len(self.get(*keys[:-1])) == 1:
            keys = keys[:-1]
        if self.syntax != "TOML":
            return self._with_text(json_edits.remove_value(self._body, keys))
        with suppress(ValueError, TOMLKitError):
            edited = self._with_text(_remove_in_toml(self._body, keys))
            if edited.settings == _with(self.settings, keys, None):
                return edited
        raise self.refusal(f"it spells `{keys[0]}` in a way that cannot be removed from")

    def refuse_if_committed(self) -> None:
        advice = "connect without a token: with --stdio, or with OAuth"
        refuse_if_committed(self.path, self._backup_path(), otherwise=advice)

    def save(self, what: str, *, is_secret: bool = False) -> str:
        """Write the file after backing it up, and return a sentence that starts with `what`."""
        with _file_errors(self.path, "written"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            backup = None
            if self.saved_text is not None:
                self.path.open("ab").close()  # Replacing a file would not notice that it is read-only.
                _write(backup := self._backup_path(), self.saved_text, PRIVATE)
            _write(self.path, self.text, PRIVATE if is_secret or self.saved_text is None else None)
        return f"{what} {self.path}" + (f" (backup: {backup.name})." if backup else ".")

    def refusal(self, cause: str) -> InvalidArgument:
        return _unusable(self.path, cause)

    @property
    def _body(self) -> str:
        return self.text.removeprefix(BYTE_ORDER_MARK)

    def _with_text(self, body: str) -> "SettingsFile":
        return replace(
            self, text=self.text.removesuffix(self._body) + body, settings=parse(body, self.syntax)
        )

    def _backup_path(self) -> Path:
        first = f"{self.path}.{datetime.now(UTC):%Y%m%d-%H%M%S}"
        paths = (Path(f"{first}-{number}.bak" if number > 1 else f"{first}.bak") for number in count(1))
        return next(path for path in paths if not path.exists())


def read_settings(path: Path, syntax: Syntax) -> SettingsFile:
    path = Path(os.path.realpath(path))
    try:
        with _file_errors(path, "read"):
            text = path.read_bytes().decode() if path.exists() else None
        settings = parse(text or "", syntax)
    except (ValueError, RecursionError) as error:
        raise _unusable(path, f"it is not valid {syntax} ({error})") from None
    if not isinstance(settings, dict):
        raise _unusable(path, "it should hold names and values")
    return SettingsFile(path, syntax, text, text or "", settings)


def refuse_if_committed(path: Path, *copies: Path, otherwise: str) -> None:
    """Refuse a file that git does not ignore, since a secret in it could be pushed."""
    repository = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    if repository and not all(_is_ignored(file, repository) for file in (path, *copies)):
        raise Forbidden(
            f"{path} is in the git repository {repository}, so a secret there could get committed. "
            f"Have git untrack and ignore {shlex.quote(path.name + '*')}, or {otherwise}."
        )


def _set_in_toml(text: str, keys: Sequence[Key], value: Any) -> str:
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


def _append_to_toml(text: str, keys: Sequence[Key], value: Any) -> str:
    return f"{text}\n{_set_in_toml('', keys, value)}"


def _remove_in_toml(text: str, keys: Sequence[Key]) -> str:
    table: Any = (document := tomlkit.parse(text))
    for key in keys[:-1]:
        table = table[key]
    del table[keys[-1]]
    # tomlkit also drops the comments that follow a table, though they are about what comes next.
    old, new = text.splitlines(keepends=True), tomlkit.dumps(document).splitlines(keepends=True)
    lines = []
    for change, start, end, new_start, new_end in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        lines += new[new_start:new_end]
        if change != "equal":
            lines += [line for line in old[start:end] if line.lstrip().startswith("#")]
    if not text.endswith(("\n\n", "\n\r\n")):  # The empty line that stood before a last table goes too.
        while lines and not lines[-1].strip():
            lines.pop()
    return "".join(lines)


def _inline(values: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table


def _with(settings: dict[Any, Any], keys: Sequence[Key], value: object) -> dict[Any, Any]:
    """Copy TOML's settings with one value changed. None, which TOML cannot hold, removes it."""
    first, *rest = keys
    changed = settings | {first: _with(settings.get(first, {}), rest, value) if rest else value}
    return {name: part for name, part in changed.items() if part is not None}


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
            f"{path} cannot be {verb}: {error.strerror}. "
            "Make the change yourself; `memory connect` without --write prints the entry."
        ) from None


def _unusable(path: Path, cause: str) -> InvalidArgument:
    return InvalidArgument(
        f"{path} was left as it is, because {cause}. "
        "Mend it, or make the change yourself; `memory connect` without --write prints the entry."
    )
