"""Weighs the evidence that one statement changes another, or says the same, as docs/facts.md explains."""

import math
import re
from collections.abc import Set
from itertools import pairwise
from typing import NamedTuple

from search.facts.cues import CHANGE
from search.facts.statements import Statement, stems_of
from search.facts.values import COUNT_OF, NAME, NUMBER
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
AS_GOOD_AN_ANSWER = 10
# Times the logarithm of their number, since among many, one matches by chance.
MANY_VALUES, MANY_WORDS = -1.8, -2

_ALIKE, _ALIKE_WITH_A_VALUE, _NEARNESS = 0.8, 0.5, 0.25  # Shares of the words of both.
_WORDS_FOR_EACH_SHARED = 8
A_SHORT_REMARK = 10  # Words.
_A_LITTLE_OF_IT, _SOME_OF_IT, _MOST_OF_IT = 0.3, 0.4, 0.75  # Shares of a subject.
_UNMISTAKABLE = 7  # Letters.
_DENIAL = re.compile(r"\b(?:not?|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)


class _Signs(NamedTuple):
    subject: Set[str]  # The earlier statement's.
    share: float  # How much of it the later one names.
    changed: set[str]  # The types of which the later one has a new value.
    named_again: set[str]  # The types of the old values that it names.


def change_evidence(old: Statement, new: Statement, *, asked: Set[str], same_note: bool) -> float:
    """Say by how much the signs that `new` changes `old` are more than enough. `asked` is the query."""
    shared = (old.all_terms & new.terms) - SMALL_TALK - CHANGE.stems
    shared -= _pieces(old, new) & _pieces(new, old)
    # Long statements have a few words in common by chance.
    if not (same_note or len(shared) * _WORDS_FOR_EACH_SHARED >= max(min(len(old.terms), len(new.terms)), 1)):
        return -math.inf
    signs = _signs(old, new, asked)
    if _is_ruled_out(old, new, signs, shared, same_note=same_note):
        return -math.inf
    if _has_another_subject(old, new, signs, same_note=same_note):
        return -math.inf
    # Someone who repeats a value in talk mostly confirms it.
    gives_it_up = bool(signs.named_again) and bool(new.titles or new.reports_change)
    return (
        SAME_SUBJECT * signs.share
        + TWO_SHARED_WORDS * (len(shared) > 1)
        + SAME_NOTE * same_note
        + OLD_VALUE_NAMED * gives_it_up
        + (NEW_VALUE if signs.changed - {NAME, NUMBER} else NEW_NAME_OR_NUMBER * bool(signs.changed))
        + (WORDS_OF_CHANGE if new.reports_change else WORDS_OF_THE_PRESENT * new.stresses_the_present)
        + MANY_VALUES * math.log(max(len(new.all_values), 3) / 3)
        + MANY_WORDS * math.log(max(len(new.terms), 15) / 15)
        + MANY_WORDS * math.log(max(len(old.terms), 8) / 8) * bool(old.titles)
        - ENOUGH
    )


def _pieces(this: Statement, that: Statement) -> set[str]:
    """Pick the terms that `this` has only inside names which `that` lacks: "internal" in "mq.internal"."""
    whole = (token for token in this.tokens if len(token) == 1 or that.terms.issuperset(token))
    return set(this.terms).difference(*whole)


def evidence_in_talk(old: Statement, new: Statement, *, asked: Set[str], as_good: float) -> float:
    """Do the same for two turns that a search has both found. `as_good` is the ratio of their scores.

    Talk has no titles, and rambles, so the search knows best whether the subject is the same.
    """
    signs = _signs(old, new, asked)
    has_new_value = bool(signs.changed - {NAME, NUMBER, "code"})
    if new.is_undecided or signs.share < _A_LITTLE_OF_IT:
        return -math.inf
    if not (has_new_value or (new.reports_change and signs.changed)):
        return -math.inf
    is_announced = new.reports_change or new.stresses_the_present
    return AS_GOOD_AN_ANSWER * (as_good - 1) + 2 * signs.share + 2 * is_announced + has_new_value - 1


def _signs(old: Statement, new: Statement, asked: Set[str]) -> _Signs:
    # People do not start with the subject when they talk, so there the question says more.
    own = old.subject if old.titles or not asked else frozenset()
    subjects = [subject for subject in (own, asked & old.all_terms) if subject] or [old.all_terms]
    values = _values_of(old, (old.title_terms & old.terms) | asked)
    shares = [len(_named_in(new, subject)) / (len(subject) or 1) for subject in subjects]
    changed = {
        kind
        for kind in values
        if any(one not in old.all_values and one not in old.text for one in new.values.get(kind, ()))
    }
    again = {kind for kind, each in values.items() if any(_is_named(one, new) for one in each)}
    # The same figure, with none beside it to replace it, is chance or a confirmation.
    return _Signs(
        subjects[0], 0.8 * shares[0] + 0.2 * shares[-1], changed, again & (changed | {NAME, "code"})
    )


def _is_ruled_out(
    old: Statement, new: Statement, signs: _Signs, shared: Set[str], *, same_note: bool
) -> bool:
    is_explicit = new.reports_change or new.stresses_the_present or bool(signs.named_again)
    if new.is_undecided:
        return True
    if not (signs.changed or new.reports_change or (signs.named_again and new.stresses_the_present)):
        return True
    if not is_explicit and signs.changed == {NUMBER} and _counts_something_else(old, new):
        return True
    if same_note:  # "Ask Bob" has another name than the line above, and changes nothing.
        return not (shared or new.opens_with_change or signs.changed - (set() if is_explicit else {NAME}))
    if len(old.words) == 1 and shared <= old.terms:
        return True  # A lone word states something only about its title, which is not named.
    if not (signs.changed or signs.named_again or (old.stands_alone and new.stands_alone)):
        return True  # In running prose, "replaced" and "instead" mostly describe how something works.
    if not new.titles and len(new.terms) > A_SHORT_REMARK:
        # Talk returns to one subject again and again, each time with other figures.
        is_announced = new.reports_change or new.stresses_the_present
        return signs.share < (_SOME_OF_IT if is_announced else _MOST_OF_IT) or not (
            signs.changed or signs.named_again
        )
    # One word of a question does not say what a note is about, and "not on Friday" allows "on Tuesday".
    is_vague = len(shared) == 1 and shared.isdisjoint(old.title_terms)
    return not is_explicit and (is_vague or bool(old.titles and _DENIAL.search(old.text)))


def _counts_something_else(old: Statement, new: Statement) -> bool:
    """Check whether a longer remark counts only things that `old` does not name: "two skippers"."""
    counted = {kind.removeprefix(COUNT_OF) for kind in new.values if kind.startswith(COUNT_OF)}
    return len(new.terms) > A_SHORT_REMARK and bool(counted) and counted.isdisjoint(old.all_terms)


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


def _has_another_subject(old: Statement, new: Statement, signs: _Signs, *, same_note: bool) -> bool:
    """Tell a look-alike: a part of the old subject is missing, and the new statement has one of its own."""
    both_ways = (old, new), (new, old)
    if NAME in signs.named_again & signs.changed:  # It names both the old thing and its successor.
        return False
    if all(this.changed_thing and this.changed_thing.isdisjoint(that.all_terms) for this, that in both_ways):
        return True
    subject = signs.subject
    if same_note:
        return _replaces_a_modifier(old, new, subject)
    missing = subject - _named_in(new, subject)
    for title in [] if signs.named_again and new.reports_change else new.terms_of_titles:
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
