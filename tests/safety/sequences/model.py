"""What every call but an undo should do, told without a database, deltas or an index."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from documents.kinds import TASK


class Refused(Exception):
    """The call is refused with this code."""


class Untold(Exception):
    """The model does not say what happens, as when only a tie-break decides."""


class Document(NamedTuple):
    path: str
    content: str
    title: str | None = None  # Only if a call gave one.
    tags: tuple | None = None
    type: str | None = None
    live: bool = True

    @property
    def name(self):
        headings = (line[2:] for line in self.content.splitlines() if line.startswith("# "))
        return self.title or next(headings, self.path.rpartition("/")[2])

    def with_text(self, content):
        """A tag that the front matter gains or loses is added to the given ones, or removed from them."""
        tags, (had, has) = self.tags, ("tags: [harbour]" in text for text in (self.content, content))
        if tags is not None and had != has:
            tags = tuple(one for one in dict.fromkeys((*tags, "harbour")) if has or one != "harbour")
        return self._replace(content=content, tags=tags)

    @property
    def is_entity(self):
        return self.path.startswith("/entities/")

    @property
    def entity(self):
        return self.name if self.live and self.is_entity else None


class Relation(NamedTuple):
    source: str
    target: str
    live: bool = True

    @property
    def ends(self):
        return self[:2]

    @property
    def path(self):
        return f"relation:{self.source} -[uses]-> {self.target}"

    def renamed(self, old, new):
        return Relation(*(new if end == old else end for end in self.ends))


class Entry(NamedTuple):
    path: str
    kind: str
    text: str
    made: int  # An entry has a time, so one that is made again is another.
    live: bool = True


@dataclass(eq=False)
class Event:
    """What one change did to one thing."""

    change: int
    time: int
    before: Any  # None: there was no such thing.
    after: Any
    follows: "Thing | None" = None  # The document that a relation only followed.
    afresh: bool = False  # Whether it made a document, which it may have at a path in the trash.
    undoes: list | None = None  # For an undo: the events that it took back.

    @property
    def path(self):
        """A relation is deleted under the name that it had."""
        return (self.before if isinstance(self.after, Relation) and not self.after.live else self.after).path


@dataclass(eq=False)
class Thing:
    events: list = field(default_factory=list)
    waits: tuple | None = None  # For a relation: the document that will bring it back, and that end's name.

    @property
    def now(self):
        return self.events[-1].after

    @property
    def last_live(self):
        return next(event for event in reversed(self.events) if event.after.live)


class Model:
    def __init__(self):
        self.documents, self.relations, self.entries = [], [], []  # In the order in which they were made.
        self.change = 0  # The number of the call that is under way.
        self._clock = count()

    @property
    def things(self):
        return [*self.documents, *self.relations, *self.entries]

    def set(self, thing, state, **more):
        before = thing.now if thing.events else None
        if state != before:
            thing.events.append(Event(self.change, next(self._clock), before, state, **more))

    # Documents

    def at(self, path):
        return next((one for one in self.documents if one.now.path.lower() == path.lower()), None)

    def write(self, path, content, **given):
        if (document := self.at(path)) and document.now.live:
            self._save(document, document.now.with_text(content)._replace(**given))
        else:
            self._save(document or _new(self.documents), Document(path, content, **given), afresh=True)

    def edit(self, path, content):
        self._save(document := self._live(path), document.now._replace(content=content))

    def move(self, path, to):
        document, occupant = self._live(path), self.at(to)
        if occupant not in (None, document) and occupant.now.live:
            raise Refused("CONFLICT")
        self._require_no_tie(document, document.now._replace(path=to))
        if occupant not in (None, document):
            self.set(occupant, occupant.now._replace(path=self._numbered(occupant.now.path)))
        self._save(document, document.now._replace(path=to))

    def delete(self, path):
        self._save(document := self._live(path), document.now._replace(live=False))

    def restore(self, path, version=None):
        document = self.at(path)
        if not document or (version or 0) > len(document.events):
            raise Refused("NOT_FOUND")
        state = document.events[(version or 0) - 1].after
        self._save(document, state._replace(path=document.now.path, live=True))

    def task(self, name):
        self.write(TASK, f"---\nactiveTask: {name}\nstatus: PLANNING\n---\n\n# Current task\n")

    def _live(self, path):
        if not (document := self.at(path)) or not document.now.live:
            raise Refused("NOT_FOUND")
        return document

    def _numbered(self, path):
        return next(free for number in count(2) if not self.at(free := f"{path} ({number})"))

    # The graph

    def namesakes(self, name):
        return [one for one in self.documents if one.events and one.now.is_entity and one.now.name == name]

    def is_held(self, name):
        return any(one.now.live for one in self.namesakes(name))

    def holder(self, ends):
        return next((one for one in self.relations if one.now == Relation(*ends)), None)

    def update_graph(self, *, unrelate, remove, add, relate):
        if any(len(self.namesakes(name)) > 1 for name in (*remove, *add)):
            raise Untold
        for relation in filter(None, map(self.holder, unrelate)):
            self._end(relation)
        for name in remove:
            for document in self.namesakes(name):
                self._save(document, document.now._replace(live=False))
            for relation in self._touching(name):
                self._end(relation)
        for name in add:
            path = f"/entities/{name}"
            paths = [one.now.path for one in self.namesakes(name)]
            path = paths[0] if paths else self._numbered(path) if self.at(path) else path
            self.write(path, f"# {name}\n\n## Observations\n", title=name, type="thing")
        for ends in relate:
            if not self.holder(ends):
                self.set(_new(self.relations), Relation(*ends))

    def _save(self, document, state, *, afresh=False):
        """Give a document a new state, and make the relations follow its name."""
        self._require_no_tie(document, state)
        old, new = document.now.entity if document.events else None, state.entity
        self.set(document, state, afresh=afresh)
        if old and not self.is_held(old):
            for relation in self._touching(old):
                if new and not self.holder((renamed := relation.now.renamed(old, new)).ends):
                    self.set(relation, renamed, follows=document)
                else:
                    self._end(relation, follows=document)
                    relation.waits = None if new else (document, old)
        elif new and not old:
            for relation in self._oldest_first(one for one in self.relations if one.waits):
                if relation.waits[0] is document:
                    name, relation.waits = relation.waits[1], None
                    if not afresh:
                        self._bring_back(relation, document, name)

    def _require_no_tie(self, document, state):
        old = document.events and document.now.entity
        if not old or state.entity in (None, old):
            return
        if sum(one.now.live for one in self.namesakes(old)) > 1:
            raise Untold  # Which relations leave a shared name is left to tests/documents/graph.
        renamed = [one.now.renamed(old, state.entity) for one in self._touching(old)]
        if len(set(renamed)) < len(renamed):
            raise Untold  # Two relations become one, and either may be the one that lasts.

    def _bring_back(self, relation, document, name):
        """A relation returns with one end, unless the other has gone to the trash since it was made."""
        was = relation.last_live
        other = was.after.target if was.after.source == name else was.after.source
        gone = [one for one in self.namesakes(other) if one.events[-1].time > was.time]
        if other != name and gone and not self.is_held(other):
            relation.waits = (max(gone, key=lambda one: one.events[-1].time), other)
        elif not self.holder((state := was.after.renamed(name, document.now.name)).ends):
            self.set(relation, state, follows=document)

    def _touching(self, name):
        return self._oldest_first(one for one in self.relations if one.now.live and name in one.now.ends)

    def _oldest_first(self, relations):
        return sorted(relations, key=lambda one: one.last_live.time)

    def _end(self, relation, **more):
        self.set(relation, relation.now._replace(live=False), **more)

    # Entries

    def entry(self, path):
        return next((one for one in self.entries if one.now.path == path), None)

    def add_entry(self, path, kind, text):
        entry = self.entry(path) or _new(self.entries)
        if not (entry.events and entry.now.live):
            self.set(entry, Entry(path, kind, text, self.change))
        elif entry.now.text != text:
            raise Refused("CONFLICT")

    def set_live(self, things, live):
        for thing in things:
            self.set(thing, thing.last_live.after._replace(live=live))

    # What the trash shows

    def trash(self):
        """Map each path in the trash to the things that it stands for."""
        trash = {one.now.path: [one] for one in (*self.documents, *self.entries) if not one.now.live}
        turns = [one for one in self.entries if one.now.kind == "turn"]
        if turns and not any(one.now.live for one in turns):
            trash["session:chat"] = [trash.pop(one.now.path)[0] for one in turns]
        events = sorted(
            ((e, one) for one in self.relations for e in one.events), key=lambda pair: pair[0].time
        )
        for path, (event, relation) in {event.path: (event, one) for event, one in events}.items():
            if event is relation.events[-1] and not relation.now.live and not relation.waits:
                trash[path] = [relation]
        return trash


def _new(things):
    things.append(Thing())
    return things[-1]
