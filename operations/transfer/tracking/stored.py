"""Keeps a tracker's files in the database, so that they are still known at the next start."""

from collections.abc import Collection

from django.db.models import QuerySet

from base import rows
from base.batches import batches
from documents.models import SeenFile
from operations.transfer.tracking.tracker import Tracker
from spaces.access import Access

IMPORTED = "import"  # The origin of imported notes, which are named by the key of the path that they went to.


class StoredTracker(Tracker[SeenFile]):
    """The files that one `origin` has seen for a space, or those with these names. Texts load on demand.

    A token's folder or project does not limit it, so the caller asks only for what that token may know.
    """

    def __init__(self, access: Access, origin: str, names: Collection[str] | None = None) -> None:
        self._space, self._origin = access.space, origin
        found = seen_files(access, origin).defer("text")
        parts = [found] if names is None else [found.filter(name__in=batch) for batch in batches(names)]
        super().__init__({file.name: file for part in parts for file in part})

    def last_text(self, name: str) -> str | None:
        """Return the text that was remembered with a file, or None if the file was missing or never seen."""
        file = self.seen.get(name)
        return file.text if file and file.fingerprint else None

    def remember(self, *files: SeenFile) -> None:
        """Store these in the place of what was seen under their names. The caller holds `writing(space)`."""
        self.forget(*(file.name for file in files))
        for file in files:
            file.space_id, file.origin = self._space.pk, self._origin
            self.seen[file.name] = file
        rows.create(SeenFile, files)

    def rename(self, name: str, to: str) -> SeenFile | None:
        """Forget a file, and return a copy of its record under another name, for `remember`."""
        if not (file := self.seen.get(name)):
            return None
        kept = {field.attname: getattr(file, field.attname) for field in SeenFile._meta.concrete_fields}
        self.forget(name)
        return SeenFile(**kept | {"id": None, "name": to})

    def forget(self, *names: str) -> None:
        for batch in batches(names):
            SeenFile.objects.filter(space=self._space, origin=self._origin, name__in=batch).delete()
        for name in names:
            self.seen.pop(name, None)


def seen_files(access: Access, origin: str) -> QuerySet[SeenFile]:
    return access.without_folder_limit().query(SeenFile).filter(origin=origin)
