"""Reads what a space really holds, in the model's terms."""

from datetime import datetime
from typing import NamedTuple

from documents import models
from documents.history.reversals import current_revision, reverse
from journal.models import Entry
from search.models import Facet, Item, Passage
from tests.safety.sequences.model import Document, Relation
from tests.safety.sequences.texts import WORDS

_DERIVED = {
    models.Document: "path key kind title tags metadata excerpt",
    models.Name: "document role key",
    models.Link: "source text relative sentence destination",
    models.Entity: "document live name type observations",
    Item: "shelf ref path kind title tags facets_digest",
    Facet: "shelf ref item__path",
    Passage: "item__path position context text length",
}


class _Entry(NamedTuple):
    text: str
    at: datetime


def histories():
    """Map each document's key to its states, oldest first."""
    documents = {one.pk: [current_revision(one)] for one in models.Document.objects.order_by("pk")}
    later = models.Version.objects.filter(number__gt=1).order_by("-number")
    for pk, reversal in later.values_list("document", "reversal"):
        documents[pk].insert(0, reverse(documents[pk][0], reversal))
    return {f"1:{pk}": list(map(_state, revisions)) for pk, revisions in documents.items()}


def everything():
    """Map the key of each document and live entry, and the path of each live relation, to its state."""
    documents = {
        f"1:{one.pk}": _state(current_revision(one)) for one in models.Document.objects.order_by("pk")
    }
    rows = Entry.objects.filter(removed_at=None).values_list("key", "content", "name", "at")
    relations = models.Relation.objects.filter(deleted_at=None).values_list("source", "target")
    return (
        documents
        | {f"3:{key}": _Entry(content or name, at) for key, content, name, at in rows}
        | {Relation(*ends).path: ends for ends in relations}
    )


def live(things):
    """Leave out the documents in the trash, and the times of entries, which the model does not know."""
    return {key: getattr(one, "text", one) for key, one in things.items() if getattr(one, "live", True)}


def derived(agent):
    rows = {
        model: sorted(map(repr, model.objects.values_list(*names.split())))
        for model, names in _DERIVED.items()
    }
    results = agent.call("search", query=" ".join([*WORDS, "plan risks"]), limit=50)["results"]
    return rows, sorted((result["path"], result["score"], result["snippet"]) for result in results)


def _state(revision):
    given = revision.given | ({"tags": tuple(revision.given["tags"])} if "tags" in revision.given else {})
    return Document(revision.path, revision.content, **given, live=not revision.trashed)


def document_keys():
    return [f"1:{pk}" for pk in models.Document.objects.order_by("pk").values_list("pk", flat=True)]
