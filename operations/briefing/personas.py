"""Finds and lists personas, which are the documents under /personas. Each is an agent's system prompt."""

from datetime import datetime

from django.db.models import QuerySet

from base.errors import InvalidPath, UnknownAgent
from base.paths import clean_path, drop_extension, join, name_of
from documents.kinds import PERSONAS
from documents.listing.filtering import filter_documents
from documents.lookup import find_live_document
from documents.markdown.front_matter import read_front_matter
from documents.models import Document
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces.access import Access

DEFAULT_PERSONA = "default"


def find_persona(access: Access, name: str) -> Document | None:
    if not name.strip() or any(part in name for part in ("/", "\\", "..")):
        return None
    try:
        return find_live_document(access, clean_path(join(PERSONAS, name.strip())))
    except InvalidPath:
        return None


def get_persona(access: Access, name: str) -> Document:
    if persona := find_persona(access, name):
        return persona
    known = ", ".join(_id(path) for path in _personas(access).values_list("path", flat=True)[:20])
    advice = f"There are: {known}." if known else f"Write one as the document {PERSONAS}/<id>."
    raise UnknownAgent(f"There is no persona {name[:80]!r}. {advice}")


def choose_persona(access: Access, name: str | None) -> Document | None:
    """Get the named persona, which must exist. Without a name, get the default one if there is one."""
    return get_persona(access, name) if name else find_persona(access, DEFAULT_PERSONA)


def prose_of(content: str) -> str:
    """Return a document's text without its front matter, which is for filing and not for a model."""
    return content[read_front_matter(content).end :].strip()


class PersonaSummary(Part):
    id: str
    path: str
    title: str
    updated_at: datetime


class PersonasReply(Reply):
    personas: list[PersonaSummary]


@operation("list_personas", folder_aware=True, project_aware=True)
def list_personas(access: Access, arguments: Arguments) -> PersonasReply:
    """The personas. To add or change one, write the document /personas/<id>."""
    rows = _personas(access).values("path", "title", "updated_at")
    return PersonasReply(personas=[PersonaSummary(id=_id(row["path"]), **row) for row in rows])


class PersonaArguments(Arguments):
    id: str


class PersonaReply(Reply, PersonaSummary):
    content: str
    system_prompt: str


@operation("read_persona", folder_aware=True, project_aware=True, example={"id": "reviewer"})
def read_persona(access: Access, arguments: PersonaArguments) -> PersonaReply:
    """A persona's document, and the system prompt that it makes."""
    persona = get_persona(access, arguments.id)
    return PersonaReply(
        id=_id(persona.path),
        path=persona.path,
        title=persona.title,
        updated_at=persona.updated_at,
        content=persona.content,
        system_prompt=prose_of(persona.content),
    )


def _personas(access: Access) -> QuerySet[Document]:
    return filter_documents(access, folder=PERSONAS, recursive=False).order_by("key")


def _id(path: str) -> str:
    return drop_extension(name_of(path))
