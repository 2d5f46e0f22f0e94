"""The demo's graph and current task."""

from collections.abc import Callable

from operations.core.operation import run
from operations.documents.task import task
from operations.graph.updating import graph_update
from spaces.access import Access

# A name, a type, and observations.
_ENTITIES = [
    ("Tidepool", "product", "Rents out free moorings by the night", "Is described in [[overview]]"),
    (
        "bookings",
        "module",
        "Owns stays and availability",
        "Settles contested berths by [[one-berth-one-boat]]",
    ),
    ("harbours", "module", "Owns berths, depths and opening hours", "Imports no other module"),
    ("payments", "module", "Charges the first night as a deposit", "Refunds it under [[gale-refunds]]"),
    ("worker", "process", "Runs every ten minutes", "Is safe to restart at any time"),
    ("PostgreSQL", "database", "Holds everything", "Is restored as [[backups]] says"),
    ("tidetables", "library", "Is pinned to 2.4.1", "Version 3.0 gives heights in feet, not metres"),
    ("Weather service", "outside service", "Publishes gale warnings for each stretch of coast"),
    ("Card processor", "outside service", "Takes up to five days over a refund"),
]
_RELATIONS = [
    ("Tidepool", "consists of", "bookings"),
    ("Tidepool", "consists of", "harbours"),
    ("Tidepool", "consists of", "payments"),
    ("bookings", "imports", "harbours"),
    ("payments", "imports", "bookings"),
    ("bookings", "stores stays in", "PostgreSQL"),
    ("harbours", "reads tides from", "tidetables"),
    ("payments", "charges through", "Card processor"),
    ("worker", "polls", "Weather service"),
    ("worker", "starts refunds in", "payments"),
]
_TASK = {
    "activeTask": "Move to tidetables 3.0",
    "status": "IN_PROGRESS",
    "nextSteps": [
        "Convert heights to metres where they are read",
        "Run the tide tests on both versions",
        "Drop the pin",
    ],
}


def add_graph(agent: Callable[[str], Access]) -> None:
    entities = [{"name": name, "entityType": kind, "observations": facts} for name, kind, *facts in _ENTITIES]
    relations = [{"from": source, "relationType": kind, "to": to} for source, kind, to in _RELATIONS]
    run(graph_update, agent("claude-code"), {"entities": entities})
    run(graph_update, agent("cursor"), {"relations": relations})
    run(task, agent("claude-code"), _TASK)
