"""Finds the lines of two duplicates that are versions of one another, of which a merge keeps both."""

import re

from base.text import one_line
from documents.markdown.combining import additions
from search.facts.values import values_in
from search.querying.snippets import SNIPPET_CHARACTERS

_ALIKE, _ALIKE_WITH_A_VALUE = 0.7, 0.5  # Shares of the words of both.
_COMPARED_LINES, _NAMED_PAIRS = 200, 20
_WORD = re.compile(r"\w+")


def differing_lines(earlier: str, later: str) -> list[tuple[str, str]]:
    """Pair each line that only the earlier note has with the most similar that only the later has."""
    theirs, pairs = _own_lines(later, earlier), []
    for line, words in _own_lines(earlier, later).items():
        shares = {other: 2 * len(words & own) / (len(words) + len(own)) for other, own in theirs.items()}
        best = max(shares, key=shares.__getitem__, default="")
        if best and words != theirs[best]:
            has_values = values_in(line).keys() & values_in(best).keys()
            if shares[best] >= (_ALIKE_WITH_A_VALUE if has_values else _ALIKE):
                pairs.append((one_line(line, SNIPPET_CHARACTERS), one_line(best, SNIPPET_CHARACTERS)))
    return pairs[:_NAMED_PAIRS]


def _own_lines(text: str, other: str) -> dict[str, set[str]]:
    """Give the words of each line that the other text lacks. Tables and code are compared by line too."""
    known = set(map(str.strip, other.splitlines()))
    lines = [line.strip() for piece in additions(other, text) for line in piece.splitlines()]
    own = [line for line in lines if line not in known][:_COMPARED_LINES]
    return {line: words for line in own if (words := set(_WORD.findall(line.casefold())))}
