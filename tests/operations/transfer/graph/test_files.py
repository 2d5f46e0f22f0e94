import json

import pytest
from django.db import transaction
from hypothesis import given, settings

from base.errors import Refusal
from documents.graph.entities import whole_graph
from documents.graph.facts import Graph
from operations.sync.mcp_folder.merging import same_facts
from operations.transfer.graph.files import json_lines
from tests.support.files import counts, export_bytes, import_bytes
from tests.support.graphs import entity, names_in, pairs_in, relation, update
from tests.support.strategies import graphs


def lines(*items):
    kinds = ({"type": "relation" if "from" in item else "entity"} | item for item in items)
    return "\n".join(json.dumps(item, ensure_ascii=False, separators=(",", ":")) for item in kinds)


@settings(max_examples=25)
@given(graph=graphs().filter(lambda graph: graph != Graph() and all(map(str.strip, graph.nodes))))
@pytest.mark.parametrize("format", ["graph-json", "graph-jsonl", "markdown"])
def test_any_graph_survives_import_and_export(owner, outsider, format, graph):
    with transaction.atomic():
        import_bytes(owner, json_lines(graph).encode())
        assert whole_graph(owner.access) == graph
        exported = export_bytes(owner, format=format)
        assert not import_bytes(outsider, exported)["refused"]
        if format == "graph-json":  # It is sorted.
            assert same_facts(whole_graph(outsider.access), graph)
            assert export_bytes(outsider, format=format) == exported
        else:
            assert whole_graph(outsider.access) == graph
        assert set(counts(import_bytes(outsider, exported))) == {"unchanged"}
        transaction.set_rollback(True)


def test_the_json_export_is_sorted_as_javascript_sorts(owner):
    names = [
        "_x",
        "ant",
        "Ant",
        "Auth Box",
        "auth_box",
        "auth-box",
        "AuthBox",
        "Éa",
        "n10",
        "n2",
        "Zoo",
        "数",
    ]
    observations = ["Zulu", 'a "b"\nc', "Ü", "🚀", "\uffee"]
    relations = [relation("ant", "Ant", "z"), relation("ant", "Zoo", "a"), relation("Zoo", "ant")]
    update(owner, *(entity(name, *observations[::-1]) for name in names[::-1]), relations=relations[::-1])
    expected = {"entities": [entity(name, *observations) for name in names], "relations": relations}
    text = json.dumps(expected, indent=2, ensure_ascii=False) + "\n"
    assert export_bytes(owner, format="graph-json") == text.encode()


def test_the_reference_servers_file_comes_back_byte_for_byte_whatever_its_name(owner):
    data = lines(entity("z", "b\u2028", "a"), entity("a"), relation("z", "ghost")).encode()
    assert counts(import_bytes(owner, data, "memory.json")) == {"created": 3}
    assert export_bytes(owner, format="graph-jsonl") == data


def test_repeated_names_are_merged_and_unknown_keys_are_named(owner):
    text = lines(entity("a", "one"), entity("a", "one", "two", type="other") | {"createdAt": 1})
    reply = import_bytes(owner, text.encode())
    assert owner.call("graph")["entities"] == [entity("a", "one", "two")]
    assert "createdAt" in reply["warnings"][0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_that_windows_saved_is_read(owner, encoding):
    text = "\r\n" + lines(entity("café", "naïve"), entity("b")).replace("\n", "\r\n\r\n")
    import_bytes(owner, text.encode(encoding))
    assert owner.call("graph")["entities"] == [entity("café", "naïve"), entity("b")]


@pytest.mark.parametrize(
    "line",
    [
        '{"type":"entity","na',
        '{"type":"entity"}',
        lines(entity("")),
        lines(entity(" ")),
        lines(relation("a", "")),
        "[]",
        "=======",
        lines(entity("\0")),
        lines(entity("n" * 2000)),
    ],
)
def test_a_bad_line_is_named_and_the_others_are_imported(owner, line):
    reply = import_bytes(owner, f"{lines(entity('a'))}\n{line}\n{lines(entity('b'))}".encode())
    assert counts(reply) == {"created": 2, "refused": 1}
    assert "Line 2" in reply["warnings"][0]


def test_broken_json_is_refused_with_its_line(owner):
    with pytest.raises(Refusal, match="Line 3"):
        import_bytes(owner, b'{"entities": [\n{"name": "a"},\n]}')


def test_an_entity_without_a_name_is_refused_in_one_object_too(owner):
    reply = import_bytes(owner, b'{"entities": [\n{"name": "a"},\n{"name": ""}]}')
    assert counts(reply) == {"created": 1, "refused": 1}
    assert "Line 3: Its `name` is empty." in reply["warnings"][0]


def test_the_kind_of_a_line_may_be_in_any_case(owner):
    reply = import_bytes(owner, b'{"type": "Entity", "name": "a"}\n{"type": " ENTITY ", "name": "b"}')
    assert (counts(reply), reply.get("warnings")) == ({"created": 2}, None)


def test_an_entity_that_cannot_be_saved_does_not_hold_up_the_others(owner):
    owner.write("/entities/a", "```")
    reply = import_bytes(owner, lines(entity("a", "fact"), entity("b")).encode())
    assert (counts(reply), names_in(owner.call("graph"))) == ({"created": 1, "refused": 1}, ["a", "b"])


def test_relations_in_the_trash_survive_a_markdown_export_whose_import_can_be_undone(owner, outsider):
    update(owner, *map(entity, "abc"), relations=[relation("a", "b"), relation("b", "c")])
    update(owner, deleteEntities=["a"])
    import_bytes(outsider, export_bytes(owner))
    undone = outsider.call("undo", actor="outsider", since="1h", dryRun=True)["reverted"]
    assert undone == ["/entities/b", "/entities/c", "relation:b -[uses]-> c"]
    assert pairs_in(outsider.call("graph")) == [("b", "c")]
    outsider.call("restore", path="/entities/a")
    assert pairs_in(outsider.call("graph")) == [("a", "b"), ("b", "c")]
