"""The operation that corrects an entry by replacing it. Only the admin offers it."""

from typing import Annotated, Literal

from pydantic import Field

from base.errors import InvalidArgument
from base.limits import MAX_LABEL_CHARACTERS, MAX_LOG_COST, MAX_LOG_TOKENS
from base.secrets import secret_warnings
from journal.entries import add_entries, check_size, get_entry, snapshot_of
from journal.models import Entry, EntryKind
from journal.text import body_of
from operations.core.arguments import KEEP_EMPTY
from operations.core.fields import Content, EntryId, Name, ProjectName, Tags, When, ZonedArguments
from operations.core.operation import operation
from operations.core.replies import Reply
from operations.journal.log import Ids, Items, Text
from spaces.access import Access

Tokens = Annotated[int, Field(ge=0, le=MAX_LOG_TOKENS)]

# No entry's user or expiry can be corrected: they must be the same in all of its rows, or pruning and
# the rules for who may read it would miss some. A turn's project and time are those of its session.
CORRECTABLE = {
    EntryKind.MEMORY: ("content", "project", "capability"),
    EntryKind.TURN: ("content",),
    EntryKind.LOG: (
        *("name", "problem", "cause", "solution", "action", "tags", "files", "tech_stack", "cause_ids"),
        *("project", "at", "model", "input_tokens", "output_tokens", "cost", "diff"),
    ),
}


class CorrectArguments(ZonedArguments):
    """Only the fields that are given change."""

    id: EntryId
    content: Annotated[Content, KEEP_EMPTY] = ""
    project: Annotated[ProjectName, KEEP_EMPTY] = ""
    capability: Annotated[Name, KEEP_EMPTY] = ""
    name: Annotated[Text, KEEP_EMPTY] = Field("", min_length=1, max_length=MAX_LABEL_CHARACTERS)
    problem: Annotated[Text, KEEP_EMPTY] = ""
    cause: Annotated[Text, KEEP_EMPTY] = ""
    solution: Annotated[Text, KEEP_EMPTY] = ""
    action: Annotated[Text, KEEP_EMPTY] = ""
    tags: Tags = []
    files: Items = []
    tech_stack: Items = []
    cause_ids: Ids = []
    at: When | None = None
    model: Annotated[Name, KEEP_EMPTY] = ""
    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None
    cost: float | None = Field(None, ge=0, le=MAX_LOG_COST)
    diff: Annotated[str, KEEP_EMPTY] = ""
    unrecorded: list[Literal["input_tokens", "output_tokens", "cost"]] = []  # The numbers to take away.


@operation("correct_entry", writes=True, example={"id": "build-001", "solution": "Pin the linker too."})
def correct_entry(access: Access, arguments: CorrectArguments) -> Reply:
    """Replace an entry with a corrected one that has the same id. An undo brings the earlier one back."""
    entry = get_entry(access, arguments.id)
    given = arguments.model_dump(exclude_unset=True, exclude={"id", "time_zone", "unrecorded"})
    given |= dict.fromkeys(arguments.unrecorded)
    if foreign := sorted(given.keys() - CORRECTABLE[EntryKind(entry.kind)]):
        raise InvalidArgument(f"`{foreign[0]}` cannot be corrected in this kind of entry.", path=entry.path)
    if "project" in given:
        given["project"] = access.chosen_project(arguments.project)
    # With the digest of its row, importing the same file again leaves the correction alone.
    corrected = Entry(**snapshot_of(entry) | given, row_digest=entry.row_digest)
    if snapshot_of(corrected) == snapshot_of(entry):
        return Reply()
    check_size(corrected)
    add_entries(access, [corrected], replacing=[entry])
    return Reply(warnings=secret_warnings(f"{corrected.name}\n{body_of(corrected)}"))
