"""The operation through which imports and the capture hook store what they have read from transcripts."""

from typing import Annotated, Literal

from pydantic import Field

from base.batches import sized_batches
from base.limits import KIB, MAX_LOG_TOKENS
from base.sessions import MAX_TURN_CHARACTERS
from journal.models import Entry, EntryKind
from journal.sessions.transcripts import Outcome, take_in
from journal.sessions.turns import turn_key
from operations.core.arguments import Arguments
from operations.core.fields import Content, Label, Name, ProjectName, Session, When
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from operations.projects.naming import IdentityArguments, project_of_call
from projects.naming import current_name
from spaces.access import Access
from spaces.locking import writing

# The most that one transaction stores. Other writers wait for it, so it is small.
_BATCH_TURNS, _BATCH_CHARACTERS = 100, 128 * KIB

Tokens = Annotated[int, Field(ge=0, le=MAX_LOG_TOKENS)]


class TranscriptTurn(Arguments):
    id: Session = Field(description="The same each time that this turn is sent")
    role: Literal["user", "assistant"]
    content: Content = Field(max_length=2 * MAX_TURN_CHARACTERS)
    at: When | None = Field(None, description="If left out, the time of the turn before, or now")
    model: Name = ""
    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None


class TranscriptPart(Arguments):
    id: Session = Field(description="The client's own id of the session")
    client: Session = Field(description="Such as claude-code")
    title: Label = ""
    branch: Label = ""
    project: ProjectName = ""
    checkout: IdentityArguments | None = Field(
        None, description="The session's folder, if it has no `project`"
    )
    turns: list[TranscriptTurn] = Field(
        max_length=2000, description="In order. A long session comes in parts"
    )


class TranscriptsArguments(Arguments):
    sessions: list[TranscriptPart] = Field(max_length=500)


class StoredSession(Part):
    id: str
    project: str
    action: Outcome
    added: int = Field(description="How many of the turns were new")


class TranscriptsReply(Reply):
    sessions: list[StoredSession]


@operation(
    "add_transcripts",
    writes=True,
    project_aware=True,
    own_transactions=True,
    example={
        "sessions": [
            {
                "id": "7f3c2a",
                "client": "claude-code",
                "turns": [{"id": "1", "role": "user", "content": "Why does the build fail?"}],
            }
        ]
    },
)
def add_transcripts(access: Access, arguments: TranscriptsArguments) -> TranscriptsReply:
    """Store sessions that were read from transcripts. Only the turns that a session lacks are added, so a
    call can be repeated. A forgotten session is left out."""
    return TranscriptsReply(sessions=[store_transcript(access, part) for part in arguments.sessions])


def store_transcript(access: Access, part: TranscriptPart) -> StoredSession:
    """Store some turns of one session, in transactions of its own."""
    project = project_of_call(access, part.project, part.checkout)
    if part.project and project and not access.project:
        project = current_name(access, project)
    batches = sized_batches(
        (_entry(part, turn) for turn in part.turns),
        lambda entry: len(entry.content),
        most_items=_BATCH_TURNS,
        most_size=_BATCH_CHARACTERS,
    )
    results = []
    for batch in list(batches) or [[]]:  # A title may come without a turn.
        with writing(access.space):
            results.append(take_in(access, part.id, batch, project=project, title=part.title))
    telling = next((one for one in results if one.outcome in ("created", "updated")), results[0])
    return StoredSession(
        id=part.id, project=telling.project, action=telling.outcome, added=sum(one.added for one in results)
    )


def _entry(part: TranscriptPart, turn: TranscriptTurn) -> Entry:
    return Entry(
        key=turn_key(part.id, turn.id),
        kind=EntryKind.TURN,
        session=part.id,
        agent=part.client,
        extra={"branch": part.branch} if part.branch else {},
        **turn.model_dump(exclude={"id"}, by_alias=False),
    )
