"""Tracks what was last seen on disk, to tell which files have changed since. It imports no Django."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Generic, NamedTuple, Protocol, TypeVar

from base.paths import name_of

MISSING = ""  # The fingerprint of a file that is not there.


class Fingerprinted(Protocol):
    @property
    def fingerprint(self) -> Hashable:
        """A value that differs when the file has changed: its digest, or its inode, time and size."""


F = TypeVar("F", bound=Fingerprinted)


class Differences(NamedTuple, Generic[F]):
    changed: dict[str, F]  # New files too.
    gone: dict[str, F]  # As they were last seen.
    renamed: dict[str, str]  # For a name in `gone`, the new name in `changed` that has its fingerprint.


class Tracker(Generic[F]):
    """Files by name, as they were last seen. `StoredTracker` keeps them from one start to the next."""

    def __init__(self, seen: Mapping[str, F]) -> None:
        self.seen = dict(seen)

    def has_changed(self, name: str, fingerprint: Hashable) -> bool:
        return fingerprint != (self.seen[name].fingerprint if name in self.seen else MISSING)

    def compare(self, now: Mapping[str, F]) -> Differences[F]:
        """Compare a listing of all the files with what was last seen."""
        changed = {name: file for name, file in now.items() if self.has_changed(name, file.fingerprint)}
        gone = {name: file for name, file in self.seen.items() if name not in now}
        new = {name: file for name, file in changed.items() if name not in self.seen}
        return Differences(changed, gone, find_renamed(gone, new))


def find_renamed(gone: Mapping[str, Fingerprinted], new: Mapping[str, Fingerprinted]) -> dict[str, str]:
    """Pair names by their fingerprints. Among equal files, one that has kept its last segment goes first."""
    renamed: dict[str, str] = {}
    for mark in (name_of, lambda name: ""):
        taken, free = set(renamed.values()), defaultdict(list)
        for name in reversed([name for name in new if name not in taken]):
            free[new[name].fingerprint, mark(name)].append(name)
        for name, file in gone.items():
            if name not in renamed and (names := free[file.fingerprint, mark(name)]):
                renamed[name] = names.pop()
    return renamed


def digest_of(data: bytes | None) -> str:
    """Fingerprint a file by its content, since a checkout or a new container renews the times of files."""
    return MISSING if data is None else hashlib.sha256(data).hexdigest()
