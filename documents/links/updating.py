"""Keeps the tables of links and names current. Links are resolved at each write, so reading is a lookup."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db.models import Q

from base import rows
from base.batches import batches
from base.paths import ROOT, name_of, path_key
from base.prepared import Prepared, Slot
from documents.attributes import aliases_in
from documents.links.resolving import Resolver, ending_of
from documents.markdown.mentions import LinkTarget, find_mentions
from documents.markdown.structure import Structure
from documents.models import Document, Link, Name
from spaces.access import Access
from spaces.models import Space

_TO_RESOLVE = ("pk", "text", "relative", "ending", "destination_id", "source__path", "source__former_paths")

_LINKS_AT_EITHER_END = Prepared(
    Link.objects.filter(Q(source=Slot("document")) | Q(destination=Slot("document"))).values_list(
        "source_id", "source__path", "destination__path"
    )
)
_LINKS_WITH_ENDINGS = Prepared(
    Link.objects.filter(space=Slot("space"), ending__in=Slot("endings")).values_list(*_TO_RESOLVE)
)
_LINKS_FROM = Prepared(
    Link.objects.filter(source__in=Slot("documents")).values_list(
        "pk", "source_id", "text", "relative", "sentence"
    )
)
_NAMES_OF = Prepared(
    Name.objects.filter(document__in=Slot("documents")).values_list("document_id", "role", "key", "pk")
)
_FORMER_PATHS = Prepared(
    Name.objects.filter(
        space=Slot("space"), ending__in=Slot("endings"), role=Name.Role.FORMER_PATH
    ).values_list("pk", "document_id", "key")
)

# A link that is not stored yet, with its sentence.
Mention = tuple[Document, LinkTarget, str]


def linked_paths(access: Access, document: Document) -> tuple[list[str], list[str]]:
    """Return the paths that a document links to, and the paths that link to it."""
    links, backlinks = set(), set()
    for source_id, source, destination in _LINKS_AT_EITHER_END.rows(document=document.pk):
        if source_id != document.pk:
            backlinks.add(source)
        elif destination not in (None, document.path):
            links.add(destination)
    return sorted(filter(access.sees, links)), sorted(filter(access.sees, backlinks))


def update_links(space: Space, structures: Mapping[Document, Structure]) -> set[str]:
    """Update changed documents' names and links, and the links that this affects. Return those endings."""
    endings = _update_names(space, structures)
    mentions = _drop_stale_links(structures)
    _resolve_again(space, endings, moved=[document for document in structures if document.former_paths])
    _add_links(space, mentions)
    return endings


def release_former_paths(space: Space, takers: Sequence[Document]) -> None:
    """Stop the paths of these documents from being aliases of documents that were there before."""
    if not (keys := {document.key for document in takers}):
        return
    for pk, holder_id, key in _FORMER_PATHS.rows(space=space.pk, endings=[*map(name_of, keys)]):
        if key in keys:
            paths = Document.objects.values_list("former_paths", flat=True).get(pk=holder_id)
            if key in map(path_key, paths):  # Otherwise it is an alias in the text, which stays.
                rows.update(Document, holder_id, {"former_paths": [p for p in paths if path_key(p) != key]})
                rows.delete(Name, "id", [pk])


def _names_of(document: Document, structure: Structure) -> set[tuple[int, str]]:
    if document.trashed:
        return set()
    aliases = aliases_in(structure)
    # An alias that is a whole path, as a merge leaves one, leads here as if the document had lain there.
    paths = [*document.former_paths, *(alias for alias in aliases if alias.startswith(ROOT))]
    return {
        (Name.Role.PATH, document.key),
        *((Name.Role.FORMER_PATH, path_key(path)) for path in paths),
        *((Name.Role.TITLE, path_key(title)) for title in (document.title, *aliases)),
    }


def _update_names(space: Space, structures: Mapping[Document, Structure]) -> set[str]:
    """Store the names that links may use for these documents. Return the endings that this affects."""
    wanted = {
        (document.pk, int(role), key)
        for document, structure in structures.items()
        for role, key in _names_of(document, structure)
    }
    known = _NAMES_OF.rows(documents=[document.pk for document in structures])
    stored = {(document_id, role, key): pk for document_id, role, key, pk in known}
    rows.delete(Name, "id", [stored[name] for name in stored.keys() - wanted])
    rows.insert(
        Name,
        [
            {"space_id": space.pk, "document_id": pk, "role": role, "key": key, "ending": name_of(key)}
            for pk, role, key in wanted - stored.keys()
        ],
    )
    # A title's nearness depends on where its document lies, so one changed name affects them all.
    renamed = {document_id for document_id, _, _ in wanted ^ stored.keys()}
    return {name_of(key) for document_id, _, key in wanted | stored.keys() if document_id in renamed}


def _drop_stale_links(structures: Mapping[Document, Structure]) -> list[Mention]:
    """Delete the links that the documents no longer have, and return those that are not stored yet."""
    wanted = {
        (document.pk, target, sentence): document
        for document, structure in structures.items()
        if not document.trashed
        for target, sentence in find_mentions(structure).items()
    }
    stale = [
        pk
        for pk, source, text, relative, sentence in _LINKS_FROM.rows(documents=[d.pk for d in structures])
        if wanted.pop((source, LinkTarget(text, relative), sentence), None) is None
    ]
    rows.delete(Link, "id", stale)
    return [(source, target, sentence) for (_, target, sentence), source in wanted.items()]


def _add_links(space: Space, mentions: list[Mention]) -> None:
    endings = [ending_of(target.text) for _, target, _ in mentions]
    resolver = Resolver(space, endings)
    links = [
        {
            "space_id": space.pk,
            "source_id": source.pk,
            "destination_id": resolver.resolve(target, source.path, source.former_paths),
            "ending": ending,
            "sentence": sentence,
            **target._asdict(),
        }
        for (source, target, sentence), ending in zip(mentions, endings, strict=True)
    ]
    rows.insert(Link, links)


def _resolve_again(space: Space, endings: set[str], *, moved: list[Document]) -> None:
    links = list(Link.objects.filter(source__in=moved).values_list(*_TO_RESOLVE)) if moved else []
    for batch in batches(endings):
        links += _LINKS_WITH_ENDINGS.rows(space=space.pk, endings=batch)
    resolver = Resolver(space, (link[3] for link in links))
    redirected: dict[int | None, list[int]] = defaultdict(list)
    for pk, text, relative, _, before, path, former_paths in links:
        if (destination := resolver.resolve(LinkTarget(text, relative), path, former_paths)) != before:
            redirected[destination].append(pk)
    for destination, link_ids in redirected.items():
        for ids in batches(link_ids):
            Link.objects.filter(pk__in=ids).update(destination_id=destination)
