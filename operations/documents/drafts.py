"""The operation behind the editor's Save button. It has no route and no tool."""

from typing import Any

from pydantic import Field

from documents.drafts import saving
from documents.drafts.merging import Answer, Question, Values
from documents.graph.headings import heading_warnings
from documents.models import Action
from operations.core.arguments import Arguments
from operations.core.fields import Count, Label, Path, TypeName
from operations.core.operation import operation
from operations.documents.entry_paths import refuse_entry_paths
from operations.documents.writing import WriteReply, write_reply
from search.querying.duplicates import duplicate_warnings
from spaces.access import Access


class DraftValues(Arguments):
    content: str
    title: Label = ""
    type: TypeName = ""
    # These two are checked once they are merged, because front matter may hold more than a call may give.
    tags: list[str] = []
    metadata: dict[str, Any] = {}


class DraftStart(Arguments):
    document: str = Field(pattern=r"^[0-9]{1,18}@")
    version: Count
    values: DraftValues


class DraftArguments(Arguments):
    path: Path
    draft: DraftValues
    start: DraftStart | None = None
    answers: dict[str, Answer] = {}  # By the keys of the questions in an earlier reply.


class DraftReply(WriteReply):
    document: str
    meanwhile: saving.Meanwhile
    questions: list[Question]


@operation("save_draft", writes=True, example={"path": "/plans/launch", "draft": {"content": "Ship it."}})
def save_draft(access: Access, arguments: DraftArguments) -> DraftReply:
    """Merge a draft with what others have changed since its start, or ask where both changed one place."""
    refuse_entry_paths(access, arguments.path)
    start = arguments.start
    saved, meanwhile, questions = saving.save_draft(
        access,
        path=arguments.path,
        draft=Values(**dict(arguments.draft)),
        start=saving.Start(start.document, start.version, Values(**dict(start.values))) if start else None,
        answers=arguments.answers,
    )
    if saved.action != Action.UNCHANGED:
        saved.warnings.extend(duplicate_warnings(access, saved.document.pk))
        before = start.values.content if start else ""
        saved.warnings.extend(heading_warnings(saved.document, before=before, after=arguments.draft.content))
    return DraftReply(
        **dict(write_reply(saved)), document=saved.document.identity, meanwhile=meanwhile, questions=questions
    )
