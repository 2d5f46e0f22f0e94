"""Naming, renaming and deleting spaces."""

from types import SimpleNamespace

import numpy as np
import pytest
from django.apps import apps
from django.db import connection

from base.errors import Conflict, InvalidArgument, NotFound, Unauthorized
from documents.models import Document, StaleDocument
from journal.calls import count_call, save_counts
from operations.access.spaces import delete_space, read_space_deletion, rename_space
from operations.core.operation import run
from search.embedding.worker import Backlog
from search.engines import engine
from spaces.access import manager_access, token_access
from spaces.models import Member, Space
from spaces.tenancy import create_space, get_space
from spaces.tokens import create_token
from tests.operations.access.test_rights import connect_app
from tests.operations.test_access import SECRET, stock
from tests.support.agent import Agent
from tests.support.pages import member


def manage(operation, space, **arguments):
    return run(operation, manager_access(space), arguments)


@pytest.fixture
def shop(db):
    return Agent(create_space("shop"), "owner", allow_purge=True)


@pytest.mark.parametrize("name", ["Default", "SHOP", "STRASSE"])
def test_a_name_is_taken_in_every_case_of_its_letters(shop, name):
    create_space("Straße")
    with pytest.raises(Conflict):
        create_space(name)
    with pytest.raises(Conflict):
        manage(rename_space, create_space("blog"), name=name)


def test_names_that_an_earlier_release_let_differ_only_in_case_stay_two_spaces(owner):
    twin = Agent(Space.objects.create(name="Default"), "twin")
    twin.write("/note", "In the twin")
    assert (get_space("Default"), owner.listed()) == (twin.access.space, [])
    manage(rename_space, twin.access.space, name="twin")
    assert get_space("twin") == twin.access.space


def test_a_renamed_space_keeps_its_tokens_and_frees_its_former_name(shop):
    shop.write("/note", "Kept")
    secret = create_token(shop.access.space, name="cursor")
    assert manage(rename_space, shop.access.space, name="Shop").name == "Shop"
    [warning] = manage(rename_space, get_space("Shop"), name="store").warnings
    assert "`--space Shop` to `--space store`" in warning
    assert token_access(secret).space.name == "store"
    assert shop.call("read", path="/note")["content"] == "Kept"
    with pytest.raises(NotFound, match="memory space list"):
        get_space("shop")
    assert create_space("shop") != shop.access.space


@pytest.mark.parametrize("operation", [rename_space, delete_space])
def test_the_default_space_stays(owner, operation):
    with pytest.raises(InvalidArgument, match="MEMORY_API_KEY"):
        manage(operation, get_space(), name="default")


def test_deleting_takes_the_name_that_the_space_has_now(shop):
    manage(rename_space, shop.access.space, name="store")
    for typed in ("", "Store", "shop"):
        with pytest.raises(InvalidArgument, match="Nothing was deleted"):
            manage(delete_space, shop.access.space, name=typed)
    assert get_space("store")


def all_rows():
    return {model: list(model.objects.order_by("pk").values()) for model in apps.get_models()}


def test_deleting_leaves_no_row_of_the_space_and_every_row_of_the_others(owner):
    stock(owner)
    editor = member("editor", Member.Role.WRITER)
    before, indexed = all_rows(), engine().indexed(get_space().pk)
    space = create_space("shop")
    shop = Agent(space, "owner", allow_purge=True)
    shop.write("/note", "One\n")
    shop.write("/next", "See [[note]].", supersedes=["/note"])
    shop.call("delete", path=shop.write("/old", "x")["path"])
    shop.call("save_attachment", path="/logo.png", content=b"logo")
    shop.call("graph_update", relations=[{"from": "a", "to": "b", "relationType": "knows"}])
    shop.call("log", name="Built", effectIds=["later"])
    shop.call("remember", content="Likes tea")
    for text in ("Hello", "Again"):
        shop.call("add_turn", id="chat", role="user", content=text)
    shop.call("name_project", remote="github.com/acme/shop")
    StaleDocument.objects.create(document=Document.objects.filter(space=space).first())
    Member.objects.create(space=space, user=editor, role=Member.Role.READER)
    connect_app(space, editor, "Claude")
    secret = create_token(space, name="cursor")
    count_call(shop.access, "write", failed=False)
    save_counts()

    promised = manage(read_space_deletion, space).holds
    assert manage(delete_space, space, name="shop").holds == promised
    assert promised == [
        *("3 documents", "1 attachment", "1 relation", "1 work log entry", "1 memory", "1 session"),
        *("2 tokens", "1 connected app", "1 membership"),
    ]
    connection.check_constraints()
    changed = [model.__name__ for model, rows in all_rows().items() if rows != before[model]]
    assert changed == ["OAuthClient"]  # A registration belongs to no space.
    assert (engine().indexed(space.pk), engine().indexed(get_space().pk)) == ([], indexed)
    with pytest.raises(Unauthorized):
        token_access(secret)


def test_a_new_space_of_the_same_name_has_another_id_and_finds_nothing_of_the_old_one(shop):
    shop.write("/note", SECRET)
    assert shop.call("search", query=SECRET)["results"]
    manage(delete_space, shop.access.space, name="shop")
    again = Agent(create_space("shop"), "owner")
    assert again.access.space.pk > shop.access.space.pk
    assert again.call("search", query=SECRET)["results"] == []


def test_a_write_that_waited_while_its_space_was_deleted_is_told_so(transactional_db, shop):
    manage(delete_space, shop.access.space, name="shop")
    assert shop.refused("write", path="/late", content="x").message == "The space shop has been deleted."
    assert not Document.objects.exists()


def test_the_embedding_backlog_forgets_a_deleted_space(shop):
    for path in ("/one", "/two"):
        shop.write(path, path)
    embedder = SimpleNamespace(key="m", batch_size=1, batch_seconds=1, embed=lambda *_, **__: np.ones((1, 8)))
    backlog = Backlog("m")
    assert backlog.work(embedder)
    manage(delete_space, shop.access.space, name="shop")
    assert not backlog.work(embedder)
