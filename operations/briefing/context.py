"""The `context` operation, which gathers the sections of an agent's briefing."""

from typing import Annotated

from django.utils import timezone
from pydantic import Field

from base.limits import MAX_BRIEFING_TOKENS
from base.paths import fold
from base.projects import ALL_PROJECTS, project_folder
from base.text import CHARACTERS_PER_TOKEN, estimate_tokens, one_line, shorten
from journal.sessions.given import note_given
from operations.briefing import standing
from operations.briefing.findings import find_pieces
from operations.briefing.fitting import BriefingSection, lay_out
from operations.briefing.last_time import last_sessions
from operations.briefing.repeats import is_told
from operations.briefing.superseded import Successors
from operations.core.arguments import REST_ONLY, Arguments
from operations.core.fields import Limit, Name, ProjectName, Query, UserId, at_most
from operations.core.operation import operation
from operations.core.replies import Reply
from spaces.access import Access

# With a query, the search finds the entries that bear on it, so fewer are told just for being new.
_RECENT_ENTRIES, _RECENT_ENTRIES_WITH_A_QUERY = 10, 3
_MEMORIES_WITH_A_QUERY = 10
_PROJECT = "Project: {name}. Write its notes under {folder}/.\n"
_PROJECT_ARGUMENT = "Pass project={name} to memory_search, memory_task and memory_log.\n"
# A model does not know the date, and so could not tell what is stale.
_TODAY = "Today is {:%A %Y-%m-%d} (UTC). What ends in … is cut short: read its path for the rest.\n"
_BUDGET_FOR_THE_WHOLE_OPENING = 300
_NOTHING_YET = "There is nothing to tell yet: no preferences, task, pinned notes, memories or logged work."
_NOTHING_FOUND = "Nothing matches the query either."
_HOW_TO_LOOK = "To look through the notes, use memory_index or `memory search`."


class ContextArguments(Arguments):
    query: Query | None = Field(None, description="What you are about to work on")
    project: ProjectName = ""
    persona: str | None = Field(None, description="A name under /personas")
    session: Name = Field("", description="Include this conversation's turns")
    budget: Annotated[Limit, at_most(MAX_BRIEFING_TOKENS)] = Field(2000, description="Tokens at most")
    user_id: Annotated[UserId, REST_ONLY] = ""
    asking_session: Annotated[Name, REST_ONLY] = Field(
        "", description="The session that is starting. Recall will not repeat there what the briefing holds"
    )


class ContextReply(Reply):
    text: str
    estimated_tokens: int
    sources: list[str]


@operation("context", folder_aware=True, project_aware=True, example={"query": "Why did the build fail?"})
def context(access: Access, arguments: ContextArguments) -> ContextReply:
    """Call this first in a session. It briefs you with the user's preferences, the current task, pinned
    notes, recent work and sessions, and what bears on the query."""
    room = arguments.budget * CHARACTERS_PER_TOKEN
    access = access.narrowed_to(arguments.project)
    project = access.project
    query, session, user_id = arguments.query, arguments.session, arguments.user_id
    tasks = standing.task(access)
    if not project and (arguments.project or access.default_project) == ALL_PROJECTS:
        tasks += standing.open_tasks_of_projects(access)
    successors = Successors(access)
    preferences, pinned = standing.with_newer(
        access,
        successors.among_blocks(standing.preferences(access, room)),
        successors.among_blocks(standing.pinned(access, room)),
    )
    # The start hook asks for the project's name, which is to ask about all of it.
    is_focused = query is not None and fold(query) != project
    found, warnings = find_pieces(access, query, user_id=user_id, room=room, with_sessions=is_focused)
    memories = standing.memories(access, session=session, user_id=user_id)
    work = standing.recent_work(access, _RECENT_ENTRIES_WITH_A_QUERY if is_focused else _RECENT_ENTRIES)
    turns = standing.turns(access, session=session, user_id=user_id)
    last_time = last_sessions(
        access, most=1 if is_focused else 3, apart_from={session, arguments.asking_session}
    )
    memories, work, last_time = map(successors.among_items, (memories, work, last_time))
    sections = [
        BriefingSection("Persona", standing.persona(access, arguments.persona), weight=3),
        BriefingSection("Preferences", preferences, weight=6, least=120),
        BriefingSection("Current task", tasks, weight=2, least=400, may_repeat=True),
        BriefingSection("Pinned", pinned, weight=3, least=400),
        BriefingSection("Bearing on the query", found, weight=6, least=600, quotes=True),
        BriefingSection(
            "Lasting memories",
            memories[: _MEMORIES_WITH_A_QUERY if is_focused else None],
            weight=2,
            least=300,
        ),
        BriefingSection("Recent work, newest first", work, weight=2),
        BriefingSection(f"Last time{' in this project' * bool(project)}", last_time, weight=2, least=500),
        BriefingSection("The conversation so far", turns, weight=4, backwards=True, may_repeat=True),
    ]
    opening = _opening(project, arguments.budget)
    body, sources = lay_out(sections, max(room - len(opening), 0))
    text = (opening + body).strip() if body or project else ""
    for label, wanted in (("Preferences", preferences), ("Pinned", pinned)):
        if left_out := [one.path for one in wanted if one.path not in sources and not is_told(one, text)]:
            warnings.append(f"{label}, but not within this budget: {one_line(', '.join(left_out), 300)}")
    if not any(section.pieces for section in sections):
        warnings.append(" ".join(filter(None, [_NOTHING_YET, query and _NOTHING_FOUND, _HOW_TO_LOOK])))
    if arguments.asking_session:
        # Of a past session the briefing holds only a line or two, so recall may still have more to say.
        told = [path for path in sources if path not in {piece.path for piece in last_time}]
        note_given(access, arguments.asking_session, told, afresh=True)
    return ContextReply(text=text, estimated_tokens=estimate_tokens(text), sources=sources, warnings=warnings)


def _opening(project: str, budget: int) -> str:
    """Write the lines above the sections. A small budget gets only the one that names the project."""
    lines = [_PROJECT.format(name=project, folder=project_folder(project))] if project else []
    if budget >= _BUDGET_FOR_THE_WHOLE_OPENING:
        lines += [_PROJECT_ARGUMENT.format(name=project)] if project else []
        lines.append(_TODAY.format(timezone.now()))
    return shorten("".join(lines) + "\n", budget * CHARACTERS_PER_TOKEN) if lines else ""
