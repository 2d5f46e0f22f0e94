"""Merges a draft into a document's revision, and lists the places where a person has to choose."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from base.diffs import compare, split_lines
from base.metadata import check_metadata, clean_tags
from base.paths import fold
from documents.attributes import derive_attributes
from documents.given import differing_keys, given_after_edit, metadata_to_give
from documents.history.merging import Clash, merge_pieces, merge_values
from documents.history.reversals import Revision, differs
from documents.markdown.line_endings import as_stored, as_typed

Answer = Literal["mine", "theirs", "both"]

MAX_PLACES = 200  # More are asked about as one, because a form can only have so many fields.


@dataclass(frozen=True)
class Values:
    """What the editor holds. The content has line feeds only, and a blank title or type follows it."""

    content: str = ""
    title: str = ""
    type: str = ""
    tags: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Question:
    """A place that both sides changed. Its key is a digest of both texts, so an answer fits only those."""

    key: str
    place: str
    mine: str
    theirs: str
    allows_both: bool
    answer: Answer | None


class _Asker:
    """Collects the questions of one merge, and looks up the answers that have been given to them."""

    def __init__(self, answers: Mapping[str, Answer]) -> None:
        self.questions: list[Question] = []
        self._answers = answers
        self._seen: Counter[str] = Counter()

    def ask(self, place: str, mine: str, theirs: str, *, is_text: bool = False) -> Answer | None:
        # A line's number is no part of the key, because a change elsewhere shifts it.
        subject = json.dumps([is_text or place, mine, theirs])
        self._seen[subject] += 1
        key = hashlib.sha256(f"{subject}{self._seen[subject]}".encode()).hexdigest()[:24]
        self.questions.append(Question(key, place, mine, theirs, is_text, self._answers.get(key)))
        return self.questions[-1].answer


def merge_draft(
    start: Values | None, mine: Values, theirs: Revision, answers: Mapping[str, Answer]
) -> tuple[Revision, list[Question]]:
    """Apply what was changed since `start` to a revision. The result holds once every question is answered.

    Without a start the two have no common past, and so every difference between their texts is a question.
    """
    asker, stored = _Asker(answers), as_typed(theirs.content)
    pieces = merge_pieces(start.content, mine.content, stored) if start else _compared(mine.content, stored)
    content = as_stored(_settled(pieces, asker), like=theirs.content)
    merged = replace(theirs, content=content, given=given_after_edit(theirs, content), trashed=False)
    if not (changed := _changed_fields(start or Values(), mine, theirs, merged, asker)):
        return merged, asker.questions
    derived = vars(derive_attributes(replace(merged, given={})))
    # What the content says anyway goes on following it.
    follows = {name for name, value in changed.items() if value == "" or not differs(value, derived[name])}
    if "metadata" in changed:
        changed["metadata"] = metadata_to_give(changed["metadata"], derived["metadata"])
    given = {name: value for name, value in (merged.given | changed).items() if name not in follows}
    return replace(merged, given=given), asker.questions


def _compared(mine: str, theirs: str) -> list[str | Clash]:
    if not theirs:
        return [mine]
    my_lines, their_lines = split_lines(mine), split_lines(theirs)
    spans = compare(*([line.removesuffix("\n") for line in lines] for lines in (my_lines, their_lines)))
    texts = ((span.same, "".join(my_lines[span.old]), "".join(their_lines[span.new])) for span in spans)
    return [their if same else Clash("", my, their) for same, my, their in texts]


def _settled(pieces: list[str | Clash], asker: _Asker) -> str:
    if sum(isinstance(piece, Clash) for piece in pieces) > MAX_PLACES:
        sides = zip(*(piece if isinstance(piece, Clash) else [piece] * 3 for piece in pieces), strict=True)
        pieces = [Clash(*map(_joined, map(list, sides)))]
    texts, line = [], 1
    for piece in pieces:
        if isinstance(piece, str):
            texts.append(piece)
        else:
            answer = asker.ask(f"Line {line:,}", piece.ours, piece.theirs, is_text=True)
            texts += [piece.ours] * (answer != "theirs") + [piece.theirs] * (answer in ("theirs", "both"))
        line += (piece if isinstance(piece, str) else piece.ours).count("\n")
    return _joined(texts)


def _joined(texts: list[str]) -> str:
    """Join runs of lines. One that ended its own text may lack the line feed that it needs here."""
    texts = [text for text in texts if text]
    return "".join([text.removesuffix("\n") + "\n" for text in texts[:-1]] + texts[-1:])


def _changed_fields(
    start: Values, mine: Values, theirs: Revision, merged: Revision, asker: _Asker
) -> dict[str, Any]:
    """Merge those of the title, type, tags and metadata that the draft changes. `merged` has its text."""
    changed: dict[str, Any] = {}
    for name in ("title", "type"):
        was, my, their = getattr(start, name), getattr(mine, name), theirs.given.get(name, "")
        if my != was and (their in (was, my) or asker.ask(name.capitalize(), my, their) == "mine"):
            changed[name] = my
    if mine.tags != start.tags and (tags := clean_tags(mine.tags)) != (old_tags := clean_tags(start.tags)):
        changed["tags"] = _merged_tags(old_tags, tags, derive_attributes(merged).tags)
    if differs(start.metadata, mine.metadata):
        stored = derive_attributes(theirs).metadata
        rows = _merged_metadata(start.metadata, mine.metadata, stored, asker)
        edited = set(differing_keys(rows, stored))
        others = {
            key: value for key, value in derive_attributes(merged).metadata.items() if key not in edited
        }
        changed["metadata"] = check_metadata(others | {key: rows[key] for key in rows if key in edited})
    return changed


def _merged_tags(*sides: list[str]) -> list[str]:
    """A tag is only there or not, so two changes to tags never need a question."""
    merged, _ = merge_values(*({fold(tag): tag for tag in tags} for tags in sides))
    return clean_tags(merged.values())


def _merged_metadata(
    start: dict[str, Any], mine: dict[str, Any], theirs: dict[str, Any], asker: _Asker
) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key in mine | theirs:
        was, my, their = ({key: side[key]} if key in side else {} for side in (start, mine, theirs))
        value, clashing = merge_values(was, my, their)
        shown = (json.dumps(side[key], ensure_ascii=False) if side else "" for side in (my, their))
        if clashing and asker.ask(f"Metadata: {key}", *shown) != "mine":
            value, _ = merge_values(was, their, my)
        merged |= value
    return merged
