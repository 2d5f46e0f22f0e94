"""Gathers what the review lists: conflicts, duplicates and broken links, each with the most useful first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from attachments.lookup import paths_named
from base.paths import ROOT, is_template, path_key
from base.projects import project_of
from dismissals.dismissing import Dismissible, digest_of, live_digests
from documents.kinds import DocumentKind
from documents.links.broken import Missing, find_missing
from documents.lookup import live_documents
from documents.markdown.files import FileResolver
from documents.models import Document
from operations.facts.dismissals import pair_digest
from operations.review.imports import Imports
from operations.review.replacing import is_copy
from search.embedding.loading import loader
from search.facts.conflicts import find_conflicts
from search.models import SESSION, Shelf
from search.querying.filters import Filters
from search.querying.hits import Hit
from search.supersessions import successions
from spaces.access import Access

Kind = Literal["conflict", "duplicate", "broken-link"]

_CONFLICTS_READ = 5000  # With those that are settled.
# Of two statements from one write or one import, neither is known to be the later. Such a pair is listed only
# with this much evidence, which takes words like "moved from the old value to a new one".
_PLAIN = 6
# More notes than this that resemble one another were made from a template, unless they are long and equal.
_LARGEST_FAMILY = 8
_LONG_IN_FEATURES = 40
_DATE = re.compile(r"(?:19|20)\d\d[-/.]?W?\d\d(?:[-/.]?\d\d)?")


@dataclass(frozen=True)
class Conflicting:
    earlier: Hit
    later: Hit

    @property
    def id(self) -> str:
        return f"conflict-{pair_digest(self.earlier, self.later)}"

    def dismissibles(self) -> list[Dismissible]:
        """Describe it by the side that is in a project, if one is, as only that project sees the pair."""
        side = self.later if self.later.project and not self.earlier.project else self.earlier
        return [
            Dismissible(
                pair_digest(self.earlier, self.later),
                "conflict",
                side.shelf,
                side.ref,
                side.path,
                side.project,
            )
        ]


@dataclass(frozen=True)
class Note:
    ref: int
    path: str
    project: str


@dataclass(frozen=True)
class Duplicate:
    earlier: Note  # The one that was created first.
    later: Note

    @property
    def id(self) -> str:
        return f"duplicate-{self._digest}"

    @property
    def _digest(self) -> str:
        return digest_of("duplicate", self.earlier.ref, self.later.ref)

    def dismissibles(self) -> list[Dismissible]:
        side = self.later if self.later.project else self.earlier
        return [Dismissible(self._digest, "duplicate", Shelf.DOCUMENTS, side.ref, side.path, side.project)]


@dataclass(frozen=True)
class Broken:
    missing: Missing

    @property
    def id(self) -> str:
        return f"broken-link-{digest_of(path_key(self.missing.name))}"

    def dismissibles(self) -> list[Dismissible]:
        """Each linking note is dismissed by itself, so that a token decides only for its own notes."""
        return [
            Dismissible(
                digest_of("link", link.source, link.ending),
                "broken-link",
                Shelf.DOCUMENTS,
                link.source,
                link.path,
                project_of(link.path),
            )
            for link in self.missing.links
        ]


Finding = Conflicting | Duplicate | Broken


def find_conflicting(access: Access, project: str) -> list[Conflicting]:
    """List the conflicts that are still open, the surest first."""
    if source := loader():
        source.at_hand()  # Pairs are judged by meaning only once it is loaded, and a command has no worker.
    chosen = access.narrowed_to(project)
    conflicts = find_conflicts(access, Filters(project=chosen.project), limit=_CONFLICTS_READ)
    gone, declared = set(live_digests(access)), successions(chosen)
    imports = Imports(access, [hit for one in conflicts for hit in (one.earlier, one.later)])

    def is_left_out(hit: Hit) -> bool:
        return is_template(hit.path) or bool(declared.successor_of(*hit.place))

    pairs: dict[str, Conflicting] = {}
    for earlier, later, evidence in conflicts:
        if is_left_out(earlier) or is_left_out(later) or pair_digest(earlier, later) in gone:
            continue
        if later.snippet in earlier.snippet or is_copy(later, earlier):
            continue
        if evidence >= _PLAIN or not imports.came_together(earlier, later):
            pairs.setdefault(pair_digest(earlier, later), Conflicting(earlier, later))
    # A session tells what was once said, so that an outdated statement does less harm there.
    return sorted(pairs.values(), key=lambda pair: pair.earlier.kind == SESSION)


def find_duplicates(access: Access, project: str) -> list[Duplicate]:
    """Pair each note with the earlier one that it is most like, so that five copies make four pairs."""
    from search.querying.duplicate_pairs import alike_pairs  # It loads NumPy.

    chosen = access.narrowed_to(project)
    documents = live_documents(chosen).filter(kind=DocumentKind.NOTE)
    rows = documents.values_list("pk", "path", "project")
    declared = successions(chosen)
    notes = {
        pk: Note(pk, path, own)
        for pk, path, own in rows
        if not (is_template(path) or declared.successor_of(pk))
    }
    pairs = [
        (score, shared, notes[earlier], notes[later])
        for earlier, later, score, shared in alike_pairs(
            access, {pk: one.project for pk, one in notes.items()}
        )
        if not _are_of_different_days(notes[earlier], notes[later])
        and not any(edge.successor in (earlier, later) for edge in declared.of(earlier) + declared.of(later))
    ]
    sizes = _family_sizes([(earlier.ref, later.ref) for *_, earlier, later in pairs])
    # Short notes are alike by chance more often than long ones.
    pairs.sort(key=lambda pair: -pair[0] * min(pair[1], _LONG_IN_FEATURES))
    best: dict[int, Duplicate] = {}
    for score, shared, earlier, later in pairs:
        if sizes[later.ref] <= _LARGEST_FAMILY or (score == 1 and shared >= _LONG_IN_FEATURES):
            best.setdefault(later.ref, Duplicate(earlier, later))
    gone = set(live_digests(access))
    return [pair for pair in best.values() if pair.dismissibles()[0].digest not in gone]


def find_broken(access: Access, project: str) -> list[Broken]:
    gone, found = set(live_digests(access)), []
    all_missing = find_missing(access, project=project)
    files = FileResolver(paths_named(access, (link.target.text for one in all_missing for link in one.links)))
    for missing in all_missing:
        links = zip(missing.links, Broken(missing).dismissibles(), strict=True)
        listed = (link for link, one in links if one.digest not in gone)
        if left := [link for link in listed if not files.resolve(link.target.text, link.path)]:
            found.append(Missing(missing.name, missing.cause, left))
    return [Broken(one) for one in sorted(found, key=lambda one: (one.cause, -len(one.links), one.name))]


def documents_of(access: Access, findings: Sequence[Finding]) -> dict[int, Document]:
    """Read the documents on both sides of pairs, by ref."""
    sides = [side for one in findings if not isinstance(one, Broken) for side in (one.earlier, one.later)]
    return access.query(Document).in_bulk([side.ref for side in sides if side.path.startswith(ROOT)])


def _are_of_different_days(one: Note, other: Note) -> bool:
    """Daily notes and minutes record different days, however little changes from one to the next."""
    ours, theirs = (_DATE.findall(note.path) for note in (one, other))
    return bool(ours and theirs and ours != theirs)


def _family_sizes(pairs: list[tuple[int, int]]) -> dict[int, int]:
    """Count, for each note, the notes that a chain of pairs connects it with, itself included."""
    families: dict[int, list[int]] = {}
    for pair in pairs:
        small, large = sorted((families.setdefault(ref, [ref]) for ref in pair), key=len)
        if small is not large:
            large += small
            families.update(dict.fromkeys(small, large))
    return {ref: len(family) for ref, family in families.items()}
