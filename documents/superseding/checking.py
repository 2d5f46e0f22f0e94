"""Compares the table of supersessions with the documents, for `memory doctor` and `reindex`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from django.db.models import Exists, OuterRef

from documents.markdown.structure import Structure
from documents.models import Document
from documents.sections import positions_under
from documents.superseding.declarations import declarations_of
from documents.superseding.updating import declaration_in
from search.models import Supersession
from spaces.models import Space


def misdeclared(structures: Mapping[Document, Structure]) -> Iterator[str]:
    """Yield the paths of the documents that the table is wrong about, as a successor or as a target."""
    by_id = {document.pk: document for document in structures}
    stored = defaultdict(set)
    for row in Supersession.objects.filter(successor__in=by_id):
        stored[row.successor].add(declaration_in(row))
    for document, structure in structures.items():
        if stored[document.pk] != set(declarations_of(document.given, structure.front_matter.values)):
            yield document.path
    for row in Supersession.objects.filter(target__in=by_id).exclude(heading=""):
        target = by_id[row.target or 0]
        if range(row.start, row.stop) != positions_under(structures[target], row.heading):
            yield target.path


def drop_stray_supersessions(space: Space) -> None:
    declaring = Document.objects.filter(pk=OuterRef("successor"))
    Supersession.objects.filter(~Exists(declaring), space=space).delete()
