"""Finds the links that lead nowhere, and gathers them by what they miss."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from django.db.models import Q

from base.paths import ROOT, folder_key, folder_of, is_template, join, path_key
from documents.links.resolving import live_resolver, trash_resolver
from documents.lookup import live_documents
from documents.markdown.mentions import LinkTarget, Mention
from documents.models import Document, Link
from search.models import Shelf
from spaces.access import Access

_COLUMNS = ("ending", "label_ending", "source", "source__path", "waits_for", "sentence", "source__metadata")
# An entry or a session, a variable of a template, or a file that is not Markdown.
_NO_NOTE = re.compile(r"\A/?[a-z]+:\S|\{\{|<%|\$\{|\.(?!md\Z)[a-z][a-z0-9]{0,6}\Z", re.IGNORECASE)


class Cause(IntEnum):
    """Why a link leads nowhere, from the likeliest mistake to the least likely."""

    DELETED = 1
    WRONG_PATH = 2
    UNWRITTEN = 3  # A bare name in double brackets, which is often meant as a placeholder.


class BrokenLink(NamedTuple):
    source: int
    path: str
    target: LinkTarget
    deleted: str  # The path of the document in the trash that it leads to, if any.
    ending: str
    sentence: str
    is_field: bool  # Whether it is the value of a field in the front matter.


@dataclass
class Missing:
    """What some links lead to in vain."""

    name: str  # A path, or a bare name.
    cause: Cause
    links: list[BrokenLink] = field(default_factory=list)  # One for each linking note.


def find_missing(access: Access, *, project: str = "") -> list[Missing]:
    """List the notes that links miss. With a project, only its notes and general ones are read."""
    by_ending = defaultdict(list)
    for link in _broken_links(access, project):
        by_ending[link.ending].append(link)
    if not by_ending:
        return []
    folders = set(live_documents(access).values_list("folder_key", flat=True).distinct())
    return [missing for links in by_ending.values() for missing in _gathered(access, links, folders)]


def _broken_links(access: Access, project: str) -> Iterator[BrokenLink]:
    """To a limited token, a link to what it cannot see is as broken as any, so that it learns nothing."""
    leads_nowhere = Q(destination=None)
    if not access.sees_whole_space:
        leads_nowhere |= ~Q(destination__in=access.query(Document).values("pk"))
    chosen = access.narrowed_to(project)
    links = access.without_folder_limit().query(Link).filter(leads_nowhere)
    if not chosen.sees_whole_space:
        links = links.filter(source__in=chosen.query(Document).values("pk"))
    if not (rows := list(links.order_by("source__key", "pk").values_list(*_COLUMNS, *Mention._fields))):
        return
    endings = [] if access.sees_whole_space else [one for row in rows for one in row[:2] if one is not None]
    live, trash = live_resolver(access.space, endings, sees=access.sees), trash_resolver(access)
    trashed = dict(access.query(Document).filter(shelf=Shelf.TRASH).values_list("pk", "path"))
    for ending, _, source, path, waits_for, sentence, metadata, *fields in rows:
        mention = Mention(*fields)
        if is_template(path):
            continue
        if waits_for not in trashed:
            if live.resolve_any(mention.targets, path):
                continue
            waits_for = trash.resolve_any(mention.targets, path)
        if waits_for or not mention.tentative:
            is_field = sentence.partition(": ")[0] in metadata
            deleted = trashed.get(waits_for, "")
            yield BrokenLink(source, path, mention.targets[0], deleted, ending, sentence, is_field)


def _gathered(access: Access, links: list[BrokenLink], folders: set[str]) -> list[Missing]:
    """Gather links that end alike. One that gives only the end of a path joins one that gives it all."""
    found: dict[str, Missing] = {}
    for link in sorted(links, key=lambda link: not _is_whole_path(link.target)):
        place = _place_of(link)
        key, is_whole = path_key(place), _is_whole_path(link.target)
        if link.deleted:
            missing = Missing(link.deleted, Cause.DELETED)
        elif _NO_NOTE.search(link.target.text) or folder_key(place) in folders:
            continue
        elif is_whole:
            if "/../" in place or not access.sees(place):  # It leaves the space, or this token's part of it.
                continue
            missing = Missing(place, Cause.WRONG_PATH)
        elif known := next((one for other, one in found.items() if other.endswith(key)), None):
            missing = known
        else:
            missing = Missing(link.target.text, Cause.WRONG_PATH if "/" in place[1:] else Cause.UNWRITTEN)
        if not (link.is_field and missing.cause == Cause.UNWRITTEN):  # Vaults use those as labels.
            found.setdefault(path_key(missing.name), missing).links.append(link)
    for missing in found.values():  # A note may link twice, and a definition of a link has no sentence.
        by_path = {link.path: link for link in sorted(missing.links, key=lambda link: bool(link.sentence))}
        missing.links = [by_path[path] for path in sorted(by_path)]
    return list(found.values())


def _is_whole_path(target: LinkTarget) -> bool:
    return target.relative or target.text.startswith(ROOT)


def _place_of(link: BrokenLink) -> str:
    """Give the path at which a link looks first. One that lies above the top starts with `/../`."""
    is_beside = link.target.relative and not link.target.text.startswith(ROOT)
    path = join(folder_of(link.path) if is_beside else ROOT, link.target.text)
    return ROOT + posixpath.normpath(path.lstrip("/"))
