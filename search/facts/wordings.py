"""Recognises several wordings of one fact."""

from collections.abc import Sequence
from itertools import combinations

from search.facts.judging import says_the_same
from search.facts.pairing import nearness_of
from search.facts.statements import statements_of
from search.querying.hits import Hit

_NEAR = 0.6


def in_one_wording(hits: Sequence[Hit]) -> list[Hit]:
    """Keep the first of the hits that say the same. Only a passage that is one statement can be left out."""
    single = [
        (hit, said[0])
        for hit in hits
        if len(said := statements_of(hit)) == 1 and said[0].text == " ".join(hit.text.split())
    ]
    # Two projects may hold the same words for two facts.
    pairs = [(one, other) for one, other in combinations(single, 2) if one[0].project == other[0].project]
    nearness = nearness_of([(one, other) for (one, _), (other, _) in pairs])
    # Two wordings that are both like a third are one fact too. Each group is known by its first place.
    group = {hit.passage: place for place, hit in enumerate(hits)}
    for (one, first), (other, second) in pairs:
        if says_the_same(first, second, is_near=nearness.get((one.passage, other.passage), 0) >= _NEAR):
            kept, joined = sorted((group[one.passage], group[other.passage]))
            group = {pk: kept if place == joined else place for pk, place in group.items()}
    return [hit for place, hit in enumerate(hits) if group[hit.passage] == place]
