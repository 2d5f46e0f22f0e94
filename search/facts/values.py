"""Picks the values out of a statement, by type: a later one of the same type may replace an earlier one."""

import re
from collections import defaultdict

from search.terms import analyse

NAME, NUMBER = "name", "number"  # The two loosest types.

_SPELLED = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_AS_DIGITS = {word: str(number) for number, word in enumerate(_SPELLED, 1)} | {
    "single": "1", "once": "1 times", "twice": "2 times", "fifteen": "15", "twenty": "20", "thirty": "30",
}  # fmt: skip
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join(_AS_DIGITS)})\b", re.IGNORECASE)
_AMOUNT = r"\d[\d,.]*"
_MONTH = r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|t?ember|ober)?\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_SPAN = r"(?:(?:milli)?second|minute|hour|day|week|fortnight|month|quarter|year)"
_TYPED = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "clock": r"\b\d\d?(?::\d\d(?: ?[apAP][mM])?| ?[apAP][mM])\b",
            "date": rf"\b(?:\d{{4}}-\d\d-\d\d\b|{_DAY} {_MONTH}|{_MONTH} {_DAY}\b)",
            "weekday": r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
            "money": rf"[$€£¥]{_AMOUNT}|\b{_AMOUNT} ?(?:dollar|euro|pound|USD|EUR|GBP)",
            "percent": rf"\b{_AMOUNT} ?(?:%|per ?cent)",
            "duration": rf"\b{_AMOUNT}[ -]?(?:{_SPAN}|(?:ms|s|min|h)\b)|\b(?:every|times an?) {_SPAN}"
            r"|\b(?:hour|dai|night|week|month|quarter|year)ly\b",
            "size": rf"\b{_AMOUNT} ?[kKMGT]i?B\b",
            "version": r"\bv?\d+(?:\.\d+)+\b",
            "code": r"\b[A-Za-z]\w*(?:[-.:/_]\w+)*(?:[.:/_]\w\w+|-?\d\w*)(?:[-.:/_]\w+)*",
            NUMBER: r"\b\d+(?:,\d{3})*\b",
            NAME: r"(?<=[a-z,;] )[A-Z][A-Za-z]+|\b[A-Za-z][a-z]+[A-Z]\w*",
        }.items()
    )
)
_NEXT_WORD = re.compile(r" ([a-z]{3,})")


def values_in(text: str) -> dict[str, set[str]]:
    """Map each type to the values that a text has of it. A count is also listed under its noun."""
    text = _NUMBER_WORD.sub(lambda word: _AS_DIGITS[word[0].lower()], text)
    values = defaultdict(set)
    for found in _TYPED.finditer(text):
        value = found[0].replace(",", "").replace(" ", "").rstrip(".")
        values[str(found.lastgroup)].add(value)
        if found.lastgroup == NUMBER and (noun := _NEXT_WORD.match(text, found.end())):
            values[f"count of {analyse(noun[1]).words[0]}"].add(value)
    return dict(values)
