"""The warning that a document has taken another entity's name."""

import pytest

from tests.support.crawling import forms_in

JOINED = "/entities/api is also named"


@pytest.fixture(autouse=True)
def entities(owner):
    for name in ("api", "web"):
        owner.write(f"/entities/{name}", f"# {name}")
    owner.write("/draft", "# api")


def warned(reply):
    return JOINED in " ".join(reply.get("warnings", []))


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("edit", {"path": "/entities/web", "operation": "set", "title": "api"}),
        ("edit", {"path": "/draft", "operation": "move", "to": "/entities/draft"}),
        ("write", {"path": "/entities/web", "content": "# api"}),
        ("write", {"path": "/entities/new", "content": "# api"}),
    ],
)
def test_a_write_that_joins_two_entities_says_so_once(owner, operation, arguments):
    assert warned(reply := owner.call(operation, **arguments))
    assert not warned(owner.call("edit", path=reply["path"], operation="append", content="More"))


def test_a_name_that_no_live_entity_of_the_space_has_gets_no_warning(owner, outsider):
    assert not warned(outsider.call("write", path="/entities/new", content="# api"))
    assert not warned(owner.call("edit", path="/entities/web", operation="set", title="API"))
    owner.call("delete", path="/entities/api")
    assert not warned(owner.call("edit", path="/entities/web", operation="set", title="api"))


def test_the_editor_shows_the_warning(person):
    editor = "/edit/entities/web"
    form = next(one for one in forms_in(person.get(editor), editor) if "title" in one.fields)
    assert JOINED in person.post(form.address, form.fields | {"title": "api"}, follow=True).text
