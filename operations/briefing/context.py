"""The `context` operation, which gathers the sections of an agent's briefing."""

from typing import Annotated

from django.db.models.functions import Left
from django.utils import timezone
from pydantic import Field

from base.limits import MAX_BRIEFING_TOKENS, MAX_METADATA_BYTES
from base.text import CHARACTERS_PER_TOKEN, estimate_tokens, one_line
from documents.kinds import TASK
from documents.listing.filtering import filter_documents
from documents.task import current_task
from journal.conversations import list_turns
from journal.entries import NEWEST_FIRST
from journal.memories import memories_to_recall
from journal.text import byline_of, headline_of
from journal.work_log.log import log_entries
from operations.briefing.findings import find_pieces
from operations.briefing.layout import BriefingSection, Piece, block, item, lay_out
from operations.briefing.personas import choose_persona, prose_of
from operations.core.arguments import REST_ONLY, Arguments
from operations.core.fields import Limit, Name, Query, UserId, at_most
from operations.core.operation import operation
from operations.core.replies import Reply
from spaces.access import Access

PINNED_TAG = "pinned"
_MOST = 50  # Of pinned documents, memories and turns.
_RECENT_ENTRIES = 10
# A model does not know the date, and so could not tell what is stale.
_OPENING = "Today is {:%A %Y-%m-%d} (UTC). What ends in … is cut short: read its path for the rest.\n\n"
_BUDGET_FOR_AN_OPENING = 300
_NOTHING = "There is nothing to tell yet. Try another query, or see what is stored with memory_index."


class ContextArguments(Arguments):
    query: Query | None = Field(None, description="What you are about to work on")
    persona: str | None = Field(None, description="A name under /personas")
    session: Name = Field("", description="Include this conversation's turns")
    budget: Annotated[Limit, at_most(MAX_BRIEFING_TOKENS)] = Field(2000, description="Tokens at most")
    user_id: Annotated[UserId, REST_ONLY] = ""


class ContextReply(Reply):
    text: str
    estimated_tokens: int
    sources: list[str]


@operation("context", folder_aware=True, project_aware=True, example={"query": "Why did the build fail?"})
def context(access: Access, arguments: ContextArguments) -> ContextReply:
    """Call this first in a session. It briefs you with your persona, the current task, pinned notes,
    recent work and what bears on the query."""
    room = arguments.budget * CHARACTERS_PER_TOKEN
    session, user_id = arguments.session, arguments.user_id
    memories = memories_to_recall(access, session=session, user_id=user_id)[:_MOST]
    turns = list_turns(access, session=session, user_id=user_id, most=_MOST) if session else []
    pinned = _pinned(access, room)
    found, warnings = find_pieces(access, arguments.query, user_id=user_id, room=room)
    sections = [
        BriefingSection("Persona", _persona(access, arguments.persona), weight=3),
        BriefingSection("Current task", _current_task(access), weight=2),
        BriefingSection("Pinned", pinned, weight=3, least=400),
        BriefingSection("Bearing on the query", found, weight=6, least=600),
        BriefingSection(
            "Lasting memories", [item(one.path, one.content) for one in memories], weight=2, least=300
        ),
        BriefingSection("Recent work, newest first", _recent_work(access), weight=2),
        BriefingSection(
            "The conversation so far",
            [item(turn.path, turn.content, label=f"{turn.role}: ") for turn in reversed(turns)],
            weight=4,
            backwards=True,
            may_repeat=True,
        ),
    ]
    opening = _OPENING.format(timezone.now()) if arguments.budget >= _BUDGET_FOR_AN_OPENING else ""
    body, sources = lay_out(sections, room - len(opening))
    text = body and opening + body
    if left_out := [one.path for one in pinned if one.path not in sources and one.text not in text]:
        warnings.append(f"Pinned, but not within this budget: {one_line(', '.join(left_out), 300)}")
    if not any(section.pieces for section in sections):
        warnings.append(_NOTHING)
    return ContextReply(text=text, estimated_tokens=estimate_tokens(text), sources=sources, warnings=warnings)


def _persona(access: Access, name: str | None) -> list[Piece]:
    persona = choose_persona(access, name)
    return [block(persona.path, persona.title, prose_of(persona.content))] if persona else []


def _current_task(access: Access) -> list[Piece]:
    if not (task := current_task(access)):
        return []
    facts = [
        ("Task", task.active_task),
        ("Status", task.status),
        ("Reason", task.reason),
        *(("Next", step) for step in task.next_steps),
        ("Last commit", task.last_commit),
    ]
    text = "\n".join(f"{label}: {fact}" for label, fact in facts if fact)
    return [block(TASK, f"Set by {task.updated_by} on {task.updated_at:%Y-%m-%d}", text)]


def _pinned(access: Access, room: int) -> list[Piece]:
    pinned = filter_documents(access, tags=[PINNED_TAG]).order_by("key")
    # No more is fetched than could be shown, below the longest front matter.
    starts = pinned.values_list("path", "title", Left("content", room + MAX_METADATA_BYTES))[:_MOST]
    return [block(path, title, prose_of(start)) for path, title, start in starts]


def _recent_work(access: Access) -> list[Piece]:
    entries = log_entries(access).defer("diff").order_by(*NEWEST_FIRST)[:_RECENT_ENTRIES]
    return [item(entry.path, f"{one_line(byline_of(entry), 80)}. {headline_of(entry)}") for entry in entries]
