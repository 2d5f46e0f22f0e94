"""Revisions, and the reverse diffs ("reversals") that each version stores in place of the full text.

A reversal is a JSON object of the `Revision` fields that a change replaced, with `content` as a delta. Going
backwards means that a first version stores nothing, an append stores one number, and old versions can be
dropped without touching newer ones.
"""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from documents.history.deltas import apply_delta, make_delta
from documents.models import Document

Reversal = dict[str, Any]

# Every so many versions a reversal holds the whole state, so that no read walks back further than this.
CHECKPOINT_EVERY = 256


@dataclass(frozen=True, kw_only=True)
class Revision:
    """A document's state at one version. `given` has the fields that calls set, such as the tags."""

    path: str
    content: str
    given: dict[str, Any] = field(default_factory=dict)
    trashed: bool = False


def current_revision(document: Document) -> Revision:
    return Revision(
        path=document.path, content=document.content, given=document.given, trashed=document.trashed
    )


def differing_fields(one: Revision, other: Revision) -> list[str]:
    return [name for name, value in vars(one).items() if differs(value, getattr(other, name))]


def differs(one: object, other: object) -> bool:
    """Compare like `!=`, except that inside metadata `true` differs from `1`."""
    if one != other or not isinstance(one, dict) or not one:
        return one != other
    return json.dumps(one, sort_keys=True) != json.dumps(other, sort_keys=True)


def make_reversal(before: Revision, after: Revision, *, number: int) -> Reversal:
    """Make the reverse diff of version `number`, which turned `before` into `after`."""
    if number % CHECKPOINT_EVERY == 0:
        return vars(before) | {"content": [before.content]}
    reversal = {name: getattr(before, name) for name in differing_fields(before, after)}
    if "content" in reversal:
        reversal["content"] = make_delta(after.content, before.content)
    return reversal


def reverse(revision: Revision, reversal: Reversal) -> Revision:
    """Apply a version's reversal to its revision, which gives the revision before it."""
    if "content" in reversal:
        reversal = reversal | {"content": apply_delta(revision.content, reversal["content"])}
    return replace(revision, **reversal)
