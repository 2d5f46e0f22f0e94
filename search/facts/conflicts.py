"""Finds the earlier statements that new ones seem to change or repeat, for a write's reply and the review."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product

from base.batches import batches
from base.prepared import Prepared, Slot
from search.facts.judging import says_the_same
from search.facts.pairing import (
    Said,
    conflicts_among,
    is_visible,
    may_bear_on,
    passages_sharing,
    read_suspects,
)
from search.facts.statements import statements_in, statements_of
from search.models import AGENT, Passage, Shelf
from search.querying.filters import Filters
from search.querying.hits import Conflict, Hit, read_passages
from spaces.access import Access
from spaces.projects import in_project_or_general

REVIEWED_PASSAGES = 2000  # The review looks for changes among this many of the newest.
# The evidence that it takes, where a search result takes 0. A writer sees at a glance if a hint is right,
# and a person's time costs the most.
WORTH_A_HINT, WORTH_A_REVIEW = -1, 2

_CHECKED_IN_A_WRITE, _A_FEW_FACTS, _READ_CHARACTERS = 2, 4, 4000
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_OF_A_DOCUMENT = Passage.objects.filter(item__shelf=int(Shelf.DOCUMENTS), item__ref=Slot("ref"))
_NEWEST = Prepared(_OF_A_DOCUMENT.order_by("-pk").values_list("pk")[:8])


def related_to_write(access: Access, ref: int, written: str) -> list[Hit]:
    """Find the earlier statements that a text, just written to a document, seems to change or repeat.

    So that every write stays quick, two statements are checked: in a long text, those that report a change.
    """
    said = statements_in(written[:_READ_CHARACTERS], ())
    news = [
        one
        for one in said
        if len(said) <= _A_FEW_FACTS or (one.reports_change and (one.stands_alone or one.values))
    ]
    wanted = [one.text for one in sorted(news, key=lambda one: not one.reports_change)[:_CHECKED_IN_A_WRITE]]
    if not wanted:
        return []
    own = sorted(read_passages(pk for (pk,) in _NEWEST.rows(ref=ref)).values(), key=lambda hit: hit.passage)
    plain = " ".join(written.split())
    checked = [
        Said(hit, one)
        for hit in own
        if hit.written_at == hit.updated_at
        for one in statements_of(hit)
        if one.text in wanted
    ]
    if not checked:
        return []
    pairs = [
        pair
        for pair in _pairs(access, Filters(project=own[0].project), checked, also=[])
        if pair[0].hit.path != own[0].path
    ]
    # What the document said before is earlier, even where the new text has joined its passage.
    before = [
        Said(replace(hit, written_at=_LONG_AGO), one)
        for hit in own
        for one in statements_of(hit)
        if one.text not in plain
    ]
    pairs += product(before, checked)
    changed = [conflict.earlier for conflict in conflicts_among(pairs, least=WORTH_A_HINT)]
    repeated = [old.as_hit() for old, new in pairs if says_the_same(old.statement, new.statement)]
    return list({hit.passage: hit for hit in reversed(changed + repeated)}.values())[::-1]


def find_conflicts(access: Access, filters: Filters, *, limit: int) -> list[Conflict]:
    """Find pairs of statements of which the later seems to change the earlier, the surest first."""
    passages = access.query(Passage).exclude(item__role=AGENT).order_by("-pk")
    if filters.project:
        passages = passages.filter(in_project_or_general(filters.project, "item__project"))
    conflicts: dict[tuple[str, ...], Conflict] = {}
    for ids in batches(passages.values_list("pk", flat=True)[:REVIEWED_PASSAGES]):
        hits = [hit for hit in read_passages(ids).values() if is_visible(access, filters, hit)]
        news = [
            Said(hit, one)
            for hit in hits
            for one in statements_of(hit)
            if one.reports_change or (one.values and one.text == " ".join(hit.text.split()))
        ]
        for conflict in conflicts_among(_pairs(access, filters, news, also=hits), least=WORTH_A_REVIEW):
            earlier, later, _ = conflict
            conflicts.setdefault((earlier.path, earlier.snippet, later.path), conflict)
    return sorted(conflicts.values(), key=lambda conflict: -conflict.evidence)[:limit]


def _pairs(
    access: Access, filters: Filters, news: Sequence[Said], *, also: Sequence[Hit]
) -> Iterator[tuple[Said, Said]]:
    """Pair statements with the earlier ones that share their words, or are in `also` and the same note."""
    suspects = passages_sharing(access, news, in_titles=True)
    known = read_suspects(access, filters, suspects, known=also)
    for new, ids in zip(news, suspects, strict=True):
        ids += (
            hit.passage for hit in also if hit.path == new.hit.path and hit.written_at < new.hit.written_at
        )
        for pk in dict.fromkeys(ids):
            if pk in known and known[pk].role != AGENT and may_bear_on(known[pk], new.hit):
                yield from ((Said(known[pk], old), new) for old in statements_of(known[pk]))
