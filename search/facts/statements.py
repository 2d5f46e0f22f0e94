"""Cuts a passage into statements: paragraphs or list items, in runs of sentences that fit a snippet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, islice, pairwise, takewhile

from base.sessions import TOOL_CALL, TOOL_FAILURE
from search.facts.cues import CHANGE, PRESENT, UNDECIDED, words_of
from search.facts.values import values_in
from search.models import SESSION
from search.querying.hits import Hit
from search.querying.snippets import SNIPPET_CHARACTERS
from search.stop_words import STOP_WORDS
from search.terms import stem, tokens_of

_NO_OBJECT = frozenset(["to", "by", "from", "with", "in", "it", "them", "this", "that", "over", "longer"])
_SHORT_PARAGRAPH = 200  # Characters.
_NOT_PROSE = re.compile(
    r"\A---\n.*?\n---|```.*?(?:```|\Z)"  # Front matter and code.
    r"|^(?:Files|Commit): [^\n]*"  # What an entry of the work log touched.
    rf"|^(?:[#|]|\[[^]\n]*\]:|{TOOL_CALL}|{TOOL_FAILURE})[^\n]*",  # Headings, tables, links and tool calls.
    re.DOTALL | re.MULTILINE,
)
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
_PARAGRAPH_END = re.compile(r"\n\s*(?:\n|(?:[-*+]|\d+\.) )")
_CLAUSE_END = re.compile(r"[.,;:!?] ")
# A clause that only supposes a change, or says that there was none.
_NO_REPORT = re.compile(r"\b(?:if|unless|nothing)\b[^.,;:!?]*|\bthe old \w+ still\b", re.IGNORECASE)
_CHECKBOX = ("[ ]", "[x]", "[X]")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


@dataclass(frozen=True)
class Statement:
    """A few sentences, with the title and heading that they stand under. Each property is worked out once."""

    text: str
    titles: tuple[str, ...]
    stands_alone: bool = True  # Whether it is a whole paragraph, and a short one.

    @cached_property
    def prose(self) -> str:
        return _LINK_TARGET.sub("]", self.text)

    @cached_property
    def neighbours(self) -> list[tuple[str, str]]:
        """The pairs of stems that stand side by side, with no punctuation between them."""
        return [pair for clause in _CLAUSE_END.split(self.prose) for pair in pairwise(stems_of(clause))]

    @cached_property
    def tokens(self) -> list[tuple[str, ...]]:
        """The stems of each run of text between spaces. A host's name has several."""
        return [token.words for token in tokens_of(self.prose)]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(stems_of(self.prose)) - STOP_WORDS

    @cached_property
    def terms_of_titles(self) -> list[frozenset[str]]:
        return [frozenset(stems_of(title)) - STOP_WORDS for title in self.titles]

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return frozenset().union(*self.terms_of_titles)

    @cached_property
    def subject(self) -> frozenset[str]:
        """What it is about: the words that it shares with its title, or else those that it starts with."""
        if named := self.title_terms & self.terms:
            return named
        runs = groupby(stems_of(self.prose), lambda term: term in STOP_WORDS or term in CHANGE.stems)
        return next((frozenset(islice(run, 3)) for is_filler, run in runs if not is_filler), frozenset())

    @cached_property
    def values(self) -> dict[str, set[str]]:
        return values_in(self.prose)

    @cached_property
    def all_terms(self) -> frozenset[str]:
        return self.terms | self.title_terms

    @cached_property
    def all_values(self) -> frozenset[str]:
        return frozenset().union(*self.values.values())

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.prose)

    @cached_property
    def reports_change(self) -> bool:
        has_cue = CHANGE.place_in(self.words) is not None
        return has_cue and CHANGE.place_in(words_of(_NO_REPORT.sub("", self.prose))) is not None

    @cached_property
    def opens_with_change(self) -> bool:
        """Whether it reports a change of something that it does not name, as in "Renamed to trunk"."""
        return any(
            STOP_WORDS.issuperset(map(stem, words[:place]))
            and _NO_OBJECT.issuperset(words[place + 1 : place + 2])
            for words in map(words_of, _SENTENCE_END.split(self.prose))
            if (place := CHANGE.place_in(words)) is not None
        )

    @cached_property
    def changed_thing(self) -> frozenset[str]:
        """The terms of what it says was changed, as in "We moved the billing queue to …", if it does."""
        place = CHANGE.place_in(self.words)
        after = [] if place is None else self.words[place + 1 :]
        if not (after and after[0] in ("the", "our", "my")):
            return frozenset()
        return frozenset(takewhile(lambda term: term not in STOP_WORDS, stems_of(" ".join(after[1:]))))

    @cached_property
    def stresses_the_present(self) -> bool:
        return PRESENT.place_in(self.words) is not None

    @cached_property
    def is_undecided(self) -> bool:
        return UNDECIDED.place_in(self.words) is not None

    @property
    def may_be_outdated(self) -> bool:
        """Whether another may change it. Running prose without a value has nothing to be replaced."""
        return self.stands_alone or bool(self.values)

    @property
    def may_be_news(self) -> bool:
        """Whether it may change another. Running prose and to-do lists have to say so."""
        is_plain_fact = (self.stands_alone or not self.titles) and not self.text.startswith(_CHECKBOX)
        return is_plain_fact or self.reports_change or self.stresses_the_present


def statements_of(hit: Hit) -> list[Statement]:
    # A session's title is not about each turn, and a memory's is only its own start.
    return statements_in(hit.text, () if hit.kind in (SESSION, "memory") else (hit.title, hit.heading))


@lru_cache(maxsize=512)
def statements_in(text: str, titles: tuple[str, ...]) -> list[Statement]:
    paragraphs = _PARAGRAPH_END.split("\n" + _NOT_PROSE.sub("\n\n", text))
    plain = (" ".join(paragraph.split()) for paragraph in paragraphs)
    return [Statement(run, titles, len(whole) <= _SHORT_PARAGRAPH) for whole in plain for run in _runs(whole)]


def starts_a_sentence(line: str, above: str) -> bool:
    """Tell a line that says something of its own from one that goes on with the line above."""
    if not (line.strip() and (stems := stems_of(above))):
        return False
    if above.rstrip().endswith((".", "!", "?")):
        return True
    return line.lstrip()[0].isupper() and stems[-1] not in STOP_WORDS and above.rstrip()[-1] not in ",:;"


def _runs(paragraph: str) -> Iterator[str]:
    run = ""
    for sentence in _SENTENCE_END.split(paragraph):
        if run and len(run) + len(sentence) >= SNIPPET_CHARACTERS:
            yield run
            run = ""
        run = f"{run} {sentence}".strip()
    if run:
        yield run


def stems_of(text: str) -> list[str]:
    return [word for token in tokens_of(text) for word in token.words if word != "s"]
