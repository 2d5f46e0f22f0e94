"""What the pages ask in order to find their way among documents. None of it has a route or a tool."""

from typing import Any

from base.paths import ROOT
from documents.listing import navigation
from documents.listing.filtering import filter_documents
from documents.listing.navigation import Backlink, Branch, Titled
from documents.lookup import find_document, get_document, moved_to
from documents.markdown.mentions import LinkTarget
from operations.core.arguments import Arguments
from operations.core.fields import Folder, Limit, Path
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from operations.documents.entry_paths import entry_id_at
from operations.documents.writing import EXAMPLE_PATH
from spaces.access import Access


class LocateArguments(Arguments):
    path: Path
    must_exist: bool = False  # Refuse the call, as `read` does, unless a document outside the trash is there.


class StoredDocument(Part):
    path: str
    version: int
    trashed: bool
    updated_by: str
    title: str
    type: str
    tags: list[str]
    metadata: dict[str, Any]
    given: dict[str, Any]  # Those of the four fields above that a call has set. The rest follow the content.
    content: str


class Location(Reply):
    document: StoredDocument | None = None
    entry_id: str | None = None
    moved_to: str | None = None
    is_folder: bool = False


@operation("locate", example={"path": EXAMPLE_PATH})
def locate(access: Access, arguments: LocateArguments) -> Location:
    """Say what is at a path: a document (also in the trash), an entry, a moved document or a folder."""
    path = arguments.path
    if document := get_document(access, path) if arguments.must_exist else find_document(access, path):
        return Location(document=StoredDocument.model_validate(document))
    return Location(
        entry_id=entry_id_at(access, path),
        moved_to=moved_to(access, path),
        is_folder=filter_documents(access, folder=path).exists(),
    )


class TreeArguments(Arguments):
    folder: Folder = ROOT
    towards: str = ROOT


class TreeReply(Reply):
    branch: Branch


@operation("tree", example={"towards": EXAMPLE_PATH})
def tree(access: Access, arguments: TreeArguments) -> TreeReply:
    """List what lies directly in a folder, and in each folder on the way down to the path `towards`."""
    return TreeReply(branch=navigation.open_branch(access, **dict(arguments)))


class CompleteArguments(Arguments):
    text: str = ""
    limit: Limit


class CompleteReply(Reply):
    documents: list[Titled]


@operation("complete_name", example={"text": "decis", "limit": 8})
def complete_name(access: Access, arguments: CompleteArguments) -> CompleteReply:
    """Find documents by parts of their path, title or alias. Without any text, list the latest."""
    return CompleteReply(documents=navigation.documents_named(access, **dict(arguments)))


class TitlesArguments(Arguments):
    paths: list[str]


class TitlesReply(Reply):
    by_path: dict[str, str]


@operation("titles", example={"paths": [EXAMPLE_PATH]})
def titles(access: Access, arguments: TitlesArguments) -> TitlesReply:
    """Give the title of the document at each path, in the trash or not. Paths without one are left out."""
    return TitlesReply(by_path=navigation.titles_of(access, arguments.paths))


class BacklinksArguments(Arguments):
    path: Path
    limit: Limit


class BacklinksReply(Reply):
    backlinks: list[Backlink]


@operation("backlinks", example={"path": EXAMPLE_PATH, "limit": 20})
def backlinks(access: Access, arguments: BacklinksArguments) -> BacklinksReply:
    """List the links to a document, each with the sentence that it stands in."""
    return BacklinksReply(backlinks=navigation.backlinks_of(access, **dict(arguments)))


class ResolveArguments(Arguments):
    source: str
    targets: list[LinkTarget]


class ResolveReply(Reply):
    destinations: list[tuple[LinkTarget, str]]


@operation("resolve_links", example={"source": "/index", "targets": [["roadmap", False]]})
def resolve_links(access: Access, arguments: ResolveArguments) -> ResolveReply:
    """Give the path that each link would lead to from `source`. Links that lead nowhere are left out."""
    return ResolveReply(destinations=list(navigation.destinations(access, **dict(arguments)).items()))
