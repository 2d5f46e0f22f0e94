"""Picks the values out of a statement, by type: a later one of the same type may replace an earlier one."""

import re
from collections import defaultdict

from search.stop_words import STOP_WORDS
from search.terms import analyse

NAME, NUMBER = "name", "number"  # The two loosest types.
COUNT_OF = "number with "  # With a noun after it, the type of the numbers beside that noun.

_SPELLED = [
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
    "thirty",
    "forty",
    "fifty",
    "sixty",
    "seventy",
    "eighty",
    "ninety",
    "hundred",
]
_AS_DIGITS = dict(zip(_SPELLED, map(str, [*range(2, 20), *range(20, 101, 10)]), strict=True))
_AS_DIGITS |= {"one": "1", "single": "1", "once": "1 times", "twice": "2 times"}
_WORD = re.compile(r"\w+")
_NO_COUNT = re.compile(r"\b(?:once (?:more|again)|at once)\b", re.IGNORECASE)
_AMOUNT = r"\d[\d,.]*"
_MONTH = r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|t?ember|ober)?\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_SPAN = r"(?:(?:milli)?second|minute|hour|day|week|fortnight|month|quarter|year)"
_PATTERNS = {
    "clock": r"\d\d?(?::\d\d(?: ?[apAP][mM])?| ?[apAP][mM])\b",
    "date": rf"\d{{4}}-\d\d-\d\d\b|{_DAY} {_MONTH}|{_MONTH} {_DAY}\b",
    "weekday": r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
    "money": rf"[$€£¥]{_AMOUNT}|{_AMOUNT} ?(?:dollar|euro|pound|USD|EUR|GBP)",
    "percent": rf"{_AMOUNT} ?(?:%|per ?cent)",
    "duration": rf"{_AMOUNT}[ -]?(?:{_SPAN}|(?:ms|s|min|h)\b)|(?:every|times an?) (?:{_SPAN}|night)"
    r"|(?:hour|dai|night|week|month|quarter|year)ly\b",
    "size": rf"{_AMOUNT} ?[kKMGT]i?B\b",
    "version": r"v?\d+(?:\.\d+)+\b",
    "code": r"(?=[-\w]*?(?:[\d_]|[.:/]\w\w))[A-Za-z]\w*+(?:[-.:/]\w++)*+",
    NUMBER: r"\d+(?:,\d{3})*\b",
    NAME: r"(?<=[a-z,;] )[A-Z][A-Za-z]+|(?:[A-Za-z][a-z]+|\d)[A-Z][A-Za-z]*",
}
# The start passes over plain words at once, without trying each pattern on them.
_TYPED = re.compile(
    r"(?<!\w)(?!\s|(?!every |times )[a-z]++(?<!ly)[ ,])(?:"
    + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items())
    + ")"
)
_WORD_BEFORE = re.compile(r"\b([A-Za-z]{2,}) $")
_NEXT_WORD = re.compile(r" ([A-Za-z]{2,})")


def values_in(text: str) -> dict[str, set[str]]:
    """Map each type to the values that a text has of it. "Port 80" and "two nodes" are types too."""
    if not _AS_DIGITS.keys().isdisjoint(_WORD.findall(text.lower())):
        text = _WORD.sub(lambda word: _AS_DIGITS.get(word[0].lower(), word[0]), _NO_COUNT.sub("", text))
    values = defaultdict(set)
    for found in _TYPED.finditer(text):
        value = found[0].replace(",", "").replace(" ", "").rstrip(".")
        if found.lastgroup == NUMBER:
            around = (
                _WORD_BEFORE.search(text, max(found.start() - 20, 0), found.start()),
                _NEXT_WORD.match(text, found.end()),
            )
            nouns = [
                noun for word in around if word and (noun := analyse(word[1]).words[0]) not in STOP_WORDS
            ]
            if nouns:
                values[COUNT_OF + nouns[-1]].add(value)
        if value != "1":  # "One" is mostly a pronoun or an article.
            values[str(found.lastgroup)].add(value)
    return dict(values)
