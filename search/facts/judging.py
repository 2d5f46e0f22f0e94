"""Weighs the evidence that one statement changes another, or says the same, as docs/facts.md explains."""

import math
import re
from collections.abc import Set
from itertools import pairwise
from typing import NamedTuple

from search.facts.statements import Statement, stems_of
from search.facts.values import NAME, NUMBER
from search.stop_words import SMALL_TALK, STOP_WORDS

ENOUGH = 5.5
SAME_SUBJECT = 3.5  # Times the share of the earlier one's subject that the later one names.
TWO_SHARED_WORDS = 2
SAME_NOTE = 1.5
OLD_VALUE_NAMED = 3.5
NEW_VALUE = 3.5  # Of the same type: a time for a time, an amount of money for another.
NEW_NAME_OR_NUMBER = 2
WORDS_OF_CHANGE = 2.5
WORDS_OF_THE_PRESENT = 0.5
OTHER_SUBJECT = -6
# Times the logarithm of their number, since among many, one matches by chance.
MANY_VALUES, MANY_WORDS = -1.8, -2

_ALIKE, _ALIKE_WITH_A_VALUE, _NEARNESS = 0.8, 0.5, 0.25  # Shares of the words of both.
_WORDS_FOR_EACH_SHARED = 8
_A_SHORT_REMARK = 10  # Words.
_SOME_OF_IT, _MOST_OF_IT = 0.4, 0.75  # Shares of a subject.
_UNMISTAKABLE = 7  # Letters.
_DENIAL = re.compile(r"\b(?:not?|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)


class _Signs(NamedTuple):
    subject: Set[str]  # The earlier statement's.
    share: float  # How much of it the later one names.
    changed: set[str]  # The types of which the later one has a new value.
    named_again: set[str]  # The types of the old values that it names.


def change_evidence(old: Statement, new: Statement, *, asked: Set[str], same_note: bool) -> float:
    """Say by how much the signs that `new` changes `old` are more than enough. `asked` is the query."""
    shared = (old.all_terms & new.terms) - SMALL_TALK
    # Long statements have a few words in common by chance.
    if not (same_note or len(shared) * _WORDS_FOR_EACH_SHARED >= max(min(len(old.terms), len(new.terms)), 1)):
        return -math.inf
    signs = _signs(old, new, asked)
    if _is_ruled_out(old, new, signs, shared, same_note=same_note):
        return -math.inf
    replaces_it = bool(signs.named_again) and (
        new.reports_change or NAME in signs.named_again & signs.changed
    )
    return (
        SAME_SUBJECT * signs.share
        + TWO_SHARED_WORDS * (len(shared) > 1)
        + SAME_NOTE * same_note
        + OLD_VALUE_NAMED * bool(signs.named_again)
        + (NEW_VALUE if signs.changed - {NAME, NUMBER} else NEW_NAME_OR_NUMBER * bool(signs.changed))
        + (WORDS_OF_CHANGE if new.reports_change else WORDS_OF_THE_PRESENT * new.stresses_the_present)
        + OTHER_SUBJECT * (not (same_note or replaces_it) and _has_another_subject(old, new, signs.subject))
        + MANY_VALUES * math.log(max(len(new.all_values), 3) / 3)
        + MANY_WORDS * math.log(max(len(new.terms), 15) / 15)
        + MANY_WORDS * math.log(max(len(old.terms), 8) / 8) * bool(old.titles)
        - ENOUGH
    )


def _signs(old: Statement, new: Statement, asked: Set[str]) -> _Signs:
    # What a statement is about are the words that it has in common with its title, and with the question.
    subjects = [subject for subject in (old.title_terms & old.terms, asked & old.all_terms) if subject]
    values = _values_of(old, frozenset().union(*subjects))
    subjects = subjects or [old.all_terms]
    shares = [len(_named_in(new, subject)) / (len(subject) or 1) for subject in subjects]
    return _Signs(
        subject=subjects[0],
        share=0.8 * shares[0] + 0.2 * shares[-1],
        changed={
            kind
            for kind in values
            if any(one not in old.all_values and one not in old.text for one in new.values.get(kind, ()))
        },
        named_again={kind for kind, each in values.items() if any(_is_named(one, new) for one in each)},
    )


def _is_ruled_out(
    old: Statement, new: Statement, signs: _Signs, shared: Set[str], *, same_note: bool
) -> bool:
    is_explicit = new.reports_change or bool(signs.named_again)
    if not (signs.changed or new.reports_change or (signs.named_again and new.stresses_the_present)):
        return True
    if same_note:
        return not (shared or signs.changed or new.opens_with_change)
    if not (signs.changed or signs.named_again or (old.stands_alone and new.stands_alone)):
        return True  # In running prose, "replaced" and "instead" mostly describe how something works.
    if not new.titles and len(new.terms) > _A_SHORT_REMARK:
        # Talk returns to one subject again and again, each time with other figures.
        is_announced = new.reports_change or new.stresses_the_present
        return signs.share < (_SOME_OF_IT if is_announced else _MOST_OF_IT) or not (
            signs.changed or signs.named_again
        )
    # One word of a question does not say what a note is about, and "not on Friday" allows "on Tuesday".
    is_vague = len(shared) == 1 and shared.isdisjoint(old.title_terms)
    return not is_explicit and (is_vague or bool(old.titles and _DENIAL.search(old.text)))


def says_the_same(one: Statement, other: Statement, *, is_near: bool = False) -> bool:
    """Say whether two statements are wordings of one fact. `is_near` means that their vectors are."""
    shared = one.terms & other.terms
    # With a value in common and none that differs, little is left but the wording.
    needed = _ALIKE_WITH_A_VALUE if one.all_values or other.all_values else _ALIKE
    if 2 * len(shared) < (needed - _NEARNESS * is_near) * max(len(one.terms) + len(other.terms), 6):
        return False
    return bool(_DENIAL.search(one.text)) == bool(_DENIAL.search(other.text)) and all(
        _adds_no_fact(this, that) for this, that in ((one, other), (other, one))
    )


def _adds_no_fact(this: Statement, that: Statement) -> bool:
    terms = {term for value in this.all_values - that.all_values for term in stems_of(value)}
    subject = this.title_terms & this.terms
    return (
        terms <= that.all_terms
        and not _replaces_a_modifier(this, that, this.terms)
        and not (subject and subject.isdisjoint(that.all_terms))
    )


def _named_in(statement: Statement, terms: Set[str]) -> set[str]:
    """Pick the terms that a statement has, also cut short, as "infra" is for "infrastructure"."""
    starts = tuple(term for term in statement.terms if len(term) > 3)
    return {term for term in terms if term in statement.all_terms or term.startswith(starts)}


def _values_of(old: Statement, subject: Set[str]) -> dict[str, set[str]]:
    """Give a statement's values by type, without the names and numbers that are part of its subject."""
    values = {
        kind: {one for one in all_ if not set(stems_of(one)) <= subject} for kind, all_ in old.values.items()
    }
    return {kind: kept for kind, kept in values.items() if kept}


def _is_named(value: str, new: Statement) -> bool:
    """Check for an old value in "from Celery to …". A short name in lower case may be an ordinary word."""
    if len(value) >= _UNMISTAKABLE and new.terms.issuperset(stems_of(value)):
        return True
    return len(value) > 1 and (value in new.all_values or f" {value} " in f" {new.text} ")


def _has_another_subject(old: Statement, new: Statement, subject: Set[str]) -> bool:
    """Tell a look-alike: a part of the old subject is missing, and the new statement has one of its own."""
    missing = subject - _named_in(new, subject)
    for title in new.terms_of_titles:
        own = title & new.terms
        if missing and own - old.all_terms and (2 * len(own) > len(title) or missing == subject):
            return True
    return _replaces_a_modifier(old, new, subject) or (not new.reports_change and _parts_ways(old, new))


def _parts_ways(old: Statement, new: Statement) -> bool:
    """Check whether both go on from the same two words with different plain ones: "deploy to staging"."""
    values = {term for value in old.all_values | new.all_values for term in stems_of(value)}
    starts = [
        {
            (first, second)
            for (first, second), (_, third) in pairwise(this.neighbours)
            if third in own and first not in STOP_WORDS and second in STOP_WORDS
        }
        for this, that in ((old, new), (new, old))
        if (own := this.terms - that.all_terms - values - SMALL_TALK)
    ]
    return len(starts) == 2 and bool(starts[0] & starts[1])


def _replaces_a_modifier(old: Statement, new: Statement, subject: Set[str]) -> bool:
    """Check whether one says "staging database" where the other says "production database"."""
    missing = subject - new.all_terms
    heads = {head for word, head in old.neighbours if word in missing and head in subject}
    return any(
        head in heads and word not in STOP_WORDS and word not in old.all_terms
        for word, head in new.neighbours
    )
