"""Finds the changes that added or removed some words.

No index covers earlier versions, so the histories are walked, and only the lines around each change are read.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from django.db.models import Q, QuerySet

from base.batches import batches
from base.errors import InvalidQuery
from base.paths import fold
from base.text import shorten
from documents.history.deltas import Delta, apply_delta
from documents.history.reversals import Reversal
from documents.models import Document, Version
from search.models import Shelf

MAX_WORDS = 32

_WORD = re.compile(r'"([^"]+)"|\S+')
_LINE_CHARACTERS, _CHARACTERS_BEFORE = 300, 100
_VERSIONS_AT_A_TIME = 200

Direction = Literal["added", "removed"]


class WordChange(NamedTuple):
    direction: Direction
    line: str


class Words:
    """The words and quoted phrases of a query. Each matches the start of a word, and a number only whole."""

    def __init__(self, query: str) -> None:
        found = (
            fold(word[1] or word[0].strip(',.;:?!*"') or word[0]).split() for word in _WORD.finditer(query)
        )
        phrases = list(dict.fromkeys(tuple(words) for words in found if words))
        if not 0 < len(phrases) <= MAX_WORDS:
            raise InvalidQuery(f"Give from 1 to {MAX_WORDS} words to look for in the history.")
        self._patterns = [_pattern(phrase) for phrase in phrases]
        self._longest = max((word for phrase in phrases for word in phrase), key=len)

    @property
    def clue(self) -> str:
        """A piece that every matching text has, and that any database finds whatever its case."""
        plain = "".join(one if one.isascii() or one == one.upper() else " " for one in self._longest)
        return max(plain.split(), key=len, default="")

    def change(self, before: str, after: str) -> WordChange | None:
        """Say whether the lines that came, or those that went, have all the words, more than the others."""
        if self._longest not in fold(f"{before}\n{after}"):
            return None
        old, new = Counter(before.splitlines()), Counter(after.splitlines())
        came, went = list((new - old).elements()), list((old - new).elements())
        added, removed = self._counts("\n".join(came)), self._counts("\n".join(went))
        if all(added.values()) and added - removed:
            return WordChange("added", self._best(came))
        if all(removed.values()) and removed - added:
            return WordChange("removed", self._best(went))
        return None

    def _counts(self, text: str) -> Counter[int]:
        """Count each pattern's matches, by its number."""
        text = fold(text)
        return Counter({number: len(one.findall(text)) for number, one in enumerate(self._patterns)})

    def _best(self, lines: Sequence[str]) -> str:
        line = max(lines, key=lambda line: len(+self._counts(line))).strip()
        first = min((found.start() for one in self._patterns if (found := one.search(fold(line)))), default=0)
        start = max(first - _CHARACTERS_BEFORE, 0) if len(line) > _LINE_CHARACTERS else 0
        return shorten("…" * bool(start) + line[start:], _LINE_CHARACTERS)


def changes_with(versions: QuerySet[Version], words: Words) -> Iterator[tuple[int, WordChange]]:
    """Yield the id of each of these versions that added or removed the words, in their order."""
    possible = versions.filter(Q(document__version__gt=1) | Q(document__content__icontains=words.clue))
    found: dict[int, WordChange] = {}
    walked: set[int] = set()
    for batch in batches(possible.values_list("pk", "document"), _VERSIONS_AT_A_TIME):
        if fresh := {document for _, document in batch} - walked:
            walked |= fresh
            found.update(_in_documents(fresh, words))
        yield from ((pk, found[pk]) for pk, _ in batch if pk in found)


def _pattern(phrase: Sequence[str]) -> re.Pattern[str]:
    start = r"(?<![a-z0-9])" if re.match("[a-z0-9]", phrase[0]) else ""
    end = r"(?!\d)" if phrase[-1][-1].isdigit() else ""
    return re.compile(start + r"\s+".join(map(re.escape, phrase)) + end)


def _in_documents(ids: set[int], words: Words) -> Iterator[tuple[int, WordChange]]:
    # The documents come first, so that a write in between only adds versions, which are left out.
    documents = list(Document.objects.filter(pk__in=ids).values_list("pk", "version", "shelf", "content"))
    histories = defaultdict(list)
    stored = Version.objects.filter(document__in=ids).order_by("document", "number")
    for document, *version in stored.values_list("document", "pk", "number", "reversal"):
        histories[document].append(version)
    for document, newest, shelf, content in documents:
        trashed = shelf == Shelf.TRASH
        for pk, number, reversal in reversed(histories[document]):
            if number > newest or (reversal is None and number > 1):  # What came before it is not kept.
                continue
            content, trashed, before, after = _step_back(content, trashed, reversal or {"trashed": True})
            if change := words.change(before, after):
                yield pk, change


def _step_back(content: str, trashed: bool, reversal: Reversal) -> tuple[str, bool, str, str]:
    """Give the state before a version, and the lines before and after it. In the trash there are none."""
    earlier = apply_delta(content, reversal["content"]) if "content" in reversal else content
    was_trashed = reversal.get("trashed", trashed)
    if trashed or was_trashed:
        return earlier, was_trashed, "" if was_trashed else earlier, "" if trashed else content
    if "content" not in reversal:
        return content, False, "", ""
    head, tail = _untouched(content, reversal["content"])
    return earlier, False, earlier[head : len(earlier) - tail], content[head : len(content) - tail]


def _untouched(text: str, delta: Delta) -> tuple[int, int]:
    """Measure the whole lines at the start and at the end of a text that a delta copies as they are."""
    first, last = (delta[0], delta[-1]) if delta else ("", "")
    same_until = first[1] if not isinstance(first, str) and first[0] == 0 else 0
    same_from = (
        last[0] if len(delta) > 1 and not isinstance(last, str) and last[1] == len(text) else len(text)
    )
    line_end = text.find("\n", max(same_from, same_until))
    return text.rfind("\n", 0, same_until) + 1, 0 if line_end < 0 else len(text) - line_end
