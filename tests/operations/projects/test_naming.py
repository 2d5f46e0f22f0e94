import pytest

from projects.models import Identity
from tests.support.agent import Agent

SHOP = "https://me:hunter2@github.com/acme/shop.git"


def named(agent, **identity):
    response = agent.post("/api/projects", identity)
    assert response.status_code == 200, response.json()
    return response.json()["name"]


def test_the_first_identity_takes_a_folder_that_exists_and_leaves_the_feed_alone(owner, outsider):
    owner.write("/projects/Shop/db", "PostgreSQL 17")
    feed = owner.call("changes")["changes"]
    assert named(owner, remote=SHOP) == "shop"
    assert named(owner, remote="git@github.com:rival/shop") == "rival-shop"
    assert named(outsider, remote="git@github.com:rival/shop") == "shop"
    assert owner.call("changes")["changes"] == feed
    assert "hunter2" not in str(list(Identity.objects.values()))


def test_two_peoples_clones_at_one_path_differ(owner, teammate):
    for _ in range(2):
        assert named(owner, remote=SHOP, folder="/workspace") == "shop"
        assert named(teammate, remote="git@github.com:acme/blog", folder="/workspace") == "blog"


def test_a_folder_is_the_same_however_its_path_is_spelled(owner):
    spellings = ("C:\\src\\Shop", "c:/src/Shop/", "C:\\src\\\\Shop\\")
    assert {named(owner, folder=folder) for folder in spellings} == {"shop"}


def test_long_names_that_start_alike_stay_apart_and_usable(owner):
    names = {named(owner, remote=f"example.com/{'o' * 300}/{'é' * 300}{n}") for n in range(4)}
    assert len(names) == 4
    for name in names:
        owner.call("merge_projects", old=name, new="all")


def test_a_read_only_token_gets_a_name_and_changes_nothing(owner):
    reader = Agent(owner.access.space, "reader", read_only=True)
    assert named(reader, remote=SHOP, folder="/src/shop") == "shop"
    assert not Identity.objects.exists()
    named(owner, remote="git@github.com:rival/shop")
    assert named(reader, remote=SHOP) == "acme-shop"


def test_a_project_token_learns_of_no_other_project(owner):
    named(owner, remote=SHOP)
    for project in ("shop", "blog"):
        owner.write(f"/projects/{project}/db", "SQLite")
    blogger = Agent(owner.access.space, "blogger", project="blog")
    assert named(blogger, remote=SHOP) == named(blogger, remote="github.com/rival/shop") == "blog"
    assert Identity.objects.count() == 1
    assert [project["name"] for project in blogger.call("projects")["projects"]] == ["blog"]
    for old, new in (("blog", "shop"), ("shop", "blog")):
        assert blogger.refused("merge_projects", old=old, new=new).code == "FORBIDDEN"


@pytest.mark.parametrize("identity", [{}, {"folder": "/"}, {"remote": "https://me:hunter2@example.com"}])
def test_what_names_no_project_is_refused_without_being_quoted(owner, identity):
    response = owner.post("/api/projects", identity)
    assert response.status_code == 400
    assert "hunter2" not in response.text
