"""Finds a text in the spellings that storage gives it, and replaces it with `[redacted]`."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any

from base.paths import fold
from base.projects import PROJECTS_FOLDER

MARKER = "[redacted]"
MIN_CHARACTERS = 8
MAX_CHARACTERS = 10_000

Spelling = Callable[[str], Iterable[str]]  # The ways to write one character, longest first.

_PIECE = re.compile(r"\s+|.")
_PROJECT_FOLDER = re.compile(rf"(?<=^{PROJECTS_FOLDER}/)[^/]+")
# Any white space stands for any other, because lines get wrapped, indented and joined.
_SPACE = r"\s"


class Redactor:
    """Replaces one text."""

    def __init__(self, text: str, *more_spellings: Spelling) -> None:
        self._text = text
        spellings = (_as_it_is, _in_markdown, _in_json, _in_address, *more_spellings)
        self._pattern = re.compile("|".join(dict.fromkeys(_pattern(text, spell) for spell in spellings)))
        # Every spelling has these letters and digits as they are, and looking for them is far quicker.
        self._anchor = max(re.findall(r"[A-Za-z0-9]+", text[1:]), key=len, default="")

    @cached_property
    def in_paths(self) -> "Redactor":
        return _PathRedactor(self._text)

    def occurrences(self, value: Any) -> int:
        """Count the text in a string, or in the keys and values of anything that JSON can hold."""
        match value:
            case str():
                return len(self._pattern.findall(value)) if self._anchor in value else 0
            case dict():
                return self.occurrences([*value, *value.values()])
            case list() | tuple():
                return sum(map(self.occurrences, value))
        return self.occurrences(json.dumps(value))

    def redact(self, value: Any, marker: str = MARKER) -> Any:
        """Replace what `occurrences` counts. A number that holds the text becomes a string."""
        match value:
            case str():
                return self._pattern.sub(marker, value) if self._anchor in value else value
            case dict():
                keys = Renames(self, is_taken=value.__contains__)
                return {keys.of(key): self.redact(part) for key, part in value.items()}
            case list() | tuple():
                return [self.redact(part) for part in value]
        return self.redact(json.dumps(value)) if self.occurrences(value) else value


class _PathRedactor(Redactor):
    """Also knows how an entity's name is spelled in its path, and a project's name in its folder."""

    def __init__(self, text: str) -> None:
        super().__init__(text, _in_a_segment)
        self._folded = Redactor(fold(text))

    def occurrences(self, value: Any) -> int:
        folders = _PROJECT_FOLDER.findall(super().redact(value)) if isinstance(value, str) else []
        return super().occurrences(value) + self._folded.occurrences(folders)

    def redact(self, value: Any, marker: str = MARKER) -> Any:
        value = super().redact(value, marker)
        if isinstance(value, str):
            return _PROJECT_FOLDER.sub(lambda folder: self._folded.redact(folder[0], marker), value)
        return value


class Renames:
    """Redacts names that must stay distinct. A new name that is taken gets a number, as in `[redacted]-2`."""

    def __init__(self, redactor: Redactor, *, is_taken: Callable[[str], bool], marker: str = MARKER) -> None:
        self._redactor, self._is_taken, self._marker = redactor, is_taken, marker
        self._new: dict[str, str] = {}
        self._given: set[str] = set()

    def of(self, name: str) -> str:
        if name not in self._new and self._redactor.occurrences(name):
            self.give(name, self._redactor.redact(name, self._marker))
        return self._new.get(name, name)

    def give(self, name: str, stem: str) -> None:
        """Choose a name's new one, as for a name that holds the text in a way that only the caller knows."""
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        self._new[name] = next(new for new in names if new not in self._given and not self._is_taken(new))
        self._given.add(self._new[name])


@dataclass(repr=False)
class Redaction:
    """One pass over a space: what it looks for, and what it has found so far."""

    redactor: Redactor
    folded: Redactor  # For the columns that are stored in lower case and derived from nothing.
    dry_run: bool
    occurrences: int = 0
    paths: set[str] = field(default_factory=set)  # As they are after the redaction.

    @classmethod
    def of(cls, text: str, *, dry_run: bool) -> "Redaction":
        return cls(Redactor(text), Redactor(fold(text)), dry_run)

    def note(self, path: str, occurrences: int) -> None:
        self.occurrences += occurrences
        self.paths.add(path)


def _pattern(text: str, spell: Spelling) -> str:
    """Make the pattern for a text whose characters may each be written in the ways that `spell` lists."""
    parts = []
    for place, piece in enumerate(_PIECE.findall(text)):
        if piece.isspace():
            escaped = sorted({way for space in f" \t\r\n{piece}" for way in spell(space) if way != space})
            parts.append(f"(?:{'|'.join([_SPACE, *map(re.escape, escaped)])})++")
        elif place and piece.isascii() and piece.isalnum():
            parts.append(piece)
        else:
            parts.append(f"(?>{'|'.join(map(re.escape, dict.fromkeys(spell(piece))))})")
    return "".join(parts)


def _as_it_is(character: str) -> list[str]:
    return [character]


def _in_a_segment(character: str) -> list[str]:
    return ["-" if character in "/\\" else character]


def _in_markdown(character: str) -> list[str]:
    """Spell a character as it is, or as the character reference of an observation."""
    return [f"&#{ord(character)};", character]


def _in_json(character: str) -> list[str]:
    """Spell a character as in a string of JSON, or of YAML, which doubles single quotes."""
    escaped = [json.dumps(character, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)]
    return [*{"/": ["\\/"], "'": ["''"]}.get(character, []), *escaped]


def _in_address(character: str) -> list[str]:
    """Spell a character as in the address of a link."""
    encoded = "".join(f"%{byte:02X}" for byte in character.encode())
    return [encoded, encoded.lower(), character]
