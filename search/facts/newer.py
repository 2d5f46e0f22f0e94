"""Finds, for a search's best results, the later statements that seem to change what they say."""

from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import chain

from django.db.models import F

from base.paths import path_key
from base.prepared import Prepared, Slot
from search.facts.pairing import (
    Said,
    conflicts_among,
    may_bear_on,
    passages_sharing,
    projects_meet,
    read_suspects,
    said_in,
)
from search.models import Passage, Shelf
from search.querying.filters import Filters
from search.querying.hits import Conflict, Hit, read_passages
from search.stop_words import content_terms
from spaces.access import Access

_CHECKED = 3  # Results, of those that score this share of the best:
_STRONG = 0.8
_SHORT = 12  # Terms. A longer statement shares a few with too many others.
_STANDING = 20  # Statements of pinned notes and preferences.
_RIVALS = 8  # Other results that may hold the later statement.
_ADDED_LATER = Prepared(
    Passage.objects.filter(item__passages=Slot("passage"), written_at__gt=F("item__passages__written_at"))
    .order_by("-pk")
    .values_list("pk")[:6]
)


def with_newer(access: Access, hits: Sequence[Hit], query: str, filters: Filters) -> list[Hit]:
    """Give the first hits their conflicts as `newer`, the surest first.

    The later statement is looked for among the other hits and in what was added to the same document. If the
    first statement is short, its own words are looked up too, since the query's may not be in it.
    """
    asked = frozenset(content_terms(query))
    best = (
        max(said, key=lambda one: len(one.statement.terms & asked))
        for hit in hits[:_CHECKED]
        if hit.score >= _STRONG * hits[0].score and (said := said_in(hit))
    )
    checked = [
        one for one in best if one.statement.may_be_outdated or one.hit.written_at < one.hit.updated_at
    ]
    is_short = bool(checked) and len(checked[0].statement.terms) <= _SHORT
    conflicts = _conflicts(access, checked, filters, rivals=hits, asked=asked, looked_up=int(is_short))
    return [
        replace(hit, newer=newer)
        if (newer := [one for one in conflicts if one.earlier.passage == hit.passage])
        else hit
        for hit in hits
    ]


def conflicts_in_documents(access: Access, paths: Sequence[str], filters: Filters) -> list[Conflict]:
    """Find what seems to change the first statements of documents that are shown without a query."""
    if not paths:
        return []
    opening = access.query(Passage).filter(item__shelf=Shelf.DOCUMENTS, item__key__in=map(path_key, paths))
    hits = read_passages(opening.order_by("position", "pk").values_list("pk", flat=True)[:_STANDING])
    checked = [said for hit in hits.values() for said in said_in(hit)]
    conflicts = _conflicts(
        access, checked[:_STANDING], filters, rivals=[], asked=frozenset(), looked_up=_STANDING
    )
    return [one for one in conflicts if one.later.path not in paths]


def _conflicts(
    access: Access,
    checked: Sequence[Said],
    filters: Filters,
    *,
    rivals: Sequence[Hit],
    asked: Set[str],
    looked_up: int,
) -> list[Conflict]:
    sharing = passages_sharing(access, filters, checked[:looked_up], known=rivals)
    suspects = [[hit.passage for hit in hits] for hits in sharing] + [[] for _ in checked[looked_up:]]
    for said, ids in zip(checked, suspects, strict=True):
        if said.hit.written_at < said.hit.updated_at:
            ids += (pk for (pk,) in _ADDED_LATER.rows(passage=said.hit.passage))
        ids += [hit.passage for hit in rivals if projects_meet(said.hit, hit)][:_RIVALS]
    known = read_suspects(access, filters, suspects, known=chain(rivals, *sharing))
    pairs = [
        (old, new)
        for old, ids in zip(checked, suspects, strict=True)
        for pk in dict.fromkeys(ids)
        if pk in known and may_bear_on(old.hit, known[pk])
        for new in _said_after(old, known[pk])
    ]
    return conflicts_among(pairs, asked=asked)


def _said_after(old: Said, hit: Hit) -> list[Said]:
    said = said_in(hit)
    if (
        hit.passage == old.hit.passage
    ):  # Of those that were written together, the ones further down are later.
        place = [one.statement for one in said].index(old.statement)
        said = [
            one
            for number, one in enumerate(said)
            if number > place or one.hit.written_at > old.hit.written_at
        ]
    return [
        one
        for one in said
        if may_bear_on(old.hit, one.hit)
        and one.statement.may_be_news
        and one.statement.text not in old.hit.snippet
    ]
