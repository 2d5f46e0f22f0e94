"""Finds the earlier statements that new ones seem to change or repeat, for a write's reply and the review."""

from collections.abc import Iterator, Sequence

from base.batches import batches
from base.prepared import Prepared, Slot
from search.facts.judging import says_the_same
from search.facts.pairing import (
    Said,
    conflicts_among,
    is_visible,
    may_bear_on,
    passages_sharing,
    said_in,
)
from search.facts.statements import Statement, statements_in
from search.models import AGENT, Passage, Shelf
from search.querying.filters import Filters
from search.querying.hits import Conflict, Hit, read_passages
from spaces.access import Access
from spaces.projects import in_project_or_general

REVIEWED_PASSAGES = 2000  # The review looks for changes among this many of the newest.
WORTH_A_HINT = -1  # The evidence that it takes, where the rest takes 0. A writer sees at once if it is right.

_CHECKED_IN_A_WRITE, _A_FEW_FACTS, _READ_CHARACTERS = 2, 4, 4000
_OF_A_DOCUMENT = Passage.objects.filter(item__shelf=int(Shelf.DOCUMENTS), item__ref=Slot("ref"))
_NEWEST = Prepared(_OF_A_DOCUMENT.order_by("-pk").values_list("pk")[:8])


def related_to_write(access: Access, ref: int, written: str) -> list[Hit]:
    """Find the earlier statements that a text, just written to a document, seems to change or repeat.

    So that every write stays quick, two statements are checked: in a long text, those that report a change.
    """
    if not _worth_checking(statements_in(written[:_READ_CHARACTERS], ())):
        return []  # Most long texts end here, without a query.
    own = sorted(read_passages(pk for (pk,) in _NEWEST.rows(ref=ref)).values(), key=lambda hit: hit.passage)
    fresh = {
        one.statement: one for hit in own for one in said_in(hit) if one.hit.written_at == hit.updated_at
    }
    if not (checked := [fresh[statement] for statement in _worth_checking(list(fresh))]):
        return []
    pairs = list(_pairs(access, Filters(project=own[0].project), checked, also=own))
    changed = [conflict.earlier for conflict in conflicts_among(pairs, least=WORTH_A_HINT)]
    repeated = [old.as_hit() for old, new in pairs if says_the_same(old.statement, new.statement)]
    return list({hit.passage: hit for hit in reversed(changed + repeated)}.values())[::-1]


def _worth_checking(statements: Sequence[Statement]) -> list[Statement]:
    is_short = len(statements) <= _A_FEW_FACTS
    news = [one for one in statements if is_short or (one.reports_change and _may_report_a_change(one))]
    return sorted(news, key=lambda one: not one.reports_change)[:_CHECKED_IN_A_WRITE]


def _may_report_a_change(statement: Statement) -> bool:
    return (
        statement.may_be_news
        and statement.may_be_outdated
        and bool(statement.reports_change or statement.values)
    )


def find_conflicts(access: Access, filters: Filters, *, limit: int) -> list[Conflict]:
    """Find pairs of statements of which the later seems to change the earlier, the surest first."""
    passages = access.query(Passage).exclude(item__role=AGENT).order_by("-pk")
    if filters.project:
        passages = passages.filter(in_project_or_general(filters.project, "item__project"))
    conflicts: dict[tuple[str, ...], Conflict] = {}
    for ids in batches(passages.values_list("pk", flat=True)[:REVIEWED_PASSAGES]):
        hits = [hit for hit in read_passages(ids).values() if is_visible(access, filters, hit)]
        news = [one for hit in hits for one in said_in(hit) if _may_report_a_change(one.statement)]
        pairs = _pairs(access, filters, news, also=hits)
        for conflict in conflicts_among(pair for pair in pairs if _is_worth_reviewing(*pair)):
            earlier, later, _ = conflict
            conflicts.setdefault((earlier.path, earlier.snippet, later.path), conflict)
    return sorted(conflicts.values(), key=lambda conflict: -conflict.evidence)[:limit]


def _is_worth_reviewing(old: Said, new: Said) -> bool:
    """The work log tells what happened. Nothing outdates that, and it outdates a fact only by saying so."""
    return old.hit.kind != "log" and (new.hit.kind != "log" or new.statement.reports_change)


def _pairs(
    access: Access, filters: Filters, news: Sequence[Said], *, also: Sequence[Hit]
) -> Iterator[tuple[Said, Said]]:
    """Pair statements with the earlier ones that share their words, or are in `also` and the same note."""
    suspects = passages_sharing(access, filters, news, known=also, in_titles=True)
    for new, hits in zip(news, suspects, strict=True):
        hits += (hit for hit in also if hit.path == new.hit.path)
        for hit in {hit.passage: hit for hit in hits}.values():
            earlier = (old for old in said_in(hit) if old.hit.written_at < new.hit.written_at)
            yield from ((old, new) for old in earlier if hit.role != AGENT and may_bear_on(old.hit, new.hit))
