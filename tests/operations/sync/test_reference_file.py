import json

import pytest

from base.errors import InvalidArgument
from operations.sync.at_start import import_reference_file
from tests.support.graphs import entity, relation, update


def save(file, *entities, relations=()):
    lines = [{"type": "entity"} | one for one in entities] + [{"type": "relation"} | one for one in relations]
    file.write_text("\n".join(map(json.dumps, lines)))


def test_a_client_that_only_changed_its_command_finds_its_graph(installation, mcp_client, tmp_path):
    save(file := tmp_path / "memory.json", entity("a", "fact"), relations=[relation("a", "b")])
    before = file.read_bytes()
    client = mcp_client.stdio(installation, "--toolset", "graph", settings={"MEMORY_FILE_PATH": str(file)})
    assert client.call("read_graph") == {"entities": [entity("a", "fact")], "relations": [relation("a", "b")]}
    client.call("delete_entities", entityNames=["a"])
    assert file.read_bytes() == before


def test_a_later_start_takes_only_what_the_file_has_gained(owner, tmp_path):
    file, space = tmp_path / "memory.jsonl", owner.access.space
    file.touch()
    import_reference_file(space, file)
    save(file, entity("a", "wrong", "right"), entity("b"), entity("c"), relations=[relation("a", "b")])
    import_reference_file(space, file)
    update(owner, deleteEntities=["b"], deleteObservations=[{"entityName": "a", "observations": ["wrong"]}])
    assert import_reference_file(space, file).created == 0

    save(file, entity("a", "wrong", "new"), entity("b"), relations=[relation("a", "b"), relation("a", "c")])
    import_reference_file(space, file)
    graph = owner.call("graph")
    assert graph["entities"] == [entity("a", "right", "new"), entity("c")]
    assert graph["relations"] == [relation("a", "c")]


@pytest.mark.parametrize("name", ["missing.jsonl", ".", "prose.txt"])
def test_what_is_no_graph_file_is_refused(owner, tmp_path, name):
    (tmp_path / "prose.txt").write_text("Dear diary")
    with pytest.raises(InvalidArgument):
        import_reference_file(owner.access.space, tmp_path / name)
