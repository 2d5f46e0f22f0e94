"""Moves all the documents of a folder. Callers hold the write lock."""

from base.batches import batches
from base.errors import InvalidPath
from base.paths import clean_path, folder_key, folder_of, moved_path
from documents.links.redirecting import redirecting_once
from documents.lookup import live_documents
from documents.models import Document
from documents.saving import Saved
from documents.writing import move_document, place_where_free, plan_move
from spaces.access import Access
from spaces.keys import inside


def move_documents(access: Access, *, folder: str, to: str) -> list[Saved]:
    """Move the documents at any depth below a folder. A path that is taken refuses the whole move."""
    if folder_key(folder_of(to)).startswith(folder_key(folder)):
        raise InvalidPath(f"{folder} cannot be moved into itself.", path=to)
    # When a folder moves up, its deeper documents may get the paths that its upper ones leave.
    documents = live_documents(access).filter(inside(folder)).order_by("depth", "key")
    moved: list[Saved] = []
    with redirecting_once(access.space):
        for ids in batches(list(documents.values_list("pk", flat=True))):
            paths = {
                one: clean_path(moved_path(one.path, folder=folder, to=to))
                for one in Document.objects.filter(pk__in=ids).order_by("depth", "key")
            }
            done = place_where_free(access, [plan_move(*pair) for pair in paths.items()])
            moved += [
                done.get(one.pk) or move_document(access, path=one.path, to=paths[one]) for one in paths
            ]
    return moved
