"""Gathers the pieces that a briefing holds whatever its query is.

Each function takes an access that is narrowed to the briefing's project, if it has one.
"""

from dataclasses import replace

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from base.limits import MAX_METADATA_BYTES
from base.paths import key_range, path_key
from base.projects import PREFERENCES, project_folder
from base.text import one_line
from documents.kinds import task_path
from documents.listing.filtering import filter_documents
from documents.lookup import live_documents, live_tasks
from documents.models import Document
from documents.task import current_task, task_in
from journal.entries import NEWEST_FIRST
from journal.memories import memories_to_recall
from journal.sessions.turns import list_turns
from journal.text import byline_of, headline_of
from journal.work_log.log import log_entries
from operations.briefing.personas import choose_persona, prose_of
from operations.briefing.pieces import Piece, block, gist_of, item
from operations.facts.newer import newer_in_documents
from search.facts.judging import says_the_same
from search.facts.statements import Statement
from search.querying.filters import Filters
from search.querying.snippets import SNIPPET_CHARACTERS
from spaces.access import Access
from spaces.keys import inside

PINNED_TAG = "pinned"
_MOST = 50  # Of preferences, tasks, pinned documents, memories and turns.


def persona(access: Access, name: str | None) -> list[Piece]:
    chosen = choose_persona(access, name)
    return [block(chosen.path, chosen.title, prose_of(chosen.content))] if chosen else []


def preferences(access: Access, room: int) -> list[Piece]:
    """Give the project's own preferences, and then the general ones."""
    places = [project_folder(access.project) + PREFERENCES, PREFERENCES] if access.project else [PREFERENCES]
    return _blocks([_at_or_inside(access, place) for place in places], room, order=["-project", "key"])


def task(access: Access) -> list[Piece]:
    """Give the project's task alone, because the general one is about other work."""
    if not (state := current_task(access, access.project)):
        return []
    facts = [
        ("Task", state.active_task),
        ("Status", state.status),
        ("Reason", state.reason),
        *(("Next", step) for step in state.next_steps),
        ("Last commit", state.last_commit),
        ("Notes", state.notes),
    ]
    text = "\n".join(f"{label}: {fact}" for label, fact in facts if fact)
    return [
        block(task_path(access.project), f"Set by {state.updated_by} on {state.updated_at:%Y-%m-%d}", text)
    ]


def open_tasks_of_projects(access: Access) -> list[Piece]:
    """Give a line for each project whose task is not completed, the latest first."""
    documents = live_tasks(access).exclude(project="").order_by("-updated_at")[:_MOST]
    return [
        item(document.path, f"{state.status}: {one_line(state.active_task, 200)}")
        for document in documents
        if (state := task_in(document)).active_task and state.status != "COMPLETED"
    ]


def pinned(access: Access, room: int) -> list[Piece]:
    return _blocks([filter_documents(access, tags=[PINNED_TAG])], room, order=["key"])


def with_newer(access: Access, *sections: list[Piece]) -> list[list[Piece]]:
    """Add to the documents of some sections the later statements that seem to change them."""
    paths = list(dict.fromkeys(piece.path for pieces in sections for piece in pieces))
    newer = newer_in_documents(access, paths, Filters(project=access.project))
    return [[replace(piece, newer=newer[piece.path]) for piece in pieces] for pieces in sections]


def memories(access: Access, *, session: str, user_id: str) -> list[Piece]:
    recalled = memories_to_recall(access, session=session, user_id=user_id)
    kept: dict[str, Statement] = {}
    for memory in recalled[:_MOST]:
        said = Statement(memory.content, ())
        if len(said.text) > SNIPPET_CHARACTERS or not any(says_the_same(said, one) for one in kept.values()):
            kept[memory.path] = said
    return [item(path, said.text) for path, said in kept.items()]


def recent_work(access: Access, most: int) -> list[Piece]:
    entries = log_entries(access).defer("diff")
    return [
        item(entry.path, f"{one_line(byline_of(entry), 80)}. {headline_of(entry)}", gist=gist_of(entry))
        for entry in entries.order_by(*NEWEST_FIRST)[:most]
    ]


def turns(access: Access, *, session: str, user_id: str) -> list[Piece]:
    """Give a session's last turns, the newest first."""
    said = list_turns(access, session=session, user_id=user_id, most=_MOST) if session else []
    return [item(turn.path, turn.content, label=f"{turn.role}: ") for turn in reversed(said)]


def _at_or_inside(access: Access, place: str) -> QuerySet[Document]:
    key, (_, end) = path_key(place), key_range(place)
    # Without the range around both conditions, SQLite would read every document's key.
    return live_documents(access).filter(Q(key=key) | inside(place), key__gte=key, key__lt=end)


def _blocks(selections: list[QuerySet[Document]], room: int, *, order: list[str]) -> list[Piece]:
    # No more is fetched than could be shown, below the longest front matter.
    columns = ("path", "title", Left("content", room + MAX_METADATA_BYTES), "project", "key")
    first, *others = (documents.values_list(*columns) for documents in selections)
    starts = (first.union(*others, all=True) if others else first).order_by(*order)
    return [
        block(path, title, prose_of(start)) for path, title, start, *_ in starts[: _MOST * len(selections)]
    ]
