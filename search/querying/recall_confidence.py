"""Judges whether a match is sure enough to be offered at a prompt, where no one has asked for it.

A search's score only orders its results, and something always comes first. Confidence rests on measures that
mean the same for every prompt: how near a passage is in meaning, and how much of the prompt it names.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from base.sessions import TOOL_CALL
from search.models import AGENT, SESSION
from search.querying.filters import Filters
from search.querying.finding import Ranked, best_passages, hits_at, ranked
from search.querying.hits import Candidate, Hit, Mode
from search.querying.ranking import Ranking
from search.stop_words import SMALL_TALK, STOP_WORDS, telling_terms
from spaces.access import Access

SURE = 0.42  # The evidence that makes a confidence of 1.
WORDS = 0.1  # How much the share of the prompt's words, above or below `SURE`, adds to the nearness.
DOUBT = 0.1  # What is taken off for an agent's words, and for each shared word that is missing to two.

_START_CHARACTERS, _END_CHARACTERS = 700, 300
_REPEATS = 3  # This many times the wanted matches are read, since some may be the same.
_RULE = re.compile(r"(?:^|[.,;:!] |\b[Ww]e )(?:[Aa]lways|[Nn]ever) (?!mind)", re.MULTILINE)
_FLUENT = 0.5
_SHORT_OF_SURE = 0.9
_FEWEST_IN_A_TURN = 3
# In a prompt these are flags, quotations and patterns, and not the operators of a search.
_OPERATORS = re.compile(r'(?<!\S)-(?=\w)|["“”*]')


class _Evidence(NamedTuple):
    nearness: float | None  # None without a vector, or in a language that the model reads badly.
    shared: int  # How many of the prompt's telling words the passage has.
    asked: int
    share: float  # The same from 0 to 1, with rare words counting for more.


def find_candidates(
    access: Access, prompt: str, filters: Filters, *, mode: Mode, limit: int
) -> tuple[list[Candidate], list[str]]:
    """Search for a prompt, and return the best matches with their confidence, and the search's warnings."""
    # What is asked comes before or after what is pasted.
    if len(prompt) > _START_CHARACTERS + _END_CHARACTERS:
        prompt = f"{prompt[:_START_CHARACTERS]}\n{prompt[-_END_CHARACTERS:]}"
    if not telling_terms(prompt):
        return [], ["The prompt names no subject, so nothing was looked for."]
    found = ranked(access, _OPERATORS.sub(" ", prompt), filters, mode)
    if not found.ranking:
        return [], found.warnings
    passages, _ = best_passages(found.scope, found.scores, limit=_REPEATS * limit)
    numbers = dict(zip(found.scope.passage_ids(passages), passages.tolist(), strict=True))
    hits = _latest_of_each_text(hits_at(found.scope, found.query, passages, found.scores))[:limit]
    return [_candidate(found, found.ranking, hit, numbers[hit.passage]) for hit in hits], found.warnings


def _candidate(found: Ranked, ranking: Ranking, hit: Hit, passage: int) -> Candidate:
    """Judge a hit. A successor is as sure as the best of the texts in whose place it stands."""
    judged = [_judged(hit, _evidence(found, ranking, passage))]
    for superseded in found.stands_for.get(passage, []):
        _, confidence, reason = _judged(hit, _evidence(found, ranking, superseded))
        judged.append(Candidate(hit, confidence, f"It stands for a text that it supersedes. {reason}"))
    return max(judged, key=lambda candidate: candidate.confidence)


def _latest_of_each_text(hits: Sequence[Hit]) -> list[Hit]:
    """Let the last time stand for all, where a request was made again or a session repeats another."""
    latest: dict[str, Hit] = {}
    for hit in hits:
        if (
            hit.updated_at
            >= latest.setdefault(key := hit.text if hit.kind == SESSION else hit.path, hit).updated_at
        ):
            latest[key] = hit
    return list(latest.values())


def _evidence(found: Ranked, ranking: Ranking, passage: int) -> _Evidence:
    _, matches, meaning = ranking
    asked = [term for term in matches.terms if term not in SMALL_TALK and term not in STOP_WORDS]
    shared = [term for term in asked if np.any(matches.terms[term].passages == passage)]
    # Without the 1, a word that is found would count for next to nothing in a space with a few notes.
    share = sum(1 + matches.rarity(term) for term in shared) / (
        sum(1 + matches.rarity(term) for term in asked) or 1
    )
    matrix, nearness = found.scope.matrix, None
    if meaning and meaning.fluency > _FLUENT and matrix and matrix.has[passage]:
        nearness = float(meaning.similarities[passage])
    return _Evidence(nearness, len(shared), len(asked), share)


def _judged(hit: Hit, evidence: _Evidence) -> Candidate:
    nearness, shared, asked, share = evidence
    reason = f"It has {shared} of the prompt's {asked} telling words"
    if nearness is None:
        sureness, needed = share, min(max(asked, 2), 3)
        reason += ", and only words could be compared."
    else:
        sureness = nearness + WORDS * (share - SURE) - DOUBT * max(2 - shared, 0)
        needed = 2 if hit.kind == SESSION else 0  # Much is said in passing that merely sounds alike.
        reason += f", and its nearness in meaning is {nearness:.2f}."
    if hit.role == AGENT:
        sureness -= DOUBT
        reason += " An agent said it, which counts for less."
    elif _RULE.search(hit.text):
        sureness += DOUBT
        reason += " It states a rule, which counts for more."
    if shared < needed:
        sureness = min(sureness, _SHORT_OF_SURE * SURE) * bool(shared)
        reason += f" To be sure, it would need {needed} words."
    if hit.kind == SESSION and _says_little(hit.text):
        return Candidate(hit, 0, f"{reason} The turn says too little.")
    return Candidate(hit, max(0, sureness / SURE), reason)


def _says_little(text: str) -> bool:
    """Say whether a turn's passage is a mere order or only tool calls, which match well and tell nothing."""
    said = "\n".join(line for line in text.split("\n") if not line.startswith(TOOL_CALL))
    return len(telling_terms(said)) < _FEWEST_IN_A_TURN
