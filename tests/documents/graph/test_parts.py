"""A large graph is paged in the database, and the pages are those that cutting the whole would give."""

from contextlib import contextmanager

import pytest
from django.db import connection

from mcp_bridge.paging import OffsetPaging
from mcp_bridge.toolsets.graph import TOOLSET
from tests.support.graphs import entity, relation, update


def call(agent, tool, **arguments):
    return next(one for one in TOOLSET.tools if one.name == tool).answer(agent.access, arguments)


@contextmanager
def rows_read():
    """Count the rows that the queries give, by running each of them a second time."""
    queries, counts = [], []

    def note(execute, sql, parameters, many, context):
        queries.append((sql, parameters))
        return execute(sql, parameters, many, context)

    with connection.execute_wrapper(note):
        yield counts
    with connection.cursor() as cursor:
        for sql, parameters in queries:
            if sql.lstrip().startswith(("SELECT", "WITH")):
                cursor.execute(sql, parameters)
                counts.append(len(cursor.fetchall()))


def add_chain(owner, numbers):
    names = [f"part {number:04}" for number in numbers]
    relations = list(map(relation, names, names[1:]))
    update(owner, *(entity(name, "A fact. " * 30) for name in names), relations=relations)
    for number in numbers[:40]:
        owner.write(f"/note-{number}", f"See [[note-{number + 1}]]")


def test_a_page_reads_no_more_rows_when_the_graph_grows(owner, person):
    reads = {
        "read_graph": lambda: call(owner, "read_graph", offset=20),
        "open_nodes": lambda: call(owner, "open_nodes", names=["part 0007"]),
        "memory_graph": lambda: owner.call("graph", offset=20),
        "/graph": lambda: person.get("/graph"),
        "/graph/node": lambda: person.get("/graph/node?name=part+0007"),
    }

    def measure():
        rows = {}
        for name, read in reads.items():
            read()
            with rows_read() as counts:
                read()
            rows[name] = sum(counts)
        return rows

    add_chain(owner, range(310))
    before = measure()
    add_chain(owner, range(310, 420))
    after = measure()
    assert all(before.values())
    # The tree beside a page lists the new notes.
    assert {name: after[name] - before[name] for name in reads if after[name] > before[name] + 40} == {}


@pytest.mark.parametrize(("tool", "arguments"), [("read_graph", {}), ("search_nodes", {"query": "Part"})])
def test_pages_are_those_that_cutting_the_whole_reply_gives(owner, tool, arguments):
    names = [f"part {number}" for number in range(200)]
    entities = [entity(name, "x" * (30_000 if name == "part 190" else 9)) for name in names]
    relations = [relation(name, end) for name in names for end in ("other", "part 3", "ghost")]
    update(owner, entity("other"), *entities, relations=[*relations, relation("other", "lost")])
    owner.write("/entities/twin", "# part 1\n\n## Observations\n\n- From a second document")
    update(owner, deleteEntities=["part 5", "part 6"])
    owner.call("restore", path="/entities/part 5")
    whole = owner.call("read_entities", **arguments) if arguments else owner.call("whole_graph")
    whole = {name: whole[name] for name in ("entities", "relations")}
    offsets, paging = [0], OffsetPaging(*whole)
    while more := call(owner, tool, offset=offsets[-1], **arguments).get("nextOffset"):
        offsets.append(more)
    assert len(offsets) > 3
    for offset in [*offsets, 199, 200, 700, 5000]:
        assert call(owner, tool, offset=offset, **arguments) == paging.slice(whole, offset)
