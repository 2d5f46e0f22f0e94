"""The operations that add to, list, read and search the work log."""

from dataclasses import fields
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from base.limits import MAX_LABEL_CHARACTERS, MAX_LOG_COST, MAX_LOG_LINKS
from base.secrets import secret_warnings
from journal.entries import NEWEST_FIRST, OLDEST_FIRST, find_entries, no_such_entry
from journal.ids import usable_id
from journal.models import Entry, EntryKind
from journal.text import body_of
from journal.work_log.chains import follow
from journal.work_log.log import (
    MAX_FILTER_WORDS,
    LogFilter,
    entries_found,
    filter_log,
    log_entries,
    record_work,
)
from operations.core.arguments import COMMA_SEPARATED, REST_ONLY, Arguments
from operations.core.fields import (
    Count,
    EntryId,
    Label,
    Name,
    ProjectName,
    Query,
    Session,
    Tags,
    Time,
    Until,
    When,
    ZonedArguments,
)
from operations.core.operation import operation
from operations.core.paging import ListLimit, SearchLimit, page_slice
from operations.core.replies import Omittable, OwnProject, Part, Reply
from search.querying.filters import Filters
from spaces.access import Access

Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Items = Annotated[list[Text], COMMA_SEPARATED, AfterValidator(lambda items: list(filter(None, items)))]
Ids = Annotated[
    Items,
    Field(max_length=MAX_LOG_LINKS),
    AfterValidator(lambda ids: list(dict.fromkeys(map(usable_id, ids)))),
]


class LogArguments(ZonedArguments):
    name: Text = Field(min_length=1, max_length=MAX_LABEL_CHARACTERS, description="The task, in a few words")
    problem: Text = ""
    solution: Text = ""
    action: Text = Field("", description="What you ran or changed")
    cause: Text = ""
    tags: Tags = []
    files: Items = []
    cause_ids: Ids = Field([], description="Ids of the entries that led to this")
    project: ProjectName = ""
    session: Name = ""
    model: Name = ""
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cost: float | None = Field(None, ge=0, le=MAX_LOG_COST)

    id: Annotated[EntryId, REST_ONLY] = ""
    tech_stack: Annotated[Items, REST_ONLY] = []
    effect_ids: Annotated[Ids, REST_ONLY] = []
    last_commit_short_sha: Annotated[Name, REST_ONLY] = ""
    created_at: Annotated[When | None, REST_ONLY] = None
    updated_at: Annotated[When | None, REST_ONLY] = None
    created_by_agent: Annotated[Name, REST_ONLY] = Field(
        "", description="A label. The caller is recorded too"
    )
    diff: Annotated[str, REST_ONLY] = ""


# The names that differ between a call and the store.
_STORED_AS = {
    "id": "key",
    "last_commit_short_sha": "last_commit",
    "created_at": "at",
    "created_by_agent": "agent",
}


class LogReply(Reply):
    id: str
    path: str
    session: str
    project: OwnProject = ""


@operation(
    "log", writes=True, project_aware=True, example={"name": "Fix the build", "solution": "Pin the compiler."}
)
def log(access: Access, arguments: LogArguments) -> LogReply:
    """Add to the work log after each finished task or failed attempt, so the next agent can carry on."""
    entry = Entry(**{_STORED_AS.get(name, name): value for name, value in arguments if name != "time_zone"})
    entry.project = access.chosen_project(arguments.project)
    record_work(access, entry)
    warnings = secret_warnings(f"{entry.name}\n{body_of(entry)}")
    known = find_entries(access, entry.cause_ids)
    if unknown := [key for key in entry.cause_ids if key not in known]:
        warnings.append(
            f"No entry has the id {', '.join(unknown[:5])}. The link is kept in case one arrives."
        )
    return LogReply(
        id=entry.key, path=entry.path, session=entry.session, project=entry.project, warnings=warnings
    )


class LogEntry(Part):
    id: str
    path: str
    name: str
    tags: list[str]
    problem: str
    solution: str
    action: str
    files: list[str]
    tech_stack: list[str]
    cause: str
    cause_ids: list[str]
    effect_ids: list[str]
    last_commit_short_sha: str
    created_at: datetime
    updated_at: datetime | None
    model: str
    created_by_agent: str
    session: str
    project: OwnProject = ""
    input_tokens: int | None = Field(description="Null: not recorded")
    output_tokens: int | None
    cost: float | None
    extra: Omittable[dict[str, str]] = Field(None, description="A file's further and unreadable cells")


def shown_entry(entry: Entry) -> LogEntry:
    values = {name: getattr(entry, _STORED_AS.get(name, name)) for name in LogEntry.model_fields}
    return LogEntry(**values | {"extra": entry.extra or None})


def _few_words(text: str) -> str:
    if len(text.split()) > MAX_FILTER_WORDS:
        raise ValueError(f"give at most {MAX_FILTER_WORDS} words")
    return text


class FilterArguments(ZonedArguments):
    project: ProjectName = ""
    task: Label | None = Field(None, description="An entry's name; if none has just that name, a part of one")
    text: Annotated[Label, AfterValidator(_few_words)] = Field(
        "", description="Only entries that hold each of these words, or parts of words"
    )
    failures: bool = Field(False, description="Only entries that speak of a bug, error, crash or failure")
    session: Session | None = None
    agent: Label | None = None
    tags: Tags = []
    since: Time | None = None
    until: Until | None = None

    def wanted(self) -> LogFilter:
        return LogFilter(**{field.name: getattr(self, field.name) for field in fields(LogFilter)})


class ListLogArguments(FilterArguments):
    oldest_first: bool = False
    limit: ListLimit = 50
    offset: Count = 0


class ListLogReply(Reply):
    entries: list[LogEntry]
    total: int


@operation("list_log", project_aware=True, example={"limit": 5})
def list_log(access: Access, arguments: ListLogArguments) -> ListLogReply:
    """The work log, newest first."""
    entries = filter_log(access.narrowed_to(arguments.project), arguments.wanted())
    ordered = entries.defer("diff").order_by(*(OLDEST_FIRST if arguments.oldest_first else NEWEST_FIRST))
    page = ordered[page_slice(arguments)]
    return ListLogReply(entries=[shown_entry(entry) for entry in page], total=entries.count())


class ReadLogArguments(Arguments):
    id: EntryId
    project: ProjectName = Field("", description="Narrows the chains of causes and effects")


class Link(Part):
    distance: int = Field(description="1 for a direct cause or effect")
    entry: LogEntry


class ReadLogReply(Reply):
    entry: LogEntry
    recorded_by: str
    diff: str
    causes: list[Link]
    effects: list[Link]


@operation("read_log", project_aware=True, example={"id": "build-001"})
def read_log(access: Access, arguments: ReadLogArguments) -> ReadLogReply:
    """One entry of the work log, with its diff and the chains of its causes and effects, nearest first."""
    if not (entry := log_entries(access).filter(key=arguments.id).first()):
        raise no_such_entry(arguments.id)
    access = access.narrowed_to(arguments.project)
    causes, effects = (
        [Link(distance=step.distance, entry=shown_entry(step.entry)) for step in chain]
        for chain in (follow(access, entry, "cause"), follow(access, entry, "effect"))
    )
    return ReadLogReply(
        entry=shown_entry(entry),
        recorded_by=entry.actor.name,
        diff=entry.diff,
        causes=causes,
        effects=effects,
    )


class SearchLogArguments(Arguments):
    query: Query
    project: ProjectName = ""
    limit: SearchLimit = 10
    offset: Count = 0


@operation("search_log", project_aware=True, example={"query": "why did the build fail"})
def search_log(access: Access, arguments: SearchLogArguments) -> ListLogReply:
    """Search the work log by words, meaning and time, as in "features implemented last week". Best first."""
    from search.querying.finding import find_items

    found = find_items(
        access,
        arguments.query,
        Filters(project=access.chosen_project(arguments.project), kinds=[EntryKind.LOG]),
        limit=arguments.limit,
        offset=arguments.offset,
    )
    entries = entries_found(found.hits)
    shown = [shown_entry(entries[hit.ref]) for hit in found.hits if hit.ref in entries]
    return ListLogReply(entries=shown, total=found.total, warnings=found.warnings)
