"""Finds the passages that a statement may conflict with, and judges the pairs. It needs no snapshot."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from django.utils import timezone

from base.paths import ROOT, is_inside
from base.prepared import Prepared, Slot
from search.embedding.loading import loader
from search.engines import Lookup, Match, engine
from search.facts.cues import CHANGE
from search.facts.judging import A_SHORT_REMARK, change_evidence, evidence_in_talk
from search.facts.statements import Statement, starts_a_sentence, statements_of, stems_of
from search.models import AGENT, Shelf, Vector
from search.querying.filters import Filters
from search.querying.hits import Conflict, Hit, read_passages
from search.stop_words import SMALL_TALK
from search.terms import titled
from spaces.access import Access

# Where both passages have vectors, their nearness adds from the lowest to the highest of these.
NEAR, NEARNESS, LOWEST, HIGHEST = 0.25, 10, -3, 2
SAID_BY_AN_AGENT = -3

_TERMS, _POSTINGS, _CANDIDATES = 8, 40, 4
_READ_UP_TO = (0, _CANDIDATES, 24, 100)  # Further passages are read only while too few may be paired.
_VECTORS = Prepared(
    Vector.objects.filter(passage__in=Slot("ids"), model=Slot("model"), claimed_until=None).values_list(
        "passage", "data"
    )
)


class Said(NamedTuple):
    """A statement, with the passage that it stands in."""

    hit: Hit
    statement: Statement

    def as_hit(self) -> Hit:
        return replace(self.hit, snippet=self.statement.text, newer=())


def said_in(hit: Hit) -> list[Said]:
    """List a passage's statements. One that is older than the passage gets a hit with its own time."""
    if not hit.older_lines:
        return [Said(hit, statement) for statement in statements_of(hit)]
    lines = hit.text.split("\n")
    times = [hit.written_at] * len(lines)
    for time, numbers in hit.older_lines.items():
        for number in numbers:
            times[number] = datetime.fromisoformat(time)
    # The text as of each time, oldest first, so that a statement is as old as the newest of its lines.
    older = [
        (
            " ".join(" ".join(line for line, own in zip(lines, times, strict=True) if own <= time).split()),
            replace(hit, written_at=time, older_lines=None),
        )
        for time in sorted(set(times) - {hit.written_at})
    ]
    parted = lines[:1]
    for (above, before), (line, time_of_line) in pairwise(zip(lines, times, strict=True)):
        parted += ["", line] if before != time_of_line and starts_a_sentence(line, above) else [line]
    return [
        Said(next((dated for text, dated in older if statement.text in text), hit), statement)
        for statement in statements_of(replace(hit, text="\n".join(parted)))
    ]


def passages_sharing(
    access: Access, filters: Filters, wanted: Sequence[Said], *, known: Sequence[Hit], in_titles: bool = False
) -> list[list[Hit]]:
    """For each statement, find a few passages that share its rarest words and may be paired with it.

    With `in_titles`, a word counts again where it is in a title, as the subject of an earlier statement is.
    """
    ranked = _ranked(access, filters, wanted, in_titles=in_titles)
    hits = {hit.passage: hit for hit in known}
    found: list[list[Hit]] = [[] for _ in wanted]
    for start, stop in pairwise(_READ_UP_TO):
        suspects = [
            ids[start:stop] if len(own) < _CANDIDATES else [] for ids, own in zip(ranked, found, strict=True)
        ]
        hits = read_suspects(access, filters, suspects, known=hits.values())
        for said, ids, own in zip(wanted, suspects, found, strict=True):
            own += (hits[pk] for pk in ids if pk in hits and projects_meet(said.hit, hits[pk]))
    return [own[:_CANDIDATES] for own in found]


def _ranked(access: Access, filters: Filters, wanted: Sequence[Said], *, in_titles: bool) -> list[list[int]]:
    """For each statement, list the other passages that share words with it, those with the rarest first.

    Of a common word only the newest uses are seen, so this takes as long in a large space as in a small one.
    So are the newest beside the project's name, which is indexed with the first passage of each of its notes.
    """
    chosen = [_telling_terms(one.statement) for one in wanted]
    asked = [[*each, *map(titled, each)] if in_titles else each for each in chosen]
    names = [stems_of(one.hit.project or filters.project or access.project or "") for one in wanted]
    in_project = {(term, *name) for each, name in zip(chosen, names, strict=True) for term in each}
    holders = _holders(access, {(term,) for each in asked for term in each} | in_project)
    ranked = []
    for said, each, name in zip(wanted, asked, names, strict=True):
        votes: Counter[str] = Counter()
        for term in each:
            ids = holders[term,]
            votes.update(dict.fromkeys(holders.get((term, *name), []) + ids, 1000 // (len(ids) + 4)))
        del votes[str(said.hit.passage)]
        ranked.append([int(pk) for pk, _ in votes.most_common(_READ_UP_TO[-1])])
    return ranked


def _holders(access: Access, groups: Set[tuple[str, ...]]) -> dict[tuple[str, ...], list[str]]:
    """For each group of terms, find the ids of the newest passages that have them all."""
    lookups = [Lookup(Match.ALL, terms) for terms in groups]
    answers = engine().find(access.space.pk, lookups, newest=_POSTINGS) if lookups else []
    return {terms: ids.split(",") if ids else [] for terms, ids in zip(groups, answers, strict=True)}


def _telling_terms(statement: Statement) -> list[str]:
    """Guess which of a statement's terms are the rarest: those of its values, and then the longest."""
    named = {term for value in statement.all_values for term in stems_of(value)}
    terms = statement.all_terms - SMALL_TALK - CHANGE.stems
    return sorted(terms, key=lambda term: (term not in named, -len(term), term))[:_TERMS]


def read_suspects(
    access: Access, filters: Filters, suspects: Iterable[list[int]], *, known: Iterable[Hit]
) -> dict[int, Hit]:
    """Read the passages that the caller may see and that are not known yet, and return all by id."""
    hits = {hit.passage: hit for hit in known}
    read = read_passages({pk for ids in suspects for pk in ids} - hits.keys())
    return hits | {pk: hit for pk, hit in read.items() if is_visible(access, filters, hit)}


def is_visible(access: Access, filters: Filters, hit: Hit) -> bool:
    """Say whether a passage that no search has picked may be shown. It goes by project, folder and user."""
    return (
        hit.kind not in ("turn", "persona")
        and all(hit.project in (project, "") for project in (access.project, filters.project) if project)
        and all(folder == ROOT or is_inside(hit.path, folder) for folder in (access.folder, filters.folder))
        and (filters.every_user or hit.user_id in ("", filters.user_id))
        and hit.path != filters.without_session
        and not (hit.expires_at and hit.expires_at <= timezone.now())
    )


def projects_meet(one: Hit, other: Hit) -> bool:
    """Say whether two passages are of one project, or one of them is general."""
    return one.project == other.project or not (one.project and other.project)


def may_bear_on(earlier: Hit, later: Hit) -> bool:
    """Say whether one statement's hit is later than another's, and holds wherever that one does."""
    if not projects_meet(earlier, later):
        return False
    if earlier.path == later.path:
        return (later.written_at, later.passage) >= (earlier.written_at, earlier.passage)
    return later.written_at > earlier.written_at


def conflicts_among(
    pairs: Iterable[tuple[Said, Said]], *, asked: Set[str] = frozenset(), least: float = 0
) -> list[Conflict]:
    """Judge pairs of an earlier and a later statement. Return those with enough evidence, best first."""
    judged = [(old, new, _evidence(old, new, asked)) for old, new in pairs]
    judged = [one for one in judged if one[2] >= least - HIGHEST]
    nearness = nearness_of([(old.hit, new.hit) for old, new, _ in judged])
    conflicts = []
    for old, new, evidence in judged:
        if (
            old.hit.path != new.hit.path
            and (near := nearness.get((old.hit.passage, new.hit.passage))) is not None
        ):
            evidence += min(max(NEARNESS * (near - NEAR), LOWEST), HIGHEST)
        if evidence >= least:
            conflicts.append(Conflict(old.as_hit(), new.as_hit(), evidence))
    return sorted(conflicts, key=lambda conflict: -conflict.evidence)


def nearness_of(pairs: Sequence[tuple[Hit, Hit]]) -> dict[tuple[int, int], float]:
    """Compare the vectors of pairs of passages, by their ids. Pairs that lack a vector are left out."""
    source = loader()
    if not (pairs and source and (embedder := source.embedder)):
        return {}
    from search.embedding.vectors import unpack

    ids = list({hit.passage for pair in pairs for hit in pair})
    vectors = {pk: unpack(data) for pk, data in _VECTORS.rows(ids=ids, model=embedder.key)}
    return {
        (one.passage, other.passage): (float(vectors[one.passage] @ vectors[other.passage]) - embedder.chance)
        / (1 - embedder.chance)
        for one, other in pairs
        if one.passage in vectors and other.passage in vectors
    }


def _evidence(old: Said, new: Said, asked: Set[str]) -> float:
    in_one_note = old.hit.path == new.hit.path and old.hit.shelf == Shelf.DOCUMENTS
    is_added = in_one_note and new.hit.written_at > old.hit.written_at
    # Within one session, a turn goes on with its own thought, and an agent echoes what it is told.
    if (
        old.hit.path == new.hit.path
        and not in_one_note
        and (old.hit.ref == new.hit.ref or new.hit.role == AGENT)
    ):
        return -math.inf
    # An agent's answer, and a note that was written in one go, list many values that change nothing.
    if (new.hit.role == AGENT or (in_one_note and not is_added)) and not new.statement.reports_change:
        return -math.inf
    if old.hit.role and new.hit.role == old.hit.role != AGENT and old.hit.score and new.hit.score:
        as_good = min(new.hit.score / old.hit.score, 1)
        if len(new.statement.terms) > A_SHORT_REMARK:
            return evidence_in_talk(old.statement, new.statement, asked=asked, as_good=as_good)
    evidence = change_evidence(old.statement, new.statement, asked=asked, same_note=is_added)
    return evidence + SAID_BY_AN_AGENT * (new.hit.role == AGENT or (in_one_note and not is_added))
