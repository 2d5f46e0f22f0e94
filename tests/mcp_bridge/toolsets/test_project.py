import difflib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from operations.sync.mcp_folder import syncing
from operations.sync.mcp_folder.root import space_name
from spaces.access import local_access
from spaces.tenancy import get_space
from tests.support.agent import Agent
from tests.support.files import folder_contents
from tests.support.graphs import entity, names_in, pairs_in, relation, update
from tests.support.mcp import Connections


class Project:
    def __init__(self, root, client):
        self.root, self.client, self.file = root, client, root / ".mcp" / "memory.json"
        self.file.parent.mkdir(parents=True, exist_ok=True)

    def call(self, tool, **arguments):
        return self.client.call(f"n2n_{tool}", projectPath=str(self.root), **arguments)

    def refused(self, tool, **arguments):
        return self.client.refused(f"n2n_{tool}", projectPath=str(self.root), **arguments)

    def observe(self, name, *contents):
        return self.call("add_observations", observations=[{"entityName": name, "contents": list(contents)}])

    def graph(self):
        return self.call("read_graph")["graph"]

    def on_disk(self):
        return json.loads(self.file.read_bytes())

    def pull(self, *entities, relations=()):
        self.file.write_text(json.dumps({"entities": entities, "relations": relations}, indent=2) + "\n")

    def agent(self):
        """Someone who reaches the project's space by another route."""
        return Agent(get_space(space_name(self.root)), "elsewhere")


@pytest.fixture
def client(db, mcp_client):
    return mcp_client(local_access(get_space()), "project")


@pytest.fixture
def project(client, tmp_path):
    return Project(tmp_path.resolve() / "shop", client)


def test_nothing_is_created_until_the_root_is_confirmed(client, tmp_path):
    (tmp_path / "pyproject.toml").touch()
    root = str(tmp_path.resolve())
    for confirmation in ({}, {"confirmNewProjectRoot": str(tmp_path.parent)}):
        error = client.refused("n2n_read_graph", projectPath=root, **confirmation)
        assert error | {"message": ""} == {
            "status": "AWAITING_CONFIRMATION",
            "detectedRoot": root,
            "markersFound": ["pyproject.toml"],
            "message": "",
        }
    assert not (tmp_path / ".mcp").exists()
    client.call("n2n_read_graph", projectPath=root, confirmNewProjectRoot=root)
    assert client.call("n2n_get_graph_summary", projectPath=root + "/")["totalEntityCount"] == 0


@pytest.mark.parametrize("path", ["{root}/src", "{root}/missing", "shop", "", "{root}/" + "x" * 5000])
def test_only_the_top_folder_of_a_project_will_do(project, path):
    (project.root / "src").mkdir()
    path = path.format(root=project.root)
    error = project.client.refused("n2n_read_graph", projectPath=path, confirmNewProjectRoot=path)
    assert error["code"] == "INVALID_PATH"


def test_nothing_leaks_between_projects_or_into_the_default_space(project, owner, tmp_path):
    project.call("add_entities", entities=[entity("secret")])
    project.call("update_context", activeTask="secret")
    namesake = Project(tmp_path.resolve() / "other" / "shop", project.client)
    assert "secret" not in json.dumps([namesake.call("read_graph"), owner.call("graph"), owner.call("task")])


def test_adding_an_observation_changes_that_line_and_a_comma(project):
    project.pull(entity("a", "one") | {"owner": "team"}, entity("b"), relations=[relation("a", "b")])
    before = project.file.read_text()
    project.observe("a", "two", "two")
    diff = difflib.ndiff(before.splitlines(), project.file.read_text().splitlines())
    assert [" ".join(line.split()) for line in diff if line[0] in "+-"] == ['- "one"', '+ "one",', '+ "two"']
    assert list(folder_contents(project.root)) == [".mcp/memory.json"]


def test_a_fresh_clone_knows_everything_and_reading_it_changes_no_file(project, tmp_path):
    project.call("add_entities", entities=[entity("b", "port 8080", "port 80"), entity("a")])
    project.call("create_relations", relations=[relation("a", "b")])
    project.call("update_context", activeTask="Ship", nextSteps=["test"])
    project.call("update_context", status="BLOCKED", reason="review")
    clone = Project(shutil.copytree(project.root, tmp_path.resolve() / "clone"), project.client)
    reply = clone.call("read_graph")
    assert reply == project.call("read_graph")
    assert reply["graph"] == project.on_disk()
    assert reply["context"] == json.loads((clone.root / ".mcp" / "context.json").read_text())
    assert names_in(clone.call("search", query="PORT 80", fuzzy=False)["graph"]) == ["b"]
    assert folder_contents(clone.root) == folder_contents(project.root)


def test_a_checkout_is_taken_in_and_a_persons_text_comes_back_with_the_branch(project):
    project.pull(entity("a"), entity("b", "fact"), relations=[relation("a", "b")])
    first = project.graph()
    agent = project.agent()
    agent.edit("/entities/b", "append", content="## Notes\n\nMine.")
    project.pull(entity("a", type="new"), relations=[relation("a", "b")])
    assert project.graph() == project.on_disk()
    project.file.unlink()
    assert (project.graph()["entities"], project.file.exists()) == ([], False)
    project.pull(*first["entities"], relations=first["relations"])
    assert project.graph() == first
    assert agent.read("/entities/b")["content"].endswith("Mine.")


def test_changes_on_both_sides_are_merged_fact_by_fact(project):
    project.pull(entity("a", "1", "2", "3"), entity("b", "old"), entity("c"), entity("d"), entity("e", "old"))
    project.call("update_context", activeTask="Ship", status="PLANNING")
    agent = project.agent()
    update(
        agent,
        *(entity("a", "ours"), entity("b", "ours"), entity("new", "ours")),
        relations=[relation("a", "new")],
        deleteObservations=[{"entityName": "a", "observations": ["1"]}],
        deleteEntities=["d", "e"],
    )
    agent.call("task", status="BLOCKED")
    project.pull(
        *(
            entity("a", "1", "3", "theirs"),
            entity("d"),
            entity("e", "old", "theirs"),
            entity("new", "theirs"),
        ),
        relations=[relation("new", "a")],
    )
    (project.root / ".mcp" / "context.json").write_text('{"activeTask": "Test", "status": "PLANNING"}')
    reply = project.call("read_graph")
    assert reply["graph"]["entities"] == [
        *(entity("a", "3", "ours", "theirs"), entity("b", "ours")),
        *(entity("e", "theirs"), entity("new", "ours", "theirs")),
    ]
    assert pairs_in(reply["graph"]) == [("a", "new"), ("new", "a")]
    assert (reply["context"]["activeTask"], reply["context"]["status"]) == ("Test", "BLOCKED")
    assert project.on_disk() == reply["graph"]


def test_a_relation_that_is_changed_by_another_route_reaches_the_file(project):
    project.call("add_entities", entities=[entity("a")])
    agent = project.agent()
    for change, pairs in (("relations", [("a", "a")]), ("deleteRelations", [])):
        update(agent, **{change: [relation("a", "a")]})
        project.graph()
        assert pairs_in(project.on_disk()) == pairs


def test_a_pull_in_the_middle_of_a_call_is_not_overwritten(project, monkeypatch):
    project.pull(entity("a"))
    space_state = syncing._space_state

    def pull_once(access):
        monkeypatch.undo()
        project.pull(entity("a", "pulled"))
        return space_state(access)

    monkeypatch.setattr(syncing, "_space_state", pull_once)
    project.observe("a", "added")
    assert project.on_disk()["entities"] == [entity("a", "added", "pulled")]


@pytest.mark.parametrize(
    ("name", "data", "line"),
    [
        ("memory.json", b'{"entities": [\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n]}', 2),
        ("memory.json", b'{"entities": [\n{"name": "a"},\n{"name": ', 3),
        ("memory.json", b'{"entities": [\n{"name": "a"},\n\n{"name": "b", "observations": "x"}]}', 4),
        ("memory.json", b'{"entities": [\n{"name": "a",\n"name": "b"}]}', 2),
        ("memory.json", b'{"entities": [],\n"relations": {}}', 2),
        ("memory.json", b'{"entities": [\n{"name": "caf\xe9"}]}', 2),
        ("memory.json", b"[]", 1),
        ("memory.json", b"", 1),
        ("context.json", b'{\n"status": "DONE"}', 2),
    ],
)
def test_a_corrupt_file_is_an_error_that_names_the_line_and_is_never_overwritten(project, name, data, line):
    project.call("add_entities", entities=[entity("kept")])
    project.call("update_context", activeTask="kept")
    path = project.root / ".mcp" / name
    sound = path.read_bytes()
    path.write_bytes(data)
    for error in (project.refused("read_graph"), project.refused("add_entities", entities=[entity("x")])):
        assert name in error["message"]
        assert f"Line {line}" in error["message"]
    assert path.read_bytes() == data
    path.write_bytes(sound)
    assert names_in(project.graph()) == ["kept"]


def test_a_file_keeps_its_line_endings_and_its_mode(project):
    project.pull(entity("a"))
    project.file.write_bytes(project.file.read_bytes().replace(b"\n", b"\r\n"))
    project.file.chmod(0o640)
    project.observe("a", "fact")
    assert b"\n" not in project.file.read_bytes().replace(b"\r\n", b"")
    assert project.file.stat().st_mode & 0o777 == 0o640


def test_the_tools_keep_to_n2n_memorys_rules(project):
    project.call("add_entities", entities=[entity("b", "one"), entity("a"), entity("c")])
    project.call("add_entities", entities=[entity("b", "two", type="other")])
    assert project.refused("create_relations", relations=[relation("a", "ghost")])["code"] == "NOT_FOUND"
    assert "'ghost'" in project.observe("ghost", "fact")["warnings"][0]
    project.call("create_relations", relations=[relation("a", "b"), relation("b", "c")])
    assert project.call("open_nodes", names=["b", "a"]) == {
        "entities": [entity("a"), entity("b", "one", "two")],
        "relations": [relation("a", "b")],
    }
    assert project.call("get_graph_summary", limit=1, offset=1) == {
        "entities": [{"name": "b", "type": "thing"}],
        "relationCount": 2,
        "totalEntityCount": 3,
        "isTruncated": True,
    }
    project.call("delete_observations", deletions=[{"entityName": "b", "observations": ["one"]}])
    project.call("delete_relations", relations=[relation("a", "b")])
    project.call("delete_entities", entityNames=["c"])
    assert project.on_disk() == {"entities": [entity("a"), entity("b", "two")], "relations": []}


def test_the_pages_of_a_large_graph_add_up(project):
    entities = [entity(f"part {n:03}", "A fact. " * 60) for n in range(120)]
    project.pull(*entities, relations=[relation("part 000", one["name"]) for one in entities])
    pages = [page["graph"] for page in project.client.pages("n2n_read_graph", projectPath=str(project.root))]
    assert len(pages) > 2
    for field, whole in project.on_disk().items():
        assert sorted((one for page in pages for one in page[field]), key=str) == whole


def test_a_markdown_export_replaces_an_earlier_one_and_nothing_else(project):
    project.pull(entity("a|b", "fact"), relations=[relation("a|b", "c")])
    (project.root / "README.md").write_text("Mine")
    (project.root / "away").symlink_to(project.root.parent)
    for _ in range(2):
        project.call("export_markdown", outputPath="docs/graph.md")
    assert "| a\\|b | uses | c |" in (project.root / "docs" / "graph.md").read_text()
    assert project.refused("export_markdown", outputPath="README.md")["code"] == "CONFLICT"
    for path in ("../out.md", str(project.root.parent / "out.md"), "away/out.md", ".mcp/memory.json", "."):
        assert project.refused("export_markdown", outputPath=path)["code"] == "INVALID_PATH"
    assert not (project.root.parent / "out.md").exists()


def test_a_memory_file_that_links_out_of_the_project_is_refused(project, tmp_path):
    project.file.symlink_to(tmp_path / "outside.json")
    assert project.refused("add_entities", entities=[entity("a")])["code"] == "INVALID_PATH"
    assert not (tmp_path / "outside.json").exists()


def test_a_read_only_server_takes_files_in_and_writes_none(project, mcp_client):
    project.pull(entity("a"))
    reader = Project(project.root, mcp_client(local_access(get_space(), read_only=True), "project"))
    assert names_in(reader.graph()) == ["a"]
    update(project.agent(), entity("b"))
    assert (names_in(reader.graph()), names_in(project.on_disk())) == (["a", "b"], ["a"])


def test_three_processes_that_add_30_observations_each_leave_90(installation, tmp_path):
    root = tmp_path.resolve() / "shop"
    Project(root, None).pull(entity("shared"))

    def add(writer):
        with closing(Connections()) as connections:
            project = Project(root, connections.stdio(installation, "--toolset", "project"))
            for fact in facts(writer):
                project.observe("shared", fact)

    def facts(writer):
        return [f"{writer} {n:02}" for n in range(30)]

    with ThreadPoolExecutor(3) as writers:
        list(writers.map(add, "abc"))
    expected = [entity("shared", *facts("a"), *facts("b"), *facts("c"))]
    assert Project(root, None).on_disk()["entities"] == expected
    installation.run("export", "stored.json", "--format", "graph-json", "--space", space_name(root))
    assert json.loads((installation.folder / "stored.json").read_text())["entities"] == expected


def test_a_new_task_or_status_clears_nothing_in_the_context_file(client, tmp_path):
    project = Project(tmp_path / "repository", client)
    (project.root / ".git").mkdir()
    project.call("update_context", activeTask="Old", status="COMPLETED", reason="r", nextSteps=["s"])
    reply = project.call("update_context", activeTask="New", status="PLANNING")
    written = json.loads((project.root / ".mcp" / "context.json").read_bytes())
    assert [written[name] for name in ("activeTask", "reason", "nextSteps")] == ["New", "r", ["s"]]
    assert "warnings" not in reply
