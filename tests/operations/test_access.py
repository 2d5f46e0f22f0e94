"""Each registered operation is called with its own example, so a new one is covered at once."""

import json

import pytest
from django.apps import apps

from base.errors import Refusal
from tests.support.agent import OPERATIONS, Agent

SECRET = "zanzibar"
PATH = "/projects/shop/decisions"

every_operation = pytest.mark.parametrize("name", sorted(OPERATIONS))


@pytest.fixture
def stocked(owner):
    """A space that holds what every writing example stores, marked with the secret word."""
    for name, operation in OPERATIONS.items():
        if operation.writes:
            attempt(owner, name, marked(operation.example))
    marks = {"title": SECRET, "tags": [SECRET], "metadata": {SECRET: SECRET}}
    for path in (f"/{SECRET}/{SECRET}", PATH, PATH):
        owner.write(path, f"Use SQLite. {SECRET} [[welcome]]", mergeStrategy="append", **marks)
    Agent(owner.access.space, "cursor").write(f"/projects/{SECRET}", SECRET)
    owner.write("/public/welcome", "Nothing to hide.")
    return owner


def marked(value):
    """An example with the secret word added to its free text."""
    if isinstance(value, dict):
        return {name: marked(part) for name, part in value.items()}
    if isinstance(value, list):
        return [marked(part) for part in value]
    return f"{value} {SECRET}" if isinstance(value, str) and " " in value else value


def attempt(agent, name, arguments):
    try:
        return agent.call(name, **arguments)
    except Refusal as refusal:
        return refusal.as_json()


def stored(space):
    """Every row that belongs to a space."""
    models = [model for model in apps.get_models() if hasattr(model, "space")]
    return {model: list(model.objects.filter(space=space).order_by("pk").values()) for model in models}


@every_operation
def test_no_operation_lets_an_outsider_a_reader_or_a_folder_token_overstep(stocked, outsider, name):
    space, operation = stocked.access.space, OPERATIONS[name]
    reader = Agent(space, "reader", read_only=True)
    guest = Agent(space, "guest", folder="/public", allow_purge=True)
    before = stored(space)

    assert SECRET not in json.dumps(attempt(outsider, name, operation.example))
    assert SECRET not in json.dumps(attempt(guest, name, operation.example))
    code = attempt(reader, name, operation.example).get("error", {}).get("code")
    assert code == "FORBIDDEN" if operation.writes else code not in ("FORBIDDEN", "INVALID_ARGUMENT")
    assert stored(space) == before


def test_the_walk_would_notice_a_leak(stocked, teammate):
    for name in ("read", "list", "index", "history", "folders", "tags"):
        assert SECRET in json.dumps(teammate.call(name, **OPERATIONS[name].example))


def test_a_folder_token_cannot_move_a_document_out_or_learn_where_one_came_from(owner):
    owner.write(f"/{SECRET}", "# Note")
    owner.edit(f"/{SECRET}", "move", to="/public/note")
    guest = Agent(owner.access.space, "guest", folder="/public")
    assert guest.refused("edit", path="/public/note", operation="move", to="/note").code == "FORBIDDEN"
    assert SECRET not in json.dumps(guest.call("history"))
    assert guest.write("/public/more", "x")["action"] == "created"
