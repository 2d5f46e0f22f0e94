"""Saves a draft into its document, wherever that is by now. The caller holds `writing(access.space)`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from base.paths import path_key
from documents.drafts.merging import Answer, Question, Values, merge_draft
from documents.history.reversals import Revision, current_revision, differing_fields
from documents.history.versions import revisions_around
from documents.lookup import find_by_identity, find_document
from documents.models import Action, Document, Version
from documents.saving import PlannedVersion, Saved, save_change
from documents.writing import require_text
from spaces.access import Access


class Start(NamedTuple):
    """The identity and version of the document that a draft started from, and its values then."""

    document: str
    version: int
    values: Values


@dataclass
class Meanwhile:
    """What has happened to a draft's document since the draft was started."""

    edited_by: list[str] = field(default_factory=list)
    deleted_by: str = ""
    is_moved: bool = False
    is_purged: bool = False
    is_path_taken: bool = False
    is_repeat: bool = False  # This very draft has been saved.


class Outcome(NamedTuple):
    """What came of a save. While there are questions, nothing has been written."""

    saved: Saved
    meanwhile: Meanwhile
    questions: list[Question]


def save_draft(
    access: Access, *, path: str, draft: Values, start: Start | None, answers: Mapping[str, Answer]
) -> Outcome:
    """Merge a draft into the document that it started from. Only a draft without one is saved at `path`."""
    require_text(draft.content, path=path)
    document = start and find_by_identity(access, start.document)
    if not start or not document:
        return _save_as_new(access, path, draft, answers, Meanwhile(is_purged=start is not None))
    since = document.versions.filter(number__gt=start.version).select_related("actor").defer("reversal")
    versions = list(since.order_by("number"))
    own = [version for version in versions if version.actor_id == access.actor.pk]
    if own and _was_saved_as(own[-1], document, start.values, draft, answers):
        return Outcome(Saved(document, Action.UNCHANGED, document.version), Meanwhile(is_repeat=True), [])
    if not document.trashed and any(version.action == Action.CREATED for version in versions):
        # It was deleted, and a new document has been written to its path and has inherited its history.
        return _save_as_new(access, path, draft, answers, Meanwhile())
    meanwhile = Meanwhile(
        edited_by=_editors(versions),
        deleted_by=_deleter(document, versions),
        is_moved=document.key != path_key(path),
    )
    merged = merge_draft(start.values, draft, current_revision(document), answers)
    return _save(
        access, document, *merged, Action.RESTORED if document.trashed else Action.UPDATED, meanwhile
    )


def _save_as_new(
    access: Access, path: str, draft: Values, answers: Mapping[str, Answer], meanwhile: Meanwhile
) -> Outcome:
    holder = find_document(access, path)
    if holder and not holder.trashed:
        meanwhile.is_path_taken, meanwhile.edited_by = True, [holder.updated_by]
        theirs, action = current_revision(holder), Action.UPDATED
    else:
        theirs, action = Revision(path=path, content=""), Action.CREATED
    return _save(access, holder, *merge_draft(None, draft, theirs, answers), action, meanwhile)


def _save(
    access: Access,
    document: Document | None,
    revision: Revision,
    questions: list[Question],
    action: Action,
    meanwhile: Meanwhile,
) -> Outcome:
    if document and not all(question.answer for question in questions):
        return Outcome(Saved(document, Action.UNCHANGED, document.version), meanwhile, questions)
    require_text(revision.content, path=revision.path)
    return Outcome(save_change(access, PlannedVersion(document, revision, action)), meanwhile, [])


def _was_saved_as(
    version: Version, document: Document, start: Values, draft: Values, answers: Mapping[str, Answer]
) -> bool:
    """Say whether a version came of this same save. Merging it a second time could double its lines."""
    before, after = revisions_around(document, version)
    if before is None:
        return False
    revision, questions = merge_draft(start, draft, before, answers)
    return all(question.answer for question in questions) and not differing_fields(revision, after)


def _editors(versions: list[Version]) -> list[str]:
    edits = (version for version in versions if version.action not in (Action.MOVED, Action.DELETED))
    return list(dict.fromkeys(version.shown_actor for version in edits))


def _deleter(document: Document, versions: list[Version]) -> str:
    deleters = [version.shown_actor for version in versions if version.action == Action.DELETED]
    return [document.updated_by, *deleters][-1] if document.trashed else ""
