"""Says how alike two documents are, for the warning on a write and for the review."""

import re
from collections.abc import Iterable
from itertools import pairwise

from search.models import Passage, Shelf
from search.stop_words import content_terms

ALIKE = 0.65  # From here up, two documents say nearly the same.
ANY_OPENINGS = Passage.objects.filter(position__lt=16)
OPENINGS = ANY_OPENINGS.filter(item__shelf=int(Shelf.DOCUMENTS))

# Front matter and embedded files, which notes made from one template share whatever they say.
_NOT_SAID = re.compile(r"\A\ufeff?---[ \t\r]*\n.*?^(?:---|\.\.\.)[ \t\r]*$|!\[\[[^\[\]\n]*\]\]", re.S | re.M)


def features_of(passages: Iterable[str]) -> set[str]:
    """Collect the terms of a document's opening passages, and each pair of terms that follow one another."""
    terms = content_terms(_NOT_SAID.sub("", "\n".join(passages)))
    return {*terms, *map(" ".join, pairwise(terms))}


def likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def are_comparable(project: str, other_project: str) -> bool:
    """Two projects may well say the same thing, so their documents are not compared with each other."""
    return not project or other_project in (project, "")
