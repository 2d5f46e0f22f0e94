"""Entries belong to a project or are general, and reading with a project leaves other projects out."""

from dataclasses import replace

import pytest


@pytest.fixture(autouse=True)
def stocked(owner):
    for project in ("shop", "blog", ""):
        word = f"{project or 'general'}word"
        owner.call("log", name=f"The build failed: {word}", tags=[word], project=project)
        owner.call("remember", content=f"The build is {word}", project=project)
        owner.call("add_turn", id="chat", role="user", content=word, project=project)
        owner.call("delete", path=owner.call("remember", content=word, project=project)["path"])


def words_in(reply):
    return {name for name in ("shop", "blog", "general") if f"{name}word" in str(reply)}


def connect(agent, project):
    agent.access = replace(agent.access, default_project=project)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("search", {"query": "build"}),
        ("list_log", {}),
        ("search_log", {"query": "build"}),
        ("log_stats", {}),
        ("log_summary", {}),
        ("list_memories", {}),
        ("read_session", {"id": "chat"}),
        ("list_sessions", {"kind": "log"}),
        ("changes", {}),
        ("trash", {}),
    ],
)
def test_an_argument_or_the_connections_default_narrows_what_is_found(owner, name, arguments):
    def found(**choice):
        return words_in(owner.call(name, **arguments, **choice))

    assert found() == {"shop", "blog", "general"}
    assert found(project="Shop") == {"shop", "general"}
    assert found(project="new") == {"general"}
    connect(owner, "shop")
    assert found() == {"shop", "general"}
    assert found(project="blog") == {"blog", "general"}
    assert found(project="*") == {"shop", "blog", "general"}


@pytest.mark.parametrize("name", ["catch_up", "analyze_mistakes"])
def test_the_prompts_follow_the_connections_default(owner, name):
    owner.call("log", name="It crashed: blogword", project="blog")
    assert "blog" in words_in(owner.call(name))
    connect(owner, "shop")
    assert words_in(owner.call(name)) in ({"general"}, {"general", "shop"})


def test_a_write_goes_to_the_default_project_unless_the_call_says_otherwise(owner):
    connect(owner, "shop")
    replies = [
        owner.call("log", name="x", **choice) for choice in ({}, {"project": "blog"}, {"project": "*"})
    ]
    assert [reply.get("project") for reply in replies] == ["shop", "blog", None]
    assert len({reply["session"] for reply in replies}) == 3
    assert owner.read(replies[1]["path"])["metadata"]["project"] == "blog"  # A path reaches any project.


def test_clearing_a_session_with_a_project_leaves_all_other_turns(owner):
    assert owner.call("clear_session", id="chat", project="shop")["cleared"] == 1
    assert words_in(owner.call("read_session", id="chat")) == {"blog", "general"}


def test_the_gateway_tells_the_model_nothing_of_another_project(owner, chat_service):
    owner.call("ask", input="Why did the build fail?", project="shop", context={"sessionId": "chat"})
    assert words_in(chat_service.requests) == {"shop", "general"}
    assert [turn["project"] for turn in owner.call("read_session", id="chat")["turns"][-2:]] == ["shop"] * 2


@pytest.mark.parametrize("name", ["a/b", "..", "a\\b", "x" * 101])
def test_a_bad_name_is_refused(owner, name):
    assert owner.refused("log", name="x", project=name).code == "INVALID_ARGUMENT"
