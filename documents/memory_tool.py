"""Presents the documents under /memories as the files and folders that Anthropic's memory tool expects."""

from collections import Counter
from collections.abc import Callable

from django.db.models import QuerySet
from django.db.models.functions import Length

from base.errors import Conflict, InvalidArgument, InvalidPath, NotFound
from base.paths import clean_path, drop_extension, fold, folder_key, folder_of
from documents import writing
from documents.listing.folders import folder_tree
from documents.lookup import find_live_document, live_documents
from documents.models import Document
from documents.saving import Saved, save_changes
from spaces.access import Access
from spaces.keys import inside

TOP = "/memories"

# A file may be blank and a document may not, so a blank file is stored with this in front.
BLANK_MARK = "<!-- blank file -->"


def clean_file_path(text: str) -> str:
    path = clean_path(text)
    if not folder_key(path).startswith(folder_key(TOP)):
        raise InvalidPath(f"The memory tool's paths lie in {TOP}, as in {TOP}/notes.md.", path=path)
    return path


def is_folder(access: Access, path: str) -> bool:
    return fold(path) == TOP or _files_in(access, path).exists()


def read_file(access: Access, path: str) -> str:
    return _decode(_get_file(access, path).content)


def list_folder(access: Access, path: str) -> list[tuple[str, int]]:
    """List a folder two levels deep, with sizes in characters. Names that start with a dot are hidden."""
    subfolders = folder_tree(access, folder=path, levels=2).descendants()
    spelled = {folder_key(folder.path): folder.path for folder in subfolders}
    depth = path.count("/")
    sizes = Counter({path: 0})
    for file, size in _files_in(access, path).values_list("path", Length("content")):
        sizes[path] += size
        below = file.split("/")[depth + 1 :]
        parent = path
        for level, name in enumerate(below[:2], 1):
            if name.startswith("."):
                break
            entry = f"{parent}/{name}"
            parent = spelled.get(folder_key(entry), entry)
            sizes[entry if level == len(below) else f"{parent}/"] += size
    return sorted(sizes.items(), key=lambda entry: entry[0].rstrip("/").split("/"))


def create_file(access: Access, *, path: str, text: str) -> Saved:
    access.require_write(path)
    _require_free(access, path)
    if twin := find_live_document(access, path):
        raise Conflict(f"{path} is another spelling of {twin.path}, which exists already.", path=path)
    return writing.write_document(access, path=path, content=_encode(text))


def edit_file(access: Access, *, path: str, edit: Callable[[str], str]) -> Saved:
    file = _get_file(access, path)
    return writing.edit_document(access, path=file.path, edit=lambda content: _encode(edit(_decode(content))))


def delete_files(access: Access, *, path: str) -> None:
    """Move a file, or all that is in a folder, to the trash."""
    save_changes(access, [writing.plan_delete(file) for file in _files_at(access, path)])


def require_renamable(access: Access, *, path: str, to: str) -> None:
    _files_at(access, path)
    if to == path or fold(to) != fold(path):
        _require_free(access, to)
    if folder_key(folder_of(to)).startswith(folder_key(path)):
        raise InvalidPath(f"{path} cannot be moved into itself.", path=to)


def _files_in(access: Access, folder: str) -> QuerySet[Document]:
    return live_documents(access).filter(inside(folder))


def _files_at(access: Access, path: str) -> list[Document]:
    if fold(path) == TOP:
        raise InvalidPath(f"{TOP} itself stays where it is. Name a file or a folder inside it.", path=path)
    return list(_files_in(access, path).order_by("key")) or [_get_file(access, path)]


def _find_file(access: Access, path: str) -> Document | None:
    document = find_live_document(access, path)
    if document is None:
        return None
    # Elsewhere `plans` is short for `plans.md`. Here it may be a folder beside that file.
    shortened = drop_extension(path) == path and drop_extension(document.path) != document.path
    return None if shortened else document


def _get_file(access: Access, path: str) -> Document:
    if file := _find_file(access, path):
        return file
    if is_folder(access, path):
        raise InvalidArgument(f"{path} is a folder, and this command needs a file.", path=path)
    raise NotFound(f"{path} does not exist. View {TOP} to see what does.", path=path)


def _require_free(access: Access, path: str) -> None:
    if _find_file(access, path) or is_folder(access, path):
        raise Conflict(f"{path} exists already. Edit it, or delete it first.", path=path)
    while fold(path := folder_of(path)) != TOP:
        if _find_file(access, path):
            raise Conflict(f"{path} is a file, so nothing can lie inside it.", path=path)


def _is_blank(text: str) -> bool:
    return writing.is_blank(text.replace(BLANK_MARK, ""))


def _encode(text: str) -> str:
    return BLANK_MARK + text if _is_blank(text) else text


def _decode(content: str) -> str:
    return content.removeprefix(BLANK_MARK) if _is_blank(content) else content
