"""Keeps the table of supersessions current. Declarations are resolved at each write, as links are."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import Q

from base import rows
from base.paths import is_inside
from base.prepared import Prepared, Slot
from base.projects import project_folder
from documents.links.resolving import ending_of, live_resolver
from documents.markdown.mentions import LinkTarget
from documents.markdown.structure import Structure, read_structure
from documents.models import Document
from documents.sections import opening_position, positions_under
from documents.superseding.declarations import SUPERSEDES, Declaration, declarations_of, set_by_calls
from search.models import Item, Shelf, Supersession
from spaces.models import Space

_COLUMNS = [field.attname for field in Supersession._meta.fields]
_AFFECTED = Prepared(
    Supersession.objects.filter(
        Q(successor__in=Slot("documents"))
        | Q(target__in=Slot("documents"))
        | Q(space=Slot("space"), ending__in=Slot("endings"))
    ).values_list(*_COLUMNS)
)


def update_supersessions(
    space: Space, structures: Mapping[Document, Structure], endings: Collection[str] = ()
) -> None:
    """Update the rows at either end of changed documents, and those whose name has one of these endings."""
    wanted = {
        (document.pk, declaration): True
        for document, structure in structures.items()
        for declaration in declarations_of(document.given, structure.front_matter.values)
    }
    changed = {document.pk for document in structures}
    found = _AFFECTED.rows(space=space.pk, documents=[*changed], endings=[*filter(None, endings)])
    texts = _Texts(structures)
    for stored in (dict(zip(_COLUMNS, values, strict=True)) for values in found):
        row = Supersession(**stored)
        if row.successor in changed and not wanted.pop((row.successor, declaration_in(row)), False):
            rows.delete(Supersession, "id", [row.pk])
            continue
        _follow(row, texts)
        if row.ending and (row.ending in endings or row.target is None):
            _resolve(space, row, texts)
        _measure(row, texts, changed if row.target == stored["target"] else {*changed, row.target})
        if differences := _differences(row, stored):
            rows.update(Supersession, row.pk, differences)
    for successor, declaration in wanted:
        row = Supersession(space=space, successor=successor, start=0, stop=0, **declaration._asdict())
        _resolve(space, row, texts)
        _measure(row, texts, {successor, row.target})
        rows.create(Supersession, [row])


def forget_supersessions(document: Document) -> None:
    """Remove the rows of a document that is purged. A declaration that led to it now leads nowhere."""
    Supersession.objects.filter(successor=document.pk).delete()
    Supersession.objects.filter(target=document.pk).update(target=None, ending="")


def portable_given(document: Document) -> dict[str, Any]:
    """Give a document's `given` for an export, in which a path alone must lead to what is superseded.

    It differs where another document could be taken for one that has been moved or purged.
    """
    if not (declared := set_by_calls(document.given)):
        return dict(document.given)
    found = Supersession.objects.filter(successor=document.pk, exact=True, ending="", name__startswith="/")
    targets = dict(found.values_list("name", "target"))
    paths = dict(
        Document.objects.filter(pk__in=[pk for pk in targets.values() if pk]).values_list("pk", "path")
    )
    resolver = live_resolver(document.space, map(ending_of, targets))
    taken = {name: paths.get(pk or 0) for name, pk in targets.items() if resolver.at(name) != pk}
    kept = [
        one._replace(name=name).stored
        for one in declared
        if (name := taken.get(one.name, one.name)) is not None
    ]
    others = {name: value for name, value in document.given.items() if name != SUPERSEDES}
    return others | ({SUPERSEDES: kept} if kept else {})


def declaration_in(row: Supersession) -> Declaration:
    return Declaration(row.name, row.heading, row.exact, row.within)


def is_entry_within(space: Space, path: str, folder: str) -> bool:
    """Say whether an entry or a session belongs to the project that has this folder."""
    entries = Item.objects.filter(space=space, shelf=Shelf.ENTRIES, path=path)
    return any(
        name and project_folder(name) == folder for name in entries.values_list("project", flat=True)[:1]
    )


class _Texts:
    """The changed documents with their structures, and others as they are needed."""

    def __init__(self, structures: Mapping[Document, Structure]) -> None:
        self.changed = {document.pk: document for document in structures}
        self._documents = dict(self.changed)
        # Of a document that is only deleted, nothing but the front matter has been parsed.
        self._structures = {one.pk: text for one, text in structures.items() if text.content == one.content}

    def document(self, pk: int) -> Document:
        if pk not in self._documents:
            self._documents[pk] = Document.objects.get(pk=pk)
        return self._documents[pk]

    def structure(self, pk: int) -> Structure:
        if pk not in self._structures:
            self._structures[pk] = read_structure(self.document(pk).content)
        return self._structures[pk]


def _follow(row: Supersession, texts: _Texts) -> None:
    """Stay with a target that moves or goes to the trash, so that the next one at its path is not taken."""
    if row.target and (target := texts.changed.get(row.target)) and (target.trashed or target.former_paths):
        row.ending = ""


def _resolve(space: Space, row: Supersession, texts: _Texts) -> None:
    if not row.name:
        row.target = row.successor
    elif declaration_in(row).names_an_entry:
        row.entry = row.name if not row.within or is_entry_within(space, row.name, row.within) else ""
    else:
        successor = texts.document(row.successor)

        def counts(key: str) -> bool:
            # A successor often has the title of what it replaces.
            return bool(row.heading) if key == successor.key else not row.within or is_inside(key, row.within)

        resolver = live_resolver(space, [ending_of(row.name)], sees=counts)
        if row.exact:
            row.target = resolver.at(row.name)
        else:
            link = LinkTarget(row.name, relative=row.name.startswith(("./", "../")))
            row.target = resolver.resolve(link, successor.path, successor.former_paths) or row.target
        row.ending = "" if row.exact and row.target else ending_of(row.name)


def _measure(row: Supersession, texts: _Texts, changed: Collection[int | None]) -> None:
    """Find the passages that a row refers to, at those of its ends that have changed."""
    if row.successor in changed:
        row.opening = opening_position(texts.structure(row.successor))
    if row.heading and row.target and row.target in changed:
        positions = positions_under(texts.structure(row.target), row.heading)
        row.start, row.stop = positions.start, positions.stop


def _differences(row: Supersession, stored: dict[str, Any]) -> dict[str, Any]:
    return {name: vars(row)[name] for name, value in stored.items() if vars(row)[name] != value}
