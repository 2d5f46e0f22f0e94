"""Weighs the evidence that one statement changes another, or says the same, as docs/facts.md explains."""

import math
import re
from collections.abc import Set

from search.facts.statements import Statement, stems_of
from search.facts.values import NAME, NUMBER
from search.stop_words import SMALL_TALK, STOP_WORDS

ENOUGH = 5.5
SAME_SUBJECT = 3.5  # Times the share of the earlier one's subject that the later one names.
TWO_SHARED_WORDS = 2
SAME_NOTE = 1.5
OLD_VALUE_NAMED = 3
NEW_VALUE = 3.5  # Of the same type: a time for a time, an amount of money for another.
NEW_NAME_OR_NUMBER = 2
WORDS_OF_CHANGE = 2.5
WORDS_OF_THE_PRESENT = 0.5
OTHER_SUBJECT = -6
MANY_VALUES = -1.8  # Times the logarithm of their number, since one of many matches by chance.

_ALIKE = 0.6
_UNMISTAKABLE = 7  # Letters.
_DENIAL = re.compile(r"\b(?:not?|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)


def change_evidence(old: Statement, new: Statement, *, asked: Set[str], same_note: bool) -> float:
    """Say by how much the signs that `new` changes `old` are more than enough. `asked` is the query."""
    shared = (old.all_terms & new.terms) - SMALL_TALK
    if not (shared or same_note):
        return -ENOUGH
    # What a statement is about are the words that it has in common with its title, and with the question.
    subjects = [subject for subject in (old.title_terms & old.terms, asked & old.all_terms) if subject]
    subjects = subjects or [old.all_terms]
    shares = [len(_named_in(new, subject)) / (len(subject) or 1) for subject in subjects]
    subject = frozenset().union(*subjects)
    values = _values_of(old, subject if old.title_terms or asked else set())
    types = {
        kind
        for kind in values
        if any(one not in old.all_values and one not in old.text for one in new.values.get(kind, ()))
    }
    again = any(_is_named(value, new) for each in values.values() for value in each)
    if not (types or new.reports_change or (again and new.stresses_the_present)):
        return -ENOUGH
    if not (shared or types or new.opens_with_change):  # It is in the same note, and about something else.
        return -ENOUGH
    return (
        SAME_SUBJECT * (0.8 * shares[0] + 0.2 * shares[-1])
        + TWO_SHARED_WORDS * (len(shared) > 1)
        + SAME_NOTE * same_note
        + OLD_VALUE_NAMED * again
        + (NEW_VALUE if types - {NAME, NUMBER} else NEW_NAME_OR_NUMBER * bool(types))
        + (WORDS_OF_CHANGE if new.reports_change else WORDS_OF_THE_PRESENT * new.stresses_the_present)
        + OTHER_SUBJECT
        * (
            not same_note
            and not (again and new.reports_change)
            and _has_another_subject(old, new, subjects[0])
        )
        + MANY_VALUES * math.log(max(len(new.all_values), 3) / 3)
        - ENOUGH
    )


def says_the_same(one: Statement, other: Statement, *, is_near: bool = False) -> bool:
    """Say whether two statements are wordings of one fact. `is_near` means that their vectors are."""
    if bool(_DENIAL.search(one.text)) != bool(_DENIAL.search(other.text)):
        return False
    for this, that in ((one, other), (other, one)):
        if not all(
            that.all_terms.issuperset(set(stems_of(value)) - STOP_WORDS) or value in that.all_values
            for value in this.all_values
        ):
            return False
        if _replaces_a_modifier(this, that, this.terms):
            return False
    return is_near or 2 * len(one.terms & other.terms) >= _ALIKE * max(len(one.terms) + len(other.terms), 6)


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
    return _replaces_a_modifier(old, new, subject)


def _replaces_a_modifier(old: Statement, new: Statement, subject: Set[str]) -> bool:
    """Check whether one says "staging database" where the other says "production database"."""
    missing = subject - new.all_terms
    heads = {head for word, head in old.neighbours if word in missing and head in subject}
    return any(
        head in heads and word not in STOP_WORDS and word not in old.all_terms
        for word, head in new.neighbours
    )
