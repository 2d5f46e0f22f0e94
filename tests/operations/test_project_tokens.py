"""What a project token meets at the edge of its project. test_access.py tries it on every operation."""

import json
from io import BytesIO

import pytest

from base.errors import InvalidArgument
from journal.models import CallCount
from operations.core.operation import run
from operations.transfer.sources.archives import upload_source
from spaces.models import Actor
from spaces.tenancy import create_space
from tests.support.agent import OPERATIONS, Agent


@pytest.fixture
def shop(owner):
    return Agent(owner.access.space, "shop", project="Shop", allow_purge=True)


def exported(agent, format="markdown"):
    reply = run(OPERATIONS["export"], agent.access, {"format": format})
    with reply.file as file:
        return upload_source(BytesIO(file.read()), reply.name)


def logged(agent):
    return {entry["name"]: entry.get("project") for entry in agent.call("list_log")["entries"]}


@pytest.mark.parametrize(
    "limits", [{"project": "*"}, {"project": "a/b"}, {"project": " "}, {"project": "a", "folder": "/notes"}]
)
def test_a_token_with_an_unclear_limit_is_not_made(owner, limits):
    with pytest.raises(InvalidArgument):
        Agent(owner.access.space, "unclear", **limits)


def test_a_model_that_says_nothing_about_projects_shows_no_rows(owner, shop):
    assert owner.access.query(Actor).exists()
    assert not shop.access.query(Actor).exists()


@pytest.mark.parametrize("path", ["/notes", "/projects/shop", "/projects/shop.md", "/projects/shop-2/notes"])
def test_it_writes_only_inside_its_folder(shop, path):
    refusal = shop.refused("write", path=path, content="x")
    assert (refusal.code, refusal.message) == (
        "FORBIDDEN",
        "This token may only write inside /projects/shop.",
    )
    assert shop.write("/Projects/SHOP/notes", "x")["action"] == "created"


def test_it_moves_nothing_in_or_out(owner, shop):
    owner.write("/general", "x")
    shop.write("/projects/shop/own", "x")
    for path, to in [("/general", "/projects/shop/taken"), ("/projects/shop/own", "/given")]:
        assert shop.refused("edit", path=path, operation="move", to=to).code == "FORBIDDEN"
    assert shop.listed() == ["/general", "/projects/shop/own"]


def test_it_cannot_undo_a_move_into_its_project_or_learn_from_which_other(owner, shop):
    for origin in ("/projects/blog/one", "/two"):
        owner.write(origin, "x")
        owner.edit(origin, "move", to=f"/projects/shop/{origin[-3:]}")
    undone = shop.call("undo", actor="owner", since="1h")
    assert (undone["reverted"], len(undone["skipped"])) == ([], 2)
    assert "blog" not in json.dumps([undone, shop.call("history"), shop.call("changes")])


def test_it_is_not_told_where_a_document_has_gone(owner, shop):
    shop.write("/projects/shop/plan", "x")
    owner.edit("/projects/shop/plan", "move", to="/projects/blog/plan")
    assert "blog" not in json.dumps(shop.refused("read", path="/projects/shop/plan").as_json())


def test_links_to_and_from_another_project_do_not_show(owner, shop):
    for project in ("blog", "shop"):
        owner.write(f"/projects/{project}/plan", "See [[/hub]].")
    owner.write("/hub", "[[/projects/blog/plan]] [[/projects/shop/plan]]")
    hub = shop.read("/hub")
    assert hub["links"] == hub["backlinks"] == ["/projects/shop/plan"]
    for arguments in ({}, {"names": ["plan"], "depth": 2}):
        assert {node["name"] for node in shop.call("graph", **arguments)["entities"]} == {
            "/hub",
            "/projects/shop/plan",
        }
        assert "blog" not in json.dumps(shop.call("graph", **arguments))


def test_it_reads_general_entries_and_relations_but_cannot_change_them(owner, shop):
    owner.call("remember", id="live", content="Tabs.")
    owner.call("delete", path=owner.call("remember", id="gone", content="Spaces.")["path"])
    relation = {"from": "a", "to": "b", "relationType": "knows"}
    owner.call("graph_update", relations=[relation])
    owner.call("graph_update", deleteRelations=[relation])
    assert shop.read("entry:live")["content"] == "Tabs."
    calls = [("forget", {"id": "live"}), ("restore", {"path": "entry:gone"})]
    calls += [("delete", {"path": "entry:live", "permanent": permanent}) for permanent in (False, True)]
    trash = shop.call("trash")["items"]
    calls += [(f"{verb}_from_trash", {"ids": [one["id"]]}) for one in trash for verb in ("restore", "purge")]
    assert [shop.refused(name, **arguments).code for name, arguments in calls] == ["FORBIDDEN"] * 8

    undone = shop.call("undo", actor="owner", since="1h")
    assert undone["reverted"] == []
    assert "only what happened inside the project shop" in undone["warnings"][0]


@pytest.mark.parametrize("deleted", [False, True])
def test_an_id_in_another_project_can_be_neither_read_nor_taken(owner, shop, deleted):
    owner.call("remember", id="one", content="Tabs.", project="blog")
    if deleted:
        owner.call("forget", id="one")
    for name in ("read", "delete", "restore"):
        assert shop.refused(name, path="entry:one").code == "NOT_FOUND"
    assert shop.refused("remember", id="one", content="Tabs.").code == "CONFLICT"
    assert shop.refused("log", id="one", name="Mine").code == "CONFLICT"
    log = upload_source(BytesIO(b"id,name,problem\none,Taken,x\ntwo,Free,x\n"), "log.csv")
    assert shop.call("import", source=log)["refused"] == 1
    assert logged(owner) == {"Free": "shop"}


def test_it_cannot_bring_back_or_purge_an_id_that_has_passed_to_another_project(owner, shop):
    shop.call("forget", id=shop.call("remember", id="one", content="Tabs.")["id"])
    owner.call("remember", id="one", content="Spaces.", project="blog")
    assert shop.refused("restore", path="entry:one").code == "CONFLICT"
    assert shop.refused("delete", path="entry:one", permanent=True).code == "FORBIDDEN"
    assert "Spaces" not in json.dumps(shop.call("undo", actor="shop", since="1h"))
    assert owner.read("entry:one")["content"] == "Spaces."


def test_an_import_takes_in_only_its_own_part_of_an_export(owner):
    for project in ("shop", "blog"):
        owner.write(f"/projects/{project}/plan", "x")
        owner.call("log", name=project, project=project)
    owner.write("/general", "x")
    owner.call("log", name="general")
    owner.call("graph_update", relations=[{"from": "a", "to": "b", "relationType": "knows"}])
    space = create_space("copy")
    shop, everyone = Agent(space, "shop", project="shop"), Agent(space, "everyone")
    shop.call("import", source=exported(owner))
    assert shop.refused("import", source=exported(owner, "graph-json")).code == "FORBIDDEN"
    assert (everyone.listed(), logged(everyone)) == (["/projects/shop/plan"], {"shop": "shop"})
    assert everyone.call("count_relations")["count"] == 0


def test_notes_are_imported_into_its_folder(shop):
    assert shop.call("import", source=upload_source(BytesIO(b"x"), "plan.md"))["folder"] == "/projects/shop"


@pytest.mark.parametrize("format", ["markdown", "log-csv", "log-jsonl"])
def test_an_entrys_project_travels_in_an_export(owner, outsider, shop, format):
    for project in ("shop", "blog", ""):
        owner.call("log", name=project or "general", project=project)
    outsider.call("import", source=exported(shop, format))
    assert logged(outsider) == {"shop": "shop", "general": None}
    outsider.call("import", source=exported(owner, format))
    assert logged(outsider) == logged(owner) == {"shop": "shop", "blog": "blog", "general": None}


def test_a_log_files_own_project_column_keeps_its_meaning(owner):
    owner.call("import", source=upload_source(BytesIO(b"name,problem,project\nFix,x,Apollo\n"), "log.csv"))
    [entry] = owner.call("list_log")["entries"]
    assert (entry.get("project"), entry["extra"]["project"]) == (None, "Apollo")


def test_it_is_not_told_who_else_calls(owner, shop):
    CallCount.objects.create(actor=owner.access.actor, day="2026-01-01", operation="read", calls=1, errors=0)
    assert owner.call("log_stats", until="2026-01-01")["calls"] == 1
    assert shop.call("log_stats", until="2026-01-01")["agents"] == []
