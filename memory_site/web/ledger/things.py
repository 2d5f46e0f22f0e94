"""How the pages name and link a thing of any kind, such as a document, an attachment or an entry."""

from typing import NamedTuple

from base.paths import ROOT, name_of
from journal.ids import id_in
from ledger.stores import Label
from memory_site.web.frame.visits import Visit

_NOUNS = {"log": "log entry", "turn": "conversation turn"}


class Thing(NamedTuple):
    """One thing in a list, as `ledger/thing.html` shows it."""

    title: str
    place: str  # A document's path, or for anything else the name of its kind.
    url: str  # Blank when there is no page to open.


def unlinked_thing(path: str, kind: str, title: str = "") -> Thing:
    if path.startswith(ROOT):
        return Thing(title or name_of(path), path, "")
    noun = _NOUNS.get(kind, kind)
    return Thing(title or f"{'An' if noun[0] in 'aeiou' else 'A'} {noun}", noun.capitalize(), "")


def linked_thing(visit: Visit, label: Label) -> Thing:
    """Show a thing with a link to where it is now. A document in the trash has a page, and an entry none."""
    if label.kind == "project":  # A remote or a folder that names one, which may have been merged since.
        url = visit.url("projects")
    elif label.kind == "dismissal":
        url = visit.url("review")
    elif label.kind == "attachment":
        url = visit.url("attachment", label.path)
    elif label.path.startswith(ROOT):
        url = visit.url("document", label.path)
    elif label.kind == "session":
        url = visit.path_url(label.path, turn=label.turn or None)
    elif key := id_in(label.path):
        url = "" if label.is_hidden else visit.url("entry", key)
    else:
        url = visit.url("graph_node", name=label.parent) if label.parent else ""
    return unlinked_thing(label.path, label.kind, label.title)._replace(url=url)
