"""The turns of a conversation."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from base.text import estimate_tokens
from documents.markdown.credentials import credential_warnings
from journal import conversations
from journal.entries import sees_every_user
from journal.models import Entry
from operations.core.arguments import Arguments
from operations.core.fields import Content, Count, Session, UserId
from operations.core.operation import operation
from operations.core.replies import Omittable, Part, Reply
from spaces.access import Access


class SessionArguments(Arguments):
    id: Session = Field(description="The session: any name of your choosing")
    user_id: UserId = ""


class ReadSessionArguments(SessionArguments):
    budget: Count | None = Field(None, description="In tokens. The oldest turns are dropped first")


class AddTurnArguments(ReadSessionArguments):
    role: Literal["user", "assistant", "system", "tool"]
    content: Content


class Turn(Part):
    id: str
    path: str
    role: str
    content: str
    timestamp: datetime
    estimated_tokens: int
    user_id: Omittable[str] = None


class SessionReply(Reply):
    turns: list[Turn]


class AddTurnReply(Reply, Turn):
    turns: list[Turn] = Field(description="The session as it is now, within the budget")


@operation("add_turn", writes=True, example={"id": "chat-1", "role": "user", "content": "I like tea."})
def add_turn(access: Access, arguments: AddTurnArguments) -> AddTurnReply:
    """Add a turn to a conversation, and get the conversation back. A budget of 0 leaves that out."""
    turn = conversations.add_turn(
        access,
        session=arguments.id,
        role=arguments.role,
        content=arguments.content,
        user_id=arguments.user_id,
    )
    turns = _turns(access, arguments)
    return AddTurnReply(**dict(_shown(turn)), turns=turns, warnings=credential_warnings(turn.content))


@operation("read_session", example={"id": "chat-1"})
def read_session(access: Access, arguments: ReadSessionArguments) -> SessionReply:
    """A conversation's turns, oldest first."""
    return SessionReply(turns=_turns(access, arguments))


class ClearReply(Reply):
    cleared: int


@operation("clear_session", writes=True, example={"id": "chat-2"})
def clear_session(access: Access, arguments: SessionArguments) -> ClearReply:
    """Delete a conversation's turns. An undo brings them back."""
    return ClearReply(
        cleared=conversations.clear_session(access, session=arguments.id, user_id=arguments.user_id)
    )


def _turns(access: Access, arguments: ReadSessionArguments) -> list[Turn]:
    turns = conversations.list_turns(
        access,
        session=arguments.id,
        user_id=arguments.user_id,
        every_user=sees_every_user(access),
        budget=arguments.budget,
    )
    return [_shown(turn) for turn in turns]


def _shown(turn: Entry) -> Turn:
    return Turn(
        id=turn.key,
        path=turn.path,
        role=turn.role,
        content=turn.content,
        timestamp=turn.at,
        estimated_tokens=estimate_tokens(turn.content),
        user_id=turn.user_id or None,
    )
