import pytest

from tests.support.graphs import entity, update


def save(owner, path, content, *, title_before="", title=""):
    before = owner.read(path)["content"]
    document = owner.call("save_draft", path=path, draft={"content": before})["document"]
    start = {"document": document, "version": 1, "values": {"content": before, "title": title_before}}
    reply = owner.call("save_draft", path=path, start=start, draft={"content": content, "title": title})
    return owner.read(path)["title"], " ".join(reply.get("warnings", []))


def test_editing_only_the_heading_of_an_entity_says_how_to_rename_it(owner):
    update(owner, entity("orders"))
    name, warning = save(owner, "/entities/orders", "# sales", title_before="orders", title="orders")
    assert name == "orders"
    assert "still named 'orders'" in warning


@pytest.mark.parametrize(("content", "title"), [("# sales", "sales"), ("# orders\n\nMore", "orders")])
def test_a_renaming_or_another_edit_gets_no_such_warning(owner, content, title):
    update(owner, entity("orders"))
    assert save(owner, "/entities/orders", content, title_before="orders", title=title) == (title, "")


def test_an_entity_without_a_given_title_follows_its_heading(owner):
    owner.write("/entities/orders", "# orders")
    assert save(owner, "/entities/orders", "# sales") == ("sales", "")
