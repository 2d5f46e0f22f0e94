"""Finds the document that a link leads to: by path, else by the end of a path, else by title or alias."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from base.batches import batches
from base.paths import ROOT, folder_key, folder_of, join, name_of, path_key
from base.prepared import Prepared, Slot
from documents.markdown.mentions import LinkTarget, names_only_a_folder
from documents.models import Document, Name
from search.models import Shelf
from spaces.access import Access
from spaces.models import Space

_FOLDER_NOTES = ("index", "readme")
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


def link_ending(target: LinkTarget, source: str) -> str:
    """Return the ending of a link in the document at `source`. A link like `../` has its folder's."""
    is_nameless = names_only_a_folder(target.text)
    return ending_of(first_path(target, source) if is_nameless else target.text)


def first_path(target: LinkTarget, source: str) -> str:
    """Give the path at which a link in the document at `source` looks first."""
    return _exact_paths(target, [folder_of(source)])[0]


def names_of(path: str, former_paths: Sequence[str], titles: Iterable[str]) -> set[tuple[int, str]]:
    """Give the roles and keys by which links can name a document."""
    keys = [path_key(one) for one in (path, *former_paths)]
    return {
        (Name.Role.PATH, keys[0]),
        *((Name.Role.FORMER_PATH, key) for key in keys[1:]),
        *((Name.Role.TITLE, path_key(title)) for title in titles),
        *((Name.Role.FOLDER, path_key(folder_of(key))) for key in keys if name_of(key) in _FOLDER_NOTES),
    }


class Resolver:
    """Resolves links among some names."""

    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self._by_ending: dict[str, list[Candidate]] = defaultdict(list)
        self._by_document: dict[int, list[Candidate]] = defaultdict(list)
        self._by_path: dict[str, int] = {}
        self._by_folder: dict[str, int] = {}
        # These two are filled as links need them. Thousands of notes may have one name, such as `index`.
        self._by_tail: dict[str, dict[str, list[Candidate]]] = {}
        self._nearest: dict[tuple[str, str, bool], dict[str, int]] = {}
        for candidate in candidates:
            self._by_ending[name_of(candidate.key)].append(candidate)
            self._by_document[candidate.document_id].append(candidate)
            if candidate.role == Name.Role.FOLDER:
                self._by_folder.setdefault(candidate.key, candidate.document_id)
            elif candidate.role != Name.Role.TITLE:
                self._by_path[candidate.key] = candidate.document_id

    def only(self, document_id: int) -> "Resolver":
        """Narrow the names to one document's, to tell whether a link fits it."""
        return Resolver(self._by_document.get(document_id, []))

    def at(self, path: str) -> int | None:
        """Find the id of the document that has this path, or had it last."""
        return self._by_path.get(path_key(path))

    def resolve_any(
        self, targets: Iterable[LinkTarget], source: str, former_paths: Sequence[str] = ()
    ) -> int | None:
        """Resolve the first of a link's targets that leads somewhere."""
        return next(filter(None, (self.resolve(target, source, former_paths) for target in targets)), None)

    def resolve(self, target: LinkTarget, source: str, former_paths: Sequence[str] = ()) -> int | None:
        """Find the id of the document that a link in the document at `source` leads to.

        The linking document's former paths count too, because the link may have been written at one of them.
        """
        if (ending := link_ending(target, source)) not in self._by_ending:
            return None
        folders = [folder_of(path) for path in (source, *reversed(former_paths))]
        has_slash = target.text.endswith("/")
        places = [self._by_folder] * has_slash + [self._by_path] + [self._by_folder] * target.relative
        for key in map(path_key, _exact_paths(target, folders)):
            for place in places:
                if key in place:
                    return place[key]
        if names_only_a_folder(target.text):
            return None

        tail = path_key(posixpath.normpath(join(ROOT, target.text.lstrip("/"))))
        if (wanted := (ending, tail, has_slash)) not in self._nearest:
            self._nearest[wanted] = _nearest_by_folder(self._named(*wanted))
        nearest = self._nearest[wanted]
        return next((nearest[key] for key in _upwards(folder_key(folders[0])[:-1]) if key in nearest), None)

    def _named(self, ending: str, tail: str, has_slash: bool) -> list[Candidate]:
        """List the paths that end in `tail`, or else the titles that are just that."""
        if ending not in self._by_tail:
            self._by_tail[ending] = defaultdict(list)
            for candidate in self._by_ending[ending]:
                for start in _upwards(candidate.key):
                    self._by_tail[ending][candidate.key[len(start) :]].append(candidate)
        candidates = self._by_tail[ending].get(tail, [])
        roles = (Name.Role.PATH, Name.Role.FORMER_PATH, *[Name.Role.FOLDER] * has_slash)
        by_path = [one for one in candidates if one.role in roles]
        return by_path or [one for one in candidates if one.role == Name.Role.TITLE and one.key == tail]


def live_resolver(
    space: Space, endings: Iterable[str], *, sees: Callable[[str], bool] | None = None
) -> Resolver:
    """Load the names of live documents that have these endings. `sees` leaves out documents by their path."""
    found = (row for batch in batches(set(endings)) for row in _NAMES.rows(space=space.pk, endings=batch))
    return Resolver(one for one in map(Candidate._make, found) if not sees or sees(one.document_key))


def trash_resolver(access: Access) -> Resolver:
    """Load the paths and titles of the documents in the trash."""
    return Resolver(_trashed_names(access))


def _trashed_names(access: Access) -> Iterator[Candidate]:
    trash = access.query(Document).filter(shelf=Shelf.TRASH).order_by("key")
    for pk, key, path, former_paths, title in trash.values_list("pk", "key", "path", "former_paths", "title"):
        for role, name in names_of(path, list(filter(access.sees, former_paths)), [title]):
            yield Candidate(role, name, pk, key)


def _exact_paths(target: LinkTarget, folders: list[str]) -> list[str]:
    if target.text.startswith("/"):
        bases = [ROOT]
    elif names_only_a_folder(target.text):
        bases = folders[:1]
    else:
        bases = [*folders, ROOT] if target.relative else [ROOT, folders[0]]
    return [posixpath.normpath(join(base, target.text.lstrip("/"))) for base in bases]


def _nearest_by_folder(candidates: list[Candidate]) -> dict[str, int]:
    """Choose a document for each folder that has any of them: the least deep, and a path before a title."""
    nearest: dict[str, int] = {}
    for candidate in sorted(candidates, key=lambda one: (_place(one).count("/"), one.role, one.document_key)):
        for folder in _upwards(_place(candidate)):
            nearest.setdefault(folder, candidate.document_id)
    return nearest


def _place(candidate: Candidate) -> str:
    return candidate.document_key if candidate.role == Name.Role.TITLE else candidate.key


def _upwards(key: str) -> Iterator[str]:
    """Yield `/a/b`, `/a` and the empty key of the top."""
    while key:
        yield key
        key = key.rpartition("/")[0]
    yield ""
