"""What ties attachments to notes: adding one from the editor, and finding the notes that use one."""

import re
from itertools import islice
from urllib.parse import quote, unquote

from pydantic import Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from attachments.contents import digest_of
from attachments.lookup import find_attachment, get_attachment, numbered_paths, paths_named
from attachments.saving import clean_attachment_path
from attachments.writing import save_attachment
from base.media import medium_of
from base.paths import ROOT, fold, join, name_of
from documents.lookup import live_documents
from documents.markdown.files import FileResolver, file_references
from operations.attachments.shapes import EXAMPLE_FILE, AttachmentPath
from operations.core.arguments import Arguments
from operations.core.fields import Folder, Limit, Path
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces.access import Access

FOLDER = "attachments"

_NOT_IN_AN_ADDRESS = re.compile(r"""[\s%#?&:()<>\[\]|^`*$="']""")
_MARKUP = re.compile(r"[\[\]<>|`*$%=&]")


class AttachArguments(Arguments):
    folder: Folder = Field(ROOT, description="The note's folder")
    name: AttachmentPath
    content: SkipJsonSchema[InstanceOf[bytes]]


class AttachReply(Reply):
    path: str
    markdown: str = Field(description="The link to it, for a note in that folder")


@operation("attach", writes=True, example={"folder": "/projects", "name": "plan.png", "content": b"\x89PNG"})
def attach(access: Access, arguments: AttachArguments) -> AttachReply:
    """Store a file beside a note, under a name that no other attachment has. It never replaces one."""
    wanted = clean_attachment_path(join(join(arguments.folder, FOLDER), name_of(arguments.name)))
    digest = digest_of(arguments.content)
    path = next(path for path in numbered_paths(wanted) if _is_open_to(access, path, digest))
    path = save_attachment(access, path=path, content=arguments.content).attachment.path
    return AttachReply(path=path, markdown=_link(f"{FOLDER}/{name_of(path)}"))


def _is_open_to(access: Access, path: str, digest: str) -> bool:
    """A name that is new in the whole space keeps `![[name]]` unambiguous, wherever a note moves."""
    holder = find_attachment(access, path)
    return holder.digest == digest if holder else not paths_named(access, [path])


def _link(reference: str) -> str:
    address = _NOT_IN_AN_ADDRESS.sub(lambda found: quote(found[0]), reference)
    label = _MARKUP.sub(r"\\\g<0>", name_of(reference))
    return f"{'!' * (medium_of(reference) == 'image')}[{label}]({address})"


class UsesArguments(Arguments):
    path: Path
    limit: Limit


class UsingNote(Part):
    path: str
    title: str


class UsesReply(Reply):
    notes: list[UsingNote]


@operation("attachment_uses", example={"path": EXAMPLE_FILE, "limit": 20})
def uses(access: Access, arguments: UsesArguments) -> UsesReply:
    """List the notes that refer to an attachment, or that would if it were restored."""
    path = get_attachment(access, arguments.path, trashed=True).path
    resolver, name = FileResolver([path, *paths_named(access, [path])]), fold(name_of(path))
    notes = live_documents(access).order_by("key")
    # No index holds references to files. These words are there however a link encodes the name.
    for word in re.findall(r"\b[a-z0-9]+\b", name)[:8]:
        notes = notes.filter(content__icontains=word)
    using = (
        UsingNote(path=note, title=title)
        for note, title, content in notes.values_list("path", "title", "content").iterator(100)
        if name in fold(f"{content} {unquote(content)}")
        and any(resolver.resolve(reference, note) == path for reference in file_references(content))
    )
    return UsesReply(notes=list(islice(using, arguments.limit)))
