"""Turns text into index terms. This happens here and not in the database, so every engine ranks alike."""

import re
import threading
import unicodedata
from collections import Counter
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import regex
import Stemmer

MAX_TERM_CHARACTERS = 48
MAX_COUNTED = 4  # In a passage, further repeats of a term say nothing new.
_TOKENS_KEPT = 30_000

# Korean has spaces, but its particles cling to the word before them.
_UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]&&\p{L}]"
)
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
WORD = regex.compile(
    rf"(?P<unspaced>(?:{_UNSPACED}\p{{M}}*)+)"
    rf"|{_SPACED}[{_SPACED}\p{{M}}]*(?:(?<=[a-zA-Z])(?:\+\+|#)(?!{_SPACED}))?"
    r"|\p{Emoji_Presentation}",
    regex.V1,
)
_CHARACTER = regex.compile(r".\p{M}*")
_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_DIGITS = regex.compile(r"(\p{N}+)")
_SIGILS = set("-_.$@#")
_PLAIN_WORD = re.compile(r"""[("'`*\[]*([A-Za-z][a-z]{0,40})[.,;:!?)"'`*\]]*""")
# Accents, and the vowel points that Arabic and Hebrew mostly leave out. Й is a letter of its own.
_ACCENT = regex.compile(r"(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ی": "ي", "ک": "ك"}
)
_LANGUAGE_OF_SCRIPT = {
    "LATIN": "english",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "DEVANAGARI": "hindi",
    "ARMENIAN": "armenian",
    "TAMIL": "tamil",
}
_stemming = threading.Lock()  # A stemmer has state.


class AnalysedToken(NamedTuple):
    """The terms of one token, which here means the text between two spaces."""

    words: tuple[str, ...]  # Stems in their order; single characters in a script without spaces.
    parts: tuple[str, ...]  # Further terms that count: camelCase humps, pairs of such characters.
    joints: tuple[str, ...]  # Neighbours written as one: `max_retry_count` has maxretry and retrycount.
    forms: tuple[str, ...]  # Spellings that are not their stem; `+force` for `--force` or `force(`.
    counted: tuple[str, ...]  # All but the forms.


def normalise(text: str) -> str:
    """Remove the differences of case, accents and character width from a text."""
    if text.isascii():
        return text.lower()
    loose = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _ACCENT.sub("", loose))).translate(_PLAIN_LETTERS)


def stem(word: str) -> str:
    """Stem a normalised word, in the language that its script suggests."""
    if (stemmer := _stemmer_for(word[0])) and word[-1] not in "+#":
        with _stemming:
            word = stemmer.stemWord(word) or word
    return word[:MAX_TERM_CHARACTERS]


class _Analyses(dict[str, AnalysedToken]):
    """A cache of analysed tokens. Most have been seen before, and a dict lookup runs no Python code."""

    def __missing__(self, written: str) -> AnalysedToken:
        token = _analyse(written)
        if len(written) <= 32:  # A longer one, such as a sentence of Chinese, does not come again.
            if len(self) >= _TOKENS_KEPT:
                self.clear()
            self[written] = token
        return token


analyse = _Analyses().__getitem__


def tokens_of(text: str) -> list[AnalysedToken]:
    return list(map(analyse, text.split()))


def index_terms(text: str, *, context: str = "", labels: str = "") -> tuple[list[str], int]:
    """Return the terms under which a passage is indexed, and the passage's length in words.

    The words come first and in order, for phrases. A term that is repeated, or stands in a title or heading,
    adds a marker term that says so. Thus an engine only has to tell which passages hold a term.
    """
    above = tokens_of(context)
    columns = zip(*(above + tokens_of(text) or [analyse("")]), strict=True)
    words, parts, joints, forms, counted = (list(chain.from_iterable(column)) for column in columns)
    counts = Counter(counted)
    marks = [repeated(term, min(count, MAX_COUNTED)) for term, count in counts.items() if count > 1]
    marks += dict.fromkeys(titled(term) for token in above for term in token.counted)
    named = [term for token in tokens_of(labels) for term in token.counted + token.forms]
    return [*words, *marks, *dict.fromkeys(parts + joints + forms), *named], len(words)


def repeated(term: str, count: int) -> str:
    """Make the marker term which says that a passage has a term `count` times."""
    return f"~{count}{term}"


def titled(term: str) -> str:
    """Make the marker term which says that a term stands in a passage's title or headings."""
    return f"#{term}"


def _analyse(token: str) -> AnalysedToken:
    if not (plain := _PLAIN_WORD.fullmatch(token)):
        return _take_apart(token)
    words = (stem(spelling := plain[1].lower()),)
    return AnalysedToken(words, (), (), () if spelling in words else (spelling,), words)


def _take_apart(token: str) -> AnalysedToken:
    if not token.isascii():
        token = unicodedata.normalize("NFKC", _INVISIBLE.sub("", token))
    words: list[str] = []
    parts: list[str] = []
    forms: list[str] = []
    runs: list[list[str]] = [[]]
    for match in WORD.finditer(token):
        before = token[max(match.start() - 1, 0) : match.start()]
        if match["unspaced"]:
            characters = [character[:8] for character in _CHARACTER.findall(match[0])]
            words += characters
            parts += map("".join, pairwise(characters))
            runs.append([])
        elif spelling := normalise(match[0])[:MAX_TERM_CHARACTERS]:
            words.append(stem(spelling))
            if spelling != words[-1]:
                forms.append(spelling)
            if (before in _SIGILS and len(words) == 1) or token.startswith("(", match.end()):
                forms.append(f"+{spelling}")
            humps = _humps(match[0])
            if len(humps) > 1:
                parts += map(stem, humps)
            if before in ("'", "’"):
                runs.append([])
            runs[-1] += humps
    whole = set(words)
    joints = [joint for run in runs for pair in pairwise(run) if (joint := _joint(*pair)) not in whole]
    return AnalysedToken(tuple(words), tuple(parts), tuple(joints), tuple(forms), (*words, *parts, *joints))


def _humps(word: str) -> list[str]:
    """Split a word like `getUserName` or `utf8`. A hash or a key stays whole, as its parts mean nothing."""
    if word.isascii() and word.isalpha() and word[1:].islower():
        return [word.lower()]
    pieces = _DIGITS.split(word)
    if len(word) > MAX_TERM_CHARACTERS or len(pieces) > 3:
        return [normalise(word)]
    return [folded for piece in pieces for hump in _HUMP.split(piece) if (folded := normalise(hump))]


def _joint(left: str, right: str) -> str:
    between = "+" if left[-1].isdigit() and right[0].isdigit() else ""  # 1.2 is not 12.
    return stem(left + between + right)


@lru_cache(maxsize=1000)
def _stemmer_for(letter: str) -> Any:
    language = _LANGUAGE_OF_SCRIPT.get(unicodedata.name(letter, "").partition(" ")[0])
    return language and _stemmer(language)


@cache
def _stemmer(language: str) -> Any:
    return Stemmer.Stemmer(language, 0)
