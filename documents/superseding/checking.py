"""Compares the table of supersessions with the documents, for `memory doctor`, `reindex` and an upgrade."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from django.db import transaction
from django.db.models import Exists, OuterRef

from base.batches import batches
from documents.markdown.structure import Structure, read_structure
from documents.models import Document
from documents.sections import positions_under
from documents.superseding.declarations import SUPERSEDES, declarations_of
from documents.superseding.updating import declaration_in, update_supersessions
from search.models import Supersession
from spaces.models import Space

_DOCUMENTS_AT_A_TIME = 100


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


def adopt_front_matter() -> None:
    """Derive the rows for front matter that an earlier release has stored. Doing it again changes nothing."""
    declaring = Document.objects.filter(content__icontains=SUPERSEDES).order_by("pk")
    for batch in batches(list(declaring.values_list("pk", flat=True)), _DOCUMENTS_AT_A_TIME):
        with transaction.atomic():
            for document in Document.objects.filter(pk__in=batch).select_related("space").order_by("pk"):
                update_supersessions(document.space, {document: read_structure(document.content)})
