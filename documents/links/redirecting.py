"""Works out where stored links lead after names have changed.

A link stays with the document that it has found, through a move and into the trash, although another may have
the same name. It leaves only for a document that newly takes the name and fits best, for one at its exact
path, or when its document has lost the name.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from base.batches import batches
from base.prepared import Prepared, Slot
from documents.links.resolving import Resolver, first_path, live_resolver
from documents.markdown.mentions import Mention
from documents.models import Document, Link
from search.models import Shelf
from spaces.models import Space

Arrivals = Collection[tuple[int, str]]  # The ids of documents, each with the ending of a name it has gained.

_COLUMNS = (
    *("pk", "destination_id", "waits_for_id", "ending", "label_ending"),
    *("source__path", "source__former_paths", *Mention._fields),
)
_WITH_ENDINGS = Prepared(
    Link.objects.filter(
        Q(space=Slot("space"), ending__in=Slot("endings"))
        | Q(space=Slot("space"), label_ending__in=Slot("endings"))
    ).values_list(*_COLUMNS)
)
_AROUND = Prepared(
    Link.objects.filter(Q(source__in=Slot("documents")) | Q(waits_for__in=Slot("documents"))).values_list(
        *_COLUMNS
    )
)


class _StoredLink:
    def __init__(self, row: Sequence[Any]) -> None:
        self.pk, self.destination, self.waits_for, ending, label_ending, self.source, self._former = row[:7]
        self.endings = {ending, label_ending} - {None}
        self.meant: int | None = self.destination or self.waits_for
        self.targets = Mention(*row[7:]).targets

    def resolve(self, resolver: Resolver) -> int | None:
        return resolver.resolve_any(self.targets, self.source, self._former)


@dataclass
class _Postponed:
    endings: set[str] = field(default_factory=set)
    around: set[int] = field(default_factory=set)
    arrivals: set[tuple[int, str]] = field(default_factory=set)


_POSTPONED: ContextVar[_Postponed | None] = ContextVar("postponed redirects", default=None)


@contextmanager
def redirecting_once(space: Space) -> Iterator[None]:
    """Put off `redirect_links` until the end of many changes, which must all be in one transaction.

    A thousand notes named `index` share their ending, so each change would resolve the links to all of them.
    """
    if _POSTPONED.get():
        yield
        return
    outer = _POSTPONED.set(_Postponed())
    try:
        yield
        _catch_up(space)
    finally:
        _POSTPONED.reset(outer)


def redirect_links(
    space: Space, *, endings: Iterable[str] = (), around: Iterable[int] = (), arrivals: Arrivals = ()
) -> None:
    """Resolve again the links with these endings, and those that stand in or wait for these documents."""
    if postponed := _POSTPONED.get():
        postponed.endings.update(endings)
        postponed.around.update(around)
        postponed.arrivals.update(arrivals)
    else:
        _redirect(space, _affected(space, endings, around), arrivals)


def release_links(space: Space, trashed: Iterable[int]) -> None:
    """Let the links that wait for these documents lead to whatever else has the name."""
    _catch_up(space)
    found = (Link.objects.filter(waits_for__in=batch).values_list(*_COLUMNS) for batch in batches(trashed))
    links = [_StoredLink(row) for batch in found for row in batch]
    for link in links:
        link.meant = None
    _redirect(space, links, ())


def _catch_up(space: Space) -> None:
    if postponed := _POSTPONED.get():
        _POSTPONED.set(_Postponed())
        _redirect(space, _affected(space, postponed.endings, postponed.around), postponed.arrivals)


def _affected(space: Space, endings: Iterable[str], around: Iterable[int]) -> list[_StoredLink]:
    found = [row for batch in batches(around) for row in _AROUND.rows(documents=batch)]
    found += [row for batch in batches(endings) for row in _WITH_ENDINGS.rows(space=space.pk, endings=batch)]
    return list(map(_StoredLink, {row[0]: row for row in found}.values()))


def _redirect(space: Space, links: list[_StoredLink], arrivals: Arrivals) -> None:
    resolver = live_resolver(space, (ending for link in links for ending in link.endings))
    best = {link: link.resolve(resolver) for link in links}
    contested = {link.meant for link in links if link.meant and link.meant != best[link]}
    trash = (Document.objects.filter(pk__in=batch, shelf=Shelf.TRASH) for batch in batches(contested))
    trashed = {pk for batch in trash for pk in batch.values_list("pk", flat=True)}
    redirected: dict[tuple[int | None, int | None], list[int]] = defaultdict(list)
    for link, destination in best.items():
        waits_for = None
        if link.meant and link.meant != destination and not _is_taken(link, destination, resolver, arrivals):
            if link.meant in trashed:
                destination, waits_for = None, link.meant
            elif link.resolve(resolver.only(link.meant)):
                destination = link.meant
        if (destination, waits_for) != (link.destination, link.waits_for):
            redirected[destination, waits_for].append(link.pk)
    for (destination, waits_for), link_ids in redirected.items():
        for ids in batches(link_ids):
            Link.objects.filter(pk__in=ids).update(destination_id=destination, waits_for_id=waits_for)


def _is_taken(link: _StoredLink, rival: int | None, resolver: Resolver, arrivals: Arrivals) -> bool:
    is_new = any((rival, ending) in arrivals for ending in link.endings)
    return is_new or (rival is not None and rival == resolver.at(first_path(link.targets[0], link.source)))
