"""A briefing with a project, and the preferences that every briefing holds."""

from dataclasses import replace

import pytest

PROJECTS = ("shop", "blog", "wiki")


@pytest.fixture
def stocked(owner):
    """Give each project one of everything, and link their work and their notes to each other."""
    owner.write("/preferences", "Answer briefly.")
    owner.write("/preferences/git", "Sign commits.")
    owner.write("/preferences-old", "Ramble.")
    owner.write("/rules", "Everyone reviews.", tags=["pinned"])
    owner.call("task", activeTask="The general task")
    owner.call("graph_update", entities=[{"name": "Deploy", "observations": ["How we deploy"]}])
    for name in PROJECTS:
        own = {"project": name}
        owner.write(f"/projects/{name}/deploy", f"We deploy {name}-note.")
        owner.write(f"/projects/{name}/pin", f"{name}-pin", tags=["pinned"])
        owner.write(f"/projects/{name}/preferences" + "/style" * (name == "blog"), f"{name}-preference")
        owner.call("task", activeTask=f"{name}-task", **own)
        owner.call("log", id=f"{name}-1", name=f"{name}-cause", **own)
        causes = [f"{other}-1" for other in PROJECTS]
        owner.call("log", name=f"We deploy {name}-work", causeIds=causes, **own)
        owner.call("remember", content=f"{name}-memory", **own)
        owner.call("add_turn", id=f"{name}-chat", role="user", content=f"{name}-turn", **own)
        edge = {"from": "Deploy", "to": f"/projects/{name}/deploy", "relationType": f"{name}-relation"}
        owner.call("graph_update", relations=[edge])


@pytest.mark.parametrize("name", PROJECTS)
def test_a_briefing_holds_its_project_and_what_is_general_and_nothing_of_another(owner, stocked, name):
    text = owner.call("context", query="deploy", project=name, session=f"{name}-chat")["text"]
    assert text.startswith(f"Project: {name}. Write its notes under /projects/{name}/.")
    for part in ("note", "pin", "preference", "task", "cause", "work", "memory", "turn", "relation"):
        assert f"{name}-{part}" in text
    assert all(general in text for general in ("Answer briefly", "Sign commits", "Everyone reviews"))
    assert "The general task" not in text
    assert "Ramble" not in text
    for other in set(PROJECTS) - {name}:
        for query in ("deploy", other, None):
            assert (
                other not in owner.call("context", query=query, project=name, session=f"{other}-chat")["text"]
            )


def test_the_connections_default_holds_until_an_argument_overrules_it(owner, stocked):
    owner.access = replace(owner.access, default_project="blog")
    assert owner.call("context")["text"].startswith("Project: blog.")
    assert owner.call("context", project="wiki")["text"].startswith("Project: wiki.")


def test_without_a_project_all_are_told_and_a_star_adds_their_open_tasks(owner, stocked):
    owner.call("task", status="COMPLETED", project="wiki")
    plain, starred = (owner.call("context", project=project)["text"] for project in ("", "*"))
    for text in (plain, starred):
        assert text.startswith("Today is")
        assert all(part in text for part in ("The general task", "Sign commits", "shop-pin", "blog-work"))
        assert "-preference" not in text
    assert [name for name in PROJECTS if f"{name}-task" in plain] == []
    assert [name for name in PROJECTS if f"{name}-task" in starred] == ["shop", "blog"]


def test_preferences_are_told_once_beside_much_else_or_are_named(owner):
    owner.write("/preferences/backups", "Always verify a backup.", tags=["pinned"])
    owner.write("/preferences/tone", "Be terse. " * 8)
    for number in range(20):
        owner.write(f"/notes/{number}", f"The backup of shard {number}. " * 15, tags=["pinned"])
    text = owner.call("context", query="backup", budget=400)["text"]
    assert (text.count("Always verify"), text.count("Be terse")) == (1, 8)
    warnings = owner.call("context", budget=25)["warnings"]
    assert warnings[0].startswith("Preferences, but not within this budget")


@pytest.mark.parametrize("budget", [1, 12, 14, 40, 299, 300, 2000])
def test_a_new_project_is_named_within_any_budget(owner, budget):
    for content in ("", "Be terse. " * 200):
        if content:
            owner.write("/preferences", content)
        text = owner.call("context", project="shop", budget=budget)["text"]
        assert len(text) <= budget * 4
        assert text.startswith("Project: shop.") or budget == 1


def test_the_text_below_a_tasks_state_is_told(owner):
    owner.call("task", activeTask="Sell", project="shop")
    assert "Notes" not in owner.call("context", project="shop")["text"]
    owner.edit("/projects/shop/current-task", "append", content="Ask before a release.")
    assert "Notes: Ask before a release." in owner.call("context", project="shop")["text"]
