"""Scores exact matches of identifiers, so that `OPS-417` finds that very text, not just "ops" and "417"."""

import re

import numpy as np

from base.prepared import Prepared, Slot
from search.columns import Floats, Ints, top
from search.engines import Lookup, Match
from search.models import Passage
from search.querying.keywords import Matches
from search.querying.query import Query
from search.querying.scope import SearchScope
from search.terms import analyse, normalise

_MOST_READ = 300
_FEW_ITEMS = 3
_EXACT, _OTHER_CASE, _INSIDE_ANOTHER = 1.0, 0.8, 0.4
_TEXTS = Prepared(
    Passage.objects.filter(pk__in=Slot("ids")).values_list("pk", "item__path", "context", "text")
)


def literal_scores(scope: SearchScope, query: Query, matches: Matches, scores: Floats) -> Floats:
    """Give each passage up to 1 for each identifier in it. Only the best-scoring candidates are read."""
    literal = scope.zeros()
    whole = sum(map(matches.rarity, matches.terms))
    lookups = [_lookup(identifier) for identifier in query.identifiers]
    for identifier, found in zip(query.identifiers, scope.find(lookups), strict=True):
        candidates = found[top(scores[found], _MOST_READ // len(lookups))]
        likeness = np.array([_likeness(identifier, text) for text in _texts(scope, candidates)], np.float32)
        share = sum(matches.rarity(term) for term in set(analyse(identifier).counted) & set(matches.terms))
        # In a long question, an identifier that many items have is one clue among others.
        telling = len(set(scope.item_of[candidates[likeness >= _OTHER_CASE]])) <= _FEW_ITEMS
        literal[candidates] += likeness * (share / (whole or 1)) ** (1 if telling else 2)
    return literal


def _lookup(identifier: str) -> Lookup:
    token = analyse(identifier.removesuffix("()") + "(" * identifier.endswith("()"))
    terms = token.joints or token.parts or token.words + token.forms
    return Lookup(Match.ALL, terms[:16])


def _texts(scope: SearchScope, passages: Ints) -> list[str]:
    ids = scope.passage_ids(passages)
    texts = {pk: "\n".join(lines) for pk, *lines in _TEXTS.rows(ids=ids)}
    return [texts.get(pk, "") for pk in ids]


def _likeness(identifier: str, text: str) -> float:
    wanted, folded = normalise(identifier), normalise(text)
    if wanted.removesuffix("()").lstrip("-") not in folded:
        return 0
    if _stands_alone(identifier, text):
        return _EXACT
    return _OTHER_CASE if _stands_alone(wanted, folded) else _INSIDE_ANOTHER


def _stands_alone(identifier: str, text: str) -> bool:
    """Say whether an identifier occurs whole, not as a part of `OPS-4170`, `--no-verify-ssl` or `1.2.3.4`."""
    return bool(re.search(rf"(?<![\w-]){re.escape(identifier)}(?!\w|-\w|\.\d)", text, re.ASCII))
