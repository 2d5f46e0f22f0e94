"""Lists the words that a mistyped word may have been meant as."""

import string
from functools import lru_cache

_ALPHABETS = (string.ascii_lowercase, "абвгдежзийклмнопрстуфхцчшщъыьэюя", "αβγδεζηθικλμνξοπρστυφχψω")
_SHORTEST, _LONGEST = 4, 24


@lru_cache(maxsize=64)
def corrections(word: str) -> frozenset[str]:
    """List the spellings that are one typo away. Short words are too alike to allow every kind of typo."""
    if not _SHORTEST <= len(word) <= _LONGEST:
        return frozenset()
    letters = next((alphabet for alphabet in _ALPHABETS if word[0] in alphabet), word)
    splits = [(word[:place], word[place:]) for place in range(0 if len(word) > 6 else 1, len(word) + 1)]
    spellings = {head + letter + tail for head, tail in splits for letter in letters}
    spellings |= {head + tail[1] + tail[0] + tail[2:] for head, tail in splits if len(tail) > 1}
    if len(word) > _SHORTEST:
        spellings |= {head + letter + tail[1:] for head, tail in splits for letter in ("", *letters)}
    if len(word) > 8:
        spellings.add(word[:-2])  # An ending that no stemmer here knows.
    return frozenset(spellings - {word})
