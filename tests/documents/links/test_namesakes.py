"""Many notes have one name, as in a vault where each folder has an `index`."""

import pytest

from documents.links.resolving import Resolver
from documents.models import Document

PARTS = 30


@pytest.fixture(autouse=True)
def parts(owner):
    for number in range(PARTS):
        following = (number + 1) % PARTS
        owner.write(f"/old/part-{number}/index", f"See [the next](../part-{following}/index.md).")
    owner.write("/top", "See [[part-7/index]].")


@pytest.fixture
def resolutions(monkeypatch):
    counted, resolve = [], Resolver.resolve
    monkeypatch.setattr(Resolver, "resolve", lambda *given: counted.append(given) or resolve(*given))
    return counted


def test_renaming_their_folder_and_undoing_that_resolve_each_link_once(owner, resolutions):
    owner.call("rename_folder", folder="/old", to="/new")
    assert len(resolutions) == PARTS + 1
    assert owner.read("/new/part-7/index")["backlinks"] == ["/new/part-6/index", "/top"]

    resolutions.clear()
    owner.call("undo", changeIds=[owner.call("changes")["changes"][0]["id"]])
    assert len(resolutions) == PARTS + 1
    assert owner.read("/old/part-7/index")["backlinks"] == ["/old/part-6/index", "/top"]


def test_renaming_their_folder_takes_few_queries_for_each(owner, django_assert_max_num_queries):
    with django_assert_max_num_queries(40 + 3 * PARTS):
        owner.call("rename_folder", folder="/old", to="/new")


def test_a_path_that_one_note_takes_is_no_former_path_of_another_in_the_same_move(owner):
    owner.write("/new/b", "First")
    owner.edit("/new/b", "move", to="/old/a")
    owner.write("/old/b", "Second")
    owner.call("rename_folder", folder="/old", to="/new")
    assert Document.objects.get(path="/new/a").former_paths == ["/old/a"]
