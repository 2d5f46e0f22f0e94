"""The operations that show what is stored: lists of documents, the index, folders and tags."""

from datetime import datetime
from typing import Annotated, Any, Literal, cast

from django.db.models import QuerySet
from pydantic import Field
from pydantic.alias_generators import to_snake
from typing_extensions import TypedDict

from base.errors import InvalidArgument
from base.paths import path_key
from documents.listing.filtering import filter_documents
from documents.listing.folders import folder_tree
from documents.listing.sorting import sort_documents
from documents.models import Document
from operations.core.arguments import COMMA_SEPARATED, Arguments
from operations.core.fields import Count, Folder, Label, Limit, Metadata, Tags, TypeName, at_most
from operations.core.operation import operation
from operations.core.paging import ListLimit, page_slice
from operations.core.replies import Omittable, Part, Reply
from search.facets import count_tags
from search.models import Shelf
from spaces.access import Access

INDEXED_FOLDERS_AND_TAGS = 200


class FolderCount(Part):
    path: str
    document_count: int = Field(description="At any depth")


class TagCount(Part):
    name: str
    count: int


class ListedDocument(TypedDict, total=False):
    path: str
    kind: str
    title: str
    tags: list[str]
    type: str | None
    metadata: dict[str, Any]
    snippet: str
    source: str | None
    lastWriteSource: str
    version: int
    createdAt: datetime
    updatedAt: datetime
    updatedBy: str


_COLUMNS = {name: to_snake(name) for name in ListedDocument.__annotations__} | {"snippet": "excerpt"}
_USUAL_FIELDS = [name for name in _COLUMNS if name not in ("snippet", "source", "lastWriteSource")]


class ListArguments(Arguments):
    folder: Folder | None = None
    recursive: bool = False
    tags: Tags = Field(default=[], description="Documents that have all of them")
    type: TypeName | None = None
    metadata: Metadata = Field(default={}, description="Each key: a value or {$gt $gte $lt $lte $ne $in}")
    fields: Annotated[list[Label], COMMA_SEPARATED] = Field(
        default=[], description="Return only these, like title, snippet or metadata.<key>"
    )
    sort: Label = Field(default="path", description="path, updatedAt, createdAt or metadata.<key>")
    order: Literal["asc", "desc"] | None = None
    trashed: bool = Field(default=False, description="List the trash")
    limit: ListLimit = 50
    offset: Count = 0


class ListReply(Reply):
    documents: list[ListedDocument]
    folders: list[FolderCount]
    total: int
    limit: int
    offset: int


@operation("list", folder_aware=True, project_aware=True, example={"folder": "/projects", "recursive": True})
def list_documents(access: Access, arguments: ListArguments) -> ListReply:
    """List a folder's documents and subfolders, filtered and sorted, without their content."""
    folder = arguments.folder or access.folder
    shelf = Shelf.TRASH if arguments.trashed else Shelf.DOCUMENTS
    documents = filter_documents(
        access,
        folder=folder,
        # The trash has no folders to open, so listing it shows everything.
        recursive=arguments.recursive or (arguments.trashed and not arguments.folder),
        shelf=shelf,
        tags=arguments.tags,
        type=arguments.type,
        metadata=arguments.metadata,
    )
    ordered = sort_documents(documents, shelf=shelf, sort=arguments.sort, order=arguments.order)
    subfolders = folder_tree(access, folder=folder, levels=1, shelf=shelf).children
    return ListReply(
        documents=_describe(ordered[page_slice(arguments)], arguments.fields or _USUAL_FIELDS),
        folders=[FolderCount.model_validate(subfolder) for subfolder in subfolders],
        total=documents.count(),
        limit=arguments.limit,
        offset=arguments.offset,
    )


def _describe(documents: QuerySet[Document], fields: list[str]) -> list[ListedDocument]:
    """Read the wanted fields of each document. A name that is not a field is taken for a metadata key."""
    if "content" in fields:
        raise InvalidArgument("A list carries no content. Ask for `snippet`, or read each document.")
    keys = {name.removeprefix("metadata.") for name in fields if name not in _COLUMNS}
    names = [name for name in _COLUMNS if name in ("path", *fields) or (keys and name == "metadata")]
    described = []
    for values in documents.values_list(*(_COLUMNS[name] for name in names)):
        document = dict(zip(names, values, strict=True))
        document |= {name: None for name in ("type", "source") if document.get(name) == ""}
        if keys and "metadata" not in fields:
            document["metadata"] = _pick(document["metadata"], keys)
        described.append(cast(ListedDocument, document))
    return described


def _pick(metadata: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    """Keep the part of some metadata that these keys name. As in a filter, `a.b` reaches inside `a`."""
    picked = {}
    for name, value in metadata.items():
        inner = {key.removeprefix(f"{name}.") for key in keys if key.startswith(f"{name}.")}
        if name in keys:
            picked[name] = value
        elif inner and (part := _pick_inside(value, inner)):
            picked[name] = part
    return picked


def _pick_inside(value: Any, keys: set[str]) -> Any:
    if isinstance(value, list):
        return [part for item in value if (part := _pick_inside(item, keys))]
    return _pick(value, keys) if isinstance(value, dict) else None


class IndexArguments(Arguments):
    folder: Folder | None = None
    include_snippets: bool = False
    include_tags: bool = True
    include_folders: bool = True
    limit: Annotated[Limit, at_most(1000)] = 100
    offset: Count = 0


class IndexStats(Part):
    total_documents: int
    total_folders: int
    total_tags: int


class IndexReply(Reply):
    documents: list[ListedDocument]
    folders: list[FolderCount]
    tags: list[TagCount]
    stats: IndexStats
    next_offset: Omittable[int] = None


@operation("index", folder_aware=True, project_aware=True, example={"includeSnippets": True})
def index(access: Access, arguments: IndexArguments) -> IndexReply:
    """An overview of what is stored: documents, folders and tags. A good first call."""
    folder = arguments.folder or access.folder
    tree = folder_tree(access, folder=folder)
    folders = list(tree.descendants())
    tags = count_tags(access, Shelf.DOCUMENTS, folder=folder)
    page = page_slice(arguments)
    fields = ["title", "tags", "type", "updatedAt", *["snippet"] * arguments.include_snippets]
    reply = IndexReply(
        documents=_describe(filter_documents(access, folder=folder).order_by("key")[page], fields),
        folders=[],
        tags=[],
        stats=IndexStats(
            total_documents=tree.document_count, total_folders=len(folders), total_tags=len(tags)
        ),
        next_offset=page.stop if page.stop < tree.document_count else None,
    )
    if arguments.include_folders:
        shallowest = sorted(folders, key=lambda folder: folder.path.count("/"))[:INDEXED_FOLDERS_AND_TAGS]
        reply.folders = sorted(map(FolderCount.model_validate, shallowest), key=lambda f: path_key(f.path))
    if arguments.include_tags:
        reply.tags = [TagCount(name=name, count=count) for name, count in tags[:INDEXED_FOLDERS_AND_TAGS]]
    if 0 < len(reply.folders) < len(folders) or 0 < len(reply.tags) < len(tags):
        reply.warnings = [f"Only {INDEXED_FOLDERS_AND_TAGS} folders and tags are shown. Narrow by `folder`."]
    return reply


class FolderNode(FolderCount):
    children: list["FolderNode"]


class FoldersArguments(Arguments):
    folder: Folder = "/"
    depth: Limit | None = Field(default=None, description="How many levels; all when left out")


class FoldersReply(Reply):
    folders: list[FolderNode]


@operation("folders", folder_aware=True, project_aware=True)
def folders(access: Access, arguments: FoldersArguments) -> FoldersReply:
    """The tree of folders, with the number of documents in each."""
    tree = folder_tree(access, folder=arguments.folder, levels=arguments.depth)
    return FoldersReply(folders=[FolderNode.model_validate(child) for child in tree.children])


class TagsReply(Reply):
    tags: list[TagCount]


@operation("tags", folder_aware=True, project_aware=True)
def tags(access: Access, arguments: Arguments) -> TagsReply:
    """Every tag with the number of documents that have it, the most used first."""
    counts = count_tags(access, Shelf.DOCUMENTS)
    return TagsReply(tags=[TagCount(name=name, count=count) for name, count in counts])
