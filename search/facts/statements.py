"""Cuts a passage into statements: paragraphs or list items, in runs of sentences that fit a snippet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from base.sessions import TOOL_CALL, TOOL_FAILURE
from search.facts.values import values_in
from search.models import SESSION
from search.querying.hits import Hit
from search.querying.snippets import SNIPPET_CHARACTERS
from search.stop_words import STOP_WORDS
from search.terms import tokens_of

# Only forms that report a change. "Move" and "replace" are mostly instructions.
_CHANGE = re.compile(
    r"\b(?:(?:mov|switch|swapp|replac|renam|migrat|chang|updat|upgrad|downgrad|revis|correct|supersed|revert"
    r"|rais|lower|increas|decreas|reduc|extend|shorten|doubl|halv|bump|improv|adjust|reschedul|postpon|shift"
    r"|dropp|retir|deprecat|remov|abandon|ditch|stopp|cancell?|transferr|reassign|relocat|decommission"
    r"|convert|port|scrapp|delet)ed"
    r"|no longer|no more|not any ?more|instead|from now on|going forward|(?<!not )used to|as of|these days"
    r"|(?:handed|took|takes|taken|taking|cut) over|shut down|(?:brought|pushed) (?:forward|back)"
    r"|gone|gave up|quit|the old|from here on|for good|went over)\b| -> |→",
    re.IGNORECASE,
)
_PRESENT = re.compile(
    r"\b(?:now|today|currently|recently|starting|effective|ever since|since (?:this|last|\d+|\w+day))\b",
    re.IGNORECASE,
)
_NOT_PROSE = re.compile(
    r"\A---\n.*?\n---|```.*?(?:```|\Z)"  # Front matter and code.
    rf"|^(?:[#|]|\[[^]\n]*\]:|{TOOL_CALL}|{TOOL_FAILURE})[^\n]*",  # Headings, tables, links and tool calls.
    re.DOTALL | re.MULTILINE,
)
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
_PARAGRAPH_END = re.compile(r"\n\s*(?:\n|(?:[-*+]|\d+\.) )")
_CLAUSE_END = re.compile(r"[.,;:!?] ")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


@dataclass(frozen=True)
class Statement:
    """A few sentences, with the title and heading that they stand under. Each property is worked out once."""

    text: str
    titles: tuple[str, ...]

    @cached_property
    def prose(self) -> str:
        return _LINK_TARGET.sub("]", self.text)

    @cached_property
    def neighbours(self) -> list[tuple[str, str]]:
        """The pairs of stems that stand side by side, with no punctuation between them."""
        return [pair for clause in _CLAUSE_END.split(self.prose) for pair in pairwise(stems_of(clause))]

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
    def values(self) -> dict[str, set[str]]:
        return values_in(self.prose)

    @cached_property
    def all_terms(self) -> frozenset[str]:
        return self.terms | self.title_terms

    @cached_property
    def all_values(self) -> frozenset[str]:
        return frozenset().union(*self.values.values())

    @cached_property
    def reports_change(self) -> bool:
        return bool(_CHANGE.search(self.text))

    @cached_property
    def opens_with_change(self) -> bool:
        """Whether it reports a change of something that it does not name, as in "Renamed to trunk"."""
        before = (
            sentence[: found.start()]
            for sentence in _SENTENCE_END.split(self.text)
            if (found := _CHANGE.search(sentence))
        )
        return any(STOP_WORDS.issuperset(stems_of(words)) for words in before)

    @cached_property
    def stresses_the_present(self) -> bool:
        return bool(_PRESENT.search(self.text))


def statements_of(hit: Hit) -> list[Statement]:
    # A session's title is not about each turn, and a memory's is only its own start.
    return _statements_in(hit.text, () if hit.kind in (SESSION, "memory") else (hit.title, hit.heading))


@lru_cache(maxsize=512)
def _statements_in(text: str, titles: tuple[str, ...]) -> list[Statement]:
    paragraphs = _PARAGRAPH_END.split("\n" + _NOT_PROSE.sub("\n\n", text))
    return [Statement(run, titles) for paragraph in paragraphs for run in _runs(" ".join(paragraph.split()))]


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
