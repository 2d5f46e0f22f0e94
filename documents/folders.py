"""Moves all the documents of a folder. Callers hold the write lock."""

from base.errors import InvalidPath
from base.paths import clean_path, folder_key, folder_of, moved_path
from documents.lookup import live_documents
from documents.saving import Saved
from documents.writing import move_document
from spaces.access import Access
from spaces.keys import inside


def move_documents(access: Access, *, folder: str, to: str) -> list[Saved]:
    """Move the documents at any depth below a folder. A path that is taken refuses the whole move."""
    if folder_key(folder_of(to)).startswith(folder_key(folder)):
        raise InvalidPath(f"{folder} cannot be moved into itself.", path=to)
    # When a folder moves up, its deeper documents may get the paths that its upper ones leave.
    documents = live_documents(access).filter(inside(folder)).order_by("depth", "key")
    return [
        move_document(access, path=path, to=clean_path(moved_path(path, folder=folder, to=to)))
        for path in list(documents.values_list("path", flat=True))
    ]
