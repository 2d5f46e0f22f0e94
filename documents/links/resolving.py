"""Finds the document that a link leads to: by path, else by the end of a path, else by title or alias."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from base.batches import batches
from base.paths import ROOT, folder_key, folder_of, join, name_of, path_key
from base.prepared import Prepared, Slot
from documents.markdown.mentions import LinkTarget
from documents.models import Name
from spaces.models import Space

_NAMES = Prepared(
    Name.objects.filter(space=Slot("space"), ending__in=Slot("endings"))
    .order_by("-role", "document__key")
    .values_list("role", "key", "document_id", "document__key")
)


class Candidate(NamedTuple):
    role: int
    key: str
    document_id: int
    document_key: str


def ending_of(text: str) -> str:
    """Return a key's last segment. A link and its document always share it, so lookups go by it."""
    return name_of(path_key(text))


class Resolver:
    """Resolves links with the given endings. It loads every name that has one of them up front.

    With `sees`, only the documents whose path passes that test are candidates.
    """

    def __init__(
        self, space: Space, endings: Iterable[str], *, sees: Callable[[str], bool] | None = None
    ) -> None:
        self._by_ending: dict[str, list[Candidate]] = defaultdict(list)
        self._by_path: dict[str, int] = {}
        for batch in batches(set(endings)):
            for row in _NAMES.rows(space=space.pk, endings=batch):
                candidate = Candidate(*row)
                if sees and not sees(candidate.document_key):
                    continue
                self._by_ending[name_of(candidate.key)].append(candidate)
                if candidate.role != Name.Role.TITLE:
                    self._by_path[candidate.key] = candidate.document_id

    def at(self, path: str) -> int | None:
        """Find the id of the document that has this path, or had it last."""
        return self._by_path.get(path_key(path))

    def resolve(self, target: LinkTarget, source: str, former_paths: Sequence[str] = ()) -> int | None:
        """Find the id of the document that a link in the document at `source` leads to.

        The linking document's former paths count too, because the link may have been written at one of them.
        """
        if not (candidates := self._by_ending.get(ending_of(target.text))):
            return None
        folders = [folder_of(path) for path in (source, *reversed(former_paths))]
        for path in _exact_paths(target, folders):
            if document_id := self.at(path):
                return document_id

        ending = path_key(posixpath.normpath(join(ROOT, target.text.lstrip("/"))))
        by_path = [c for c in candidates if c.role != Name.Role.TITLE and c.key.endswith(ending)]
        by_title = [c for c in candidates if c.role == Name.Role.TITLE and c.key == ending]
        here = folder_key(folders[0])
        nearest = min(by_path or by_title, key=lambda candidate: _distance(candidate, here), default=None)
        return nearest.document_id if nearest else None


def _exact_paths(target: LinkTarget, folders: list[str]) -> list[str]:
    if target.text.startswith("/"):
        bases = [ROOT]
    else:
        bases = [*folders, ROOT] if target.relative else [ROOT, folders[0]]
    return [posixpath.normpath(join(base, target.text.lstrip("/"))) for base in bases]


def _distance(candidate: Candidate, here: str) -> tuple[int, int, int, str]:
    there = candidate.document_key if candidate.role == Name.Role.TITLE else candidate.key
    shared_levels = posixpath.commonpath([here, there]).rstrip("/").count("/")
    return -shared_levels, there.count("/"), candidate.role, candidate.document_key
