"""The operation that files a note under a category and a title, for callers that know no paths."""

import re

from base.paths import clean_path, drop_extension
from base.text import numbered_names
from documents.lookup import find_document
from documents.writing import write_document
from operations.core.arguments import Arguments
from operations.core.fields import Label, TypeName
from operations.core.operation import operation
from operations.documents.writing import WriteReply, write_reply
from search.querying.duplicates import duplicate_warnings
from spaces.access import Access

FOLDER = "/knowledge"
_NAME_CHARACTERS = 100


class AddKnowledgeArguments(Arguments):
    content: str
    title: Label
    category: TypeName


@operation(
    "add_knowledge",
    writes=True,
    folder_aware=True,
    example={"content": "Backups run nightly.", "title": "Backups", "category": "operations"},
)
def add_knowledge(access: Access, arguments: AddKnowledgeArguments) -> WriteReply:
    """Add a note to the knowledge folder. One that has the same title and other content is left as it is."""
    first = f"{FOLDER}/{_name(arguments.category)}/{_name(arguments.title)}"
    paths = map(clean_path, numbered_names(first))
    path = next(path for path in paths if _is_free_for(access, path, arguments.content))
    given = {"title": arguments.title, "type": arguments.category}
    saved = write_document(access, path=path, content=arguments.content, given=given)
    saved.warnings.extend(duplicate_warnings(access, saved.document.pk))
    return write_reply(saved)


def _is_free_for(access: Access, path: str, content: str) -> bool:
    document = find_document(access, path)
    return document is None or document.content == content


def _name(text: str) -> str:
    name = re.sub(r"[/\\\x00-\x1f\x7f-\x9f]+", "-", text)[:_NAME_CHARACTERS]
    return drop_extension(name.strip(". ")).strip(". ") or "untitled"
