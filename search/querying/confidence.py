"""Judges whether a match is sure enough to be offered at a prompt, where no one has asked for it."""

from search.querying.filters import Filters
from search.querying.finding import best_passages, hits_at, ranked
from search.querying.hits import Candidate, Mode
from spaces.access import Access

NEAR = 0.4


def find_candidates(
    access: Access, prompt: str, filters: Filters, *, mode: Mode, limit: int
) -> tuple[list[Candidate], list[str]]:
    """Search for a prompt, and return the best matches with their confidence, and the search's warnings."""
    found = ranked(access, prompt[:1000], filters, mode)
    if not found.ranking:
        return [], found.warnings
    passages, _ = best_passages(found.scope, found.scores, limit=limit)
    meaning, held = found.ranking.meaning, found.ranking.matches.terms_held() / max(len(found.query.terms), 3)
    confidence = meaning.similarities / NEAR if meaning else held / 0.6
    by_id = dict(zip(found.scope.passage_ids(passages), confidence[passages].tolist(), strict=True))
    hits = hits_at(found.scope, found.query, passages, found.scores)
    return [Candidate(hit, by_id[hit.passage], "It is near the prompt.") for hit in hits], found.warnings
