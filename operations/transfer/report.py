"""Collects what an import did: its counts, and a bounded list of warnings."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from base.errors import Refusal, Unavailable
from base.text import first_of

MAX_WARNINGS = 100
_WARNING_CHARACTERS = 2000


@dataclass
class ImportReport:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    refused: int = 0
    attachments: int = 0  # Whether or not they were stored already.
    skipped: Counter[str] = field(default_factory=Counter)  # By reason.
    _refusals: list[str] = field(default_factory=list)
    _remarks: list[str] = field(default_factory=list)
    _shared: dict[str, list[str]] = field(default_factory=dict)  # The files, by their warning.
    _unlisted: int = 0

    def count(self, action: str, number: int = 1) -> None:
        """Add to the count that `action` names, which is `created`, `updated` or `unchanged`."""
        setattr(self, action, getattr(self, action) + number)

    def skip(self, reason: str, number: int = 1) -> None:
        """Count skipped items. `reason` is a few words that follow a number, as in `3 blank`."""
        self.skipped += Counter({reason: number})

    def warn(self, where: str, message: str) -> None:
        self._list(self._remarks, f"{where}: {message}")

    def warn_once(self, where: str, message: str) -> None:
        """Add a warning that takes one line, however many files share it."""
        self._shared.setdefault(message, []).append(where)

    def refuse(self, where: str, message: str) -> None:
        self.refused += 1
        self._list(self._refusals, f"{where} was refused: {message}")

    @contextmanager
    def attempt(self, where: str) -> Iterator[None]:
        """Count and name a refusal of one file or row, and go on with the next."""
        try:
            yield
        except Unavailable:
            raise
        except Refusal as refusal:
            self.refuse(where, refusal.message)

    @property
    def warnings(self) -> list[str]:
        rest = [f"There are {self._unlisted:,} more warnings."] if self._unlisted else []
        shared = (printable(f"{first_of(files)}: {message}") for message, files in self._shared.items())
        return [*self._refusals, *self._remarks, *shared, *rest]

    def _list(self, lines: list[str], line: str) -> None:
        if len(lines) < MAX_WARNINGS:
            lines.append(printable(line[:_WARNING_CHARACTERS]))
        else:
            self._unlisted += 1


def printable(text: str) -> str:
    """Escape what cannot be printed. A file's name may hold terminal codes, or bytes that are not text."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
