"""Keeps a tracker's files in the database, so that they are still known at the next start."""

from documents.models import SeenFile
from operations.transfer.tracking.tracker import Tracker
from spaces.access import Access


class StoredTracker(Tracker[SeenFile]):
    """The files that one kind of sync, its `origin`, has seen for a space. Texts are loaded on demand."""

    def __init__(self, access: Access, origin: str) -> None:
        self._space, self._origin = access.space, origin
        self._rows = access.query(SeenFile).filter(origin=origin)
        super().__init__({file.name: file for file in self._rows.defer("text")})

    def last_text(self, name: str) -> str | None:
        """Return the text that was remembered with a file, or None if the file was missing or never seen."""
        file = self.seen.get(name)
        return file.text if file and file.fingerprint else None

    def remember(self, *files: SeenFile) -> None:
        """Store these in the place of what was seen under their names. The caller holds `writing(space)`."""
        for file in files:
            file.space, file.origin = self._space, self._origin
            self.seen[file.name] = file
        self._rows.filter(name__in=[file.name for file in files]).delete()
        SeenFile.objects.bulk_create(files)
