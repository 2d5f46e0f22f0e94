"""Redacts a text in relations, deleted ones too. Entities are documents, and are redacted with those."""

from collections import Counter

from base.batches import batches
from base.redaction import Redaction
from base.text import numbered_names
from documents.graph.facts import Edge, name_key
from documents.graph.relations import digest_of, path_of
from documents.models import Relation
from ledger.models import StoreId
from ledger.redaction import items_about
from spaces.access import Access
from spaces.locking import writing
from spaces.redaction import ROWS_AT_A_TIME, redact_columns, rows_holding


def redact_relations(access: Access, redaction: Redaction) -> None:
    redactor, relations = redaction.redactor, access.query(Relation)
    found = Counter(
        Edge(*(row[name] for name in Edge._fields)) for row in rows_holding(relations, Edge._fields, redactor)
    )
    claimed: set[Edge] = set()
    for edges in batches(found, ROWS_AT_A_TIME):
        with writing(access.space):
            for edge in edges:
                new = _distinct(access, Edge(*redactor.redact(edge)), claimed)
                redaction.note(path_of(new), found[edge] * redactor.occurrences(edge))
                if not redaction.dry_run:
                    _rewrite(access, edge, new)
    if not redaction.dry_run:
        redact_columns(access, relations, ["waits_as", "created_label", "deleted_label"], redactor)


def _distinct(access: Access, edge: Edge, claimed: set[Edge]) -> Edge:
    """Number the type of a relation that would become another's twin, so that each keeps its own history."""
    edges = (edge._replace(type=name) for name in numbered_names(edge.type))
    free = next(each for each in edges if each not in claimed and not _rows_of(access, each))
    claimed.add(free)
    return free


def _rows_of(access: Access, edge: Edge) -> list[int]:
    # Only live rows are indexed by their digest.
    rows = access.query(Relation).filter(source_key=name_key(edge.source), digest=digest_of(edge))
    return list(rows.values_list("pk", flat=True))


def _rewrite(access: Access, old: Edge, new: Edge) -> None:
    keys = {"source_key": name_key(new.source), "target_key": name_key(new.target), "digest": digest_of(new)}
    Relation.objects.filter(pk__in=_rows_of(access, old)).update(**new._asdict(), **keys)
    items_about(access, StoreId.RELATIONS, digest_of(old)).update(subject=digest_of(new), path=path_of(new))
