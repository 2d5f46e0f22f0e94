"""Collects one call's edits to entities and saves them together, so each document gets one new version."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from base.paths import join, path_key
from documents.given import given_after_edit
from documents.graph.entities import find_entities, named
from documents.graph.facts import Node, check_node, missing_from
from documents.graph.observations import change_observations, new_content
from documents.history.reversals import Revision, current_revision
from documents.kinds import ENTITIES
from documents.lookup import find_documents
from documents.models import Action, Document, Entity
from documents.saving import PlannedVersion, Saved, save_changes
from documents.writing import plan_delete
from spaces.access import Access

_SEGMENT_CHARACTERS = 80
_NOT_IN_A_SEGMENT = re.compile(r"[/\\\x00-\x1f\x7f-\x9f]")


class Draft:
    def __init__(self, access: Access, names: Iterable[str]) -> None:
        """Load the entities. `names` must include every one that will be read or changed."""
        self._access = access
        self._stored = find_entities(access, names)
        self.nodes = dict(self._stored)

    def put(self, node: Node) -> None:
        check_node(node)
        self.nodes[node.name] = node

    def add_observations(self, name: str, observations: Iterable[str]) -> list[str]:
        """Add observations to an entity, and return those that were new."""
        node = self.nodes[name]
        added = missing_from(node.observations, observations)
        self.put(node._replace(observations=node.observations + added))
        return added

    def remove_observations(self, name: str, observations: Iterable[str]) -> int:
        if not (node := self.nodes.get(name)):
            return 0
        kept = missing_from(observations, node.observations)
        self.put(node._replace(observations=kept))
        return len(node.observations) - len(kept)

    def delete(self, name: str) -> bool:
        return self.nodes.pop(name, None) is not None

    def save(self, *, reviving: bool = False) -> list[Saved]:
        """Save the edits. With `reviving`, a trashed entity comes back with a person's own text in it."""
        names = [name for name in self._stored | self.nodes if self._stored.get(name) != self.nodes.get(name)]
        holders = _holders(self._access, names)
        new = [name for name in names if name not in holders]
        paths = _free_paths(self._access, new)
        changes: list[PlannedVersion] = []
        for name in names:
            if name in self._stored:
                live = [entity for entity in holders[name] if entity.live]
                changes += _updates(live, self._stored[name], self.nodes.get(name))
            elif name in holders:
                changes.append(_recreation(holders[name], self.nodes[name], reviving=reviving))
            else:
                changes.append(
                    PlannedVersion(None, _first_revision(self.nodes[name], paths[name]), Action.CREATED)
                )
        return save_changes(self._access, changes)


def _holders(access: Access, names: list[str]) -> dict[str, list[Entity]]:
    """Find each name's documents, in the trash or not, oldest first."""
    holders = defaultdict(list)
    entities = access.query(Entity).select_related("document").defer("lowered")
    for entity in sorted((e for part in named(entities, names) for e in part), key=lambda e: e.pk):
        holders[entity.name].append(entity)
    return holders


def _updates(entities: list[Entity], stored: Node, wanted: Node | None) -> Iterator[PlannedVersion]:
    if wanted is None:
        yield from (plan_delete(entity.document) for entity in entities)
        return
    first, *others = entities
    yield PlannedVersion(first.document, _edited(first.document, stored, wanted), Action.UPDATED)
    for other in others:
        kept = missing_from(missing_from(wanted.observations, stored.observations), stored.observations)
        revision = _edited(other.document, stored, stored._replace(observations=kept))
        yield PlannedVersion(other.document, revision, Action.UPDATED)


def _edited(document: Document, stored: Node, wanted: Node) -> Revision:
    content = change_observations(
        document.content,
        add=missing_from(stored.observations, wanted.observations),
        remove=set(stored.observations) - set(wanted.observations),
        path=document.path,
    )
    given = given_after_edit(current_revision(document), content)
    given |= {"type": wanted.type} if wanted.type != stored.type else {}
    return replace(current_revision(document), content=content, given=given, trashed=False)


def _recreation(trashed: list[Entity], node: Node, *, reviving: bool) -> PlannedVersion:
    entity = max(trashed, key=lambda entity: entity.document.updated_at)
    if reviving:
        revision = _edited(entity.document, Node(entity.name, entity.type, entity.observations), node)
    else:
        revision = _first_revision(node, entity.document.path)
    return PlannedVersion(entity.document, revision, Action.CREATED)


def _first_revision(node: Node, path: str) -> Revision:
    given = {"title": node.name, "type": node.type}
    return Revision(path=path, content=new_content(node.name, node.observations), given=given)


def _free_paths(access: Access, names: list[str]) -> dict[str, str]:
    """Choose a path for each name. Paths ignore case, so `Apple` beside `apple` gets a number."""
    paths: dict[str, str] = {}
    taken: set[str] = set()
    tries: Counter[str] = Counter()
    while names:
        candidates = {}
        for name in names:
            stem = join(ENTITIES, _segment(name))
            tries[key := path_key(stem)] += 1
            candidates[name] = stem if tries[key] == 1 else f"{stem} ({tries[key]})"
        taken.update(find_documents(access, candidates.values()))
        for name, path in candidates.items():
            if (key := path_key(path)) not in taken:
                taken.add(key)
                paths[name] = path
        names = [name for name in names if name not in paths]
    return paths


def _segment(name: str) -> str:
    # Without a dot at its start or `.md` at its end, so that it is an ordinary file in an export.
    segment = _NOT_IN_A_SEGMENT.sub("-", " ".join(name.split())).strip(". ")
    segment = re.sub(r"\.(?=md$)", "-", segment, flags=re.IGNORECASE)
    if segment and len(segment) <= _SEGMENT_CHARACTERS:
        return segment
    return f"{segment[:_SEGMENT_CHARACTERS]} {hashlib.sha256(name.encode()).hexdigest()[:8]}".strip()
