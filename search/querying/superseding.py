"""Ranks a superseded text below its successor, which need not match the query itself."""

import numpy as np

from base.batches import batches
from base.prepared import Prepared, Slot
from search.columns import Flags, Floats, Ints
from search.models import Item, Shelf
from search.querying.query import Query
from search.querying.ranking import Ranking
from search.querying.scope import SearchScope
from search.supersessions import Edge

SUPERSEDED = 0.7  # The share of its score that a superseded passage keeps.

_ENTRY_ITEMS = Prepared(
    Item.objects.filter(space=Slot("space"), shelf=Shelf.ENTRIES.value, path__in=Slot("paths")).values_list(
        "path", "pk"
    )
)


def put_successors_first(
    scope: SearchScope, query: Query, ranking: Ranking, *, current_only: bool
) -> dict[int, list[int]]:
    """Change a ranking's scores: a successor gets that of the best match that it supersedes, which sinks.

    Return the passages that were lifted, each with the matches in whose place it stands.
    """
    if not scope.successions.by_target:
        return {}
    scores, passages = ranking.scores, _Passages(scope)
    outdated = np.zeros(len(scores), bool)
    matches = []
    for edge, numbers in passages.superseded():
        outdated[numbers] = True
        if scores[best := numbers[scores[numbers].argmax()]] > 0:
            matches.append((edge, int(best)))
    unwanted = outdated.copy()
    for found in scope.find(query.exclusions) if matches else []:
        unwanted |= scope.items_with(found)[scope.item_of]
    nearness = scores + ranking.meaning.similarities if ranking.meaning else scores.copy()
    stands_for: dict[int, list[int]] = {}
    for edge, best in matches:
        for end in passages.current_ends(edge, outdated):
            if (chosen := passages.standing_for(edge, end, unwanted, nearness)) is None:
                continue
            # Front matter matches by naming the old note, but the answer is in the text below it.
            fields = [number for number in passages.front_matter_of(end) if number != chosen]
            scores[chosen] = scores[[chosen, best, *fields]].max()
            scores[fields] = 0
            stands_for.setdefault(chosen, []).append(best)
    scores[outdated] *= 0 if current_only else SUPERSEDED
    return stands_for


class _Passages:
    """Finds the passages in scope at either end of the declarations."""

    def __init__(self, scope: SearchScope) -> None:
        self._successions = scope.successions
        self._edges = [edge for edges in scope.successions.by_target.values() for edge in edges]
        self._entry_items: dict[str, list[int]] = {}
        for batch in batches({edge.target_path for edge in self._edges if not edge.target_item}):
            for path, pk in _ENTRY_ITEMS.rows(space=scope.snapshot.space_id, paths=batch):
                self._entry_items.setdefault(path, []).append(pk)
        wanted = {pk for edge in self._edges for pk in (edge.item, *self._items_of(edge))}
        ids = scope.items["id"]
        numbers = np.flatnonzero(np.isin(ids, list(wanted)).take(scope.item_of) & scope.visible)
        self._positions = scope.passages["position"]
        self._of_item: dict[int, list[int]] = {}
        for number, item in zip(numbers.tolist(), ids[scope.item_of[numbers]].tolist(), strict=True):
            self._of_item.setdefault(item, []).append(number)

    def superseded(self) -> list[tuple[Edge, Ints]]:
        found = []
        for edge in self._edges:
            numbers = [number for item in self._items_of(edge) for number in self._of_item.get(item, [])]
            if edge.heading:
                numbers = [number for number in numbers if int(self._positions[number]) in edge.positions]
            found += [(edge, np.array(numbers))] if numbers else []
        return found

    def current_ends(self, edge: Edge, outdated: Flags) -> list[Edge]:
        """Follow a chain to its ends, and on past a successor whose sections are all superseded in turn."""
        ends = self._successions.ends(edge)
        for end in ends:  # It grows on the way.
            text = [one for one in self._of_item.get(end.item, []) if self._positions[one] >= end.opening]
            if outdated[text].all():
                sections = self._successions.sections_of(end.successor)
                ends += [
                    later for one in sections for later in self._successions.ends(one) if later not in ends
                ]
        return ends

    def standing_for(self, edge: Edge, end: Edge, unwanted: Flags, nearness: Floats) -> int | None:
        """Pick the successor's passage that is nearest to the query, or else its first.

        Front matter is the last choice. Within one document, what follows the old section is the first.
        """
        following = edge.positions.stop if end.successor == edge.target else 0

        def fitness(number: int) -> tuple[bool, bool, float, int]:
            position = int(self._positions[number])
            return position >= end.opening, position >= following, float(nearness[number]), -position

        wanted = (number for number in self._of_item.get(end.item, []) if not unwanted[number])
        return max(wanted, key=fitness, default=None)

    def front_matter_of(self, end: Edge) -> list[int]:
        return [number for number in self._of_item.get(end.item, []) if self._positions[number] < end.opening]

    def _items_of(self, edge: Edge) -> list[int]:
        return [edge.target_item] if edge.target_item else self._entry_items.get(edge.target_path, [])
