"""Lists the parts of a Markdown export's manifest that follow the documents, each with its writer and reader.

These parts lie in no folder, so a folder token neither exports nor imports them. A project token does
so only with the entries.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from base.paths import ROOT
from operations.transfer.exports.entries import dump_entries, load_entries
from operations.transfer.exports.manifest import ManifestLine
from operations.transfer.exports.purges import dump_forgotten, dump_purges, load_forgotten, load_purges
from operations.transfer.exports.relations import dump_relations, load_relations
from operations.transfer.job import ImportJob
from spaces.access import Access


class ManifestPart(NamedTuple):
    dump: Callable[[Access], Iterable[dict[str, Any]]]  # Plain JSON, read from the database in batches.
    # Checks each record, inside `job.report.attempt(line.where)`. Loading one twice changes nothing.
    load: Callable[[ImportJob, Iterator[ManifestLine]], None]
    project_aware: bool = False

    def is_open_to(self, access: Access) -> bool:
        return access.folder == ROOT and (self.project_aware or not access.project)


PARTS: dict[str, ManifestPart] = {
    "relations": ManifestPart(dump_relations, load_relations),
    "entries": ManifestPart(dump_entries, load_entries, project_aware=True),
    "purges": ManifestPart(dump_purges, load_purges),
    "forgotten": ManifestPart(dump_forgotten, load_forgotten),
}
