"""Duplicates in the review: which are listed, and merging, superseding and dismissing them."""

import pytest

from tests.support.agent import Agent
from tests.support.review import BACKUPS, items, listed, settle, take_back


@pytest.fixture
def pair(owner, teammate):
    owner.write("/ops/backups", f"# Backups\n\n{BACKUPS}Keys are in the vault.\n", tags=["ops"])
    teammate.write("/notes/copies", f"# Copies\n\n{BACKUPS}Alerts wake Kim.\n")


def test_a_pair_is_listed_with_its_authors_and_what_each_adds(pair, owner):
    owner.write("/lunch", "Lunch is ordered before eleven from the place around the corner.")
    [item] = owner.get("/api/review").json()["items"]
    assert (item["kind"], item["paths"]) == ("duplicate", ["/ops/backups", "/notes/copies"])
    assert [(side["actor"], side["adds"]) for side in item["sides"]] == [
        ("owner", ["Keys are in the vault."]),
        ("teammate", ["Alerts wake Kim."]),
    ]


@pytest.mark.parametrize(
    "notes",
    [
        {"/Templates/a": BACKUPS, "/b": BACKUPS, "/Backup template": BACKUPS},
        {"/daily/2026-03-01": BACKUPS, "/daily/2026-03-02": BACKUPS},
        {"/projects/shop/a": BACKUPS, "/projects/blog/a": BACKUPS},
        {"/a": "To be written.", "/b": "To be written."},
        dict.fromkeys(["/a", "/b"], "![[Map.base#Location]] ![[Trips.base#Cities]]"),
        {f"/{word}": f"---\nabout: |\n  {BACKUPS.replace(chr(10), ' ')}\n---\n{word}" for word in ("a", "b")},
        {f"/servers/n{number}": f"{BACKUPS}Server n{number}" for number in range(15)},
    ],
    ids=["templates", "days", "projects", "stubs", "embeds", "front matter", "filled-in forms"],
)
def test_notes_that_nobody_would_merge_are_not_listed(owner, notes):
    for path, content in notes.items():
        owner.write(path, content)
    assert listed(owner) == []


def test_copies_make_one_pair_each_and_come_in_pages(owner):
    for name in "abcd":
        owner.write(f"/{name}", BACKUPS)
    assert listed(owner) == [["/a", "/b"], ["/a", "/c"], ["/a", "/d"]]
    reply = owner.call("review", limit=1, offset=2)
    assert (reply["total"], reply["items"][0]["paths"]) == (3, ["/a", "/d"])


def test_an_edit_that_ends_the_likeness_makes_the_id_stale(pair, owner):
    [item] = items(owner)
    owner.write("/notes/copies", "Photocopies cost ten cents a page at the front desk.")
    assert owner.refused("settle", id=item["id"], action="merge").code == "NOT_FOUND"
    assert len(owner.listed()) == 2


def test_a_merge_loses_no_line_tag_or_link_and_is_undone_and_redone_as_one(pair, owner):
    owner.edit("/ops/backups", "move", to="/ops/nightly")
    owner.write("/archive/nightly", "A namesake.")
    links = ["[[/ops/backups]]", "[[Backups]]", "[it](nightly.md)", "[[nightly]]"]
    for number, link in enumerate(links):
        owner.write(f"/ops/{number}", link)

    def destinations():
        return {path for number in range(len(links)) for path in owner.read(f"/ops/{number}")["links"]}

    before = owner.read("/notes/copies")["content"]
    reply = settle(owner, "merge")
    merged = owner.read("/notes/copies")
    assert all(merged["content"].count(line) == 1 for line in [*BACKUPS.splitlines(), "Keys are", "Alerts"])
    assert (merged["tags"], owner.listed(trashed=True), listed(owner)) == (["ops"], ["/ops/nightly"], [])
    assert destinations() == {"/notes/copies"}

    undone = take_back(owner, reply)
    assert (owner.read("/notes/copies")["content"], destinations()) == (before, {"/ops/nightly"})
    take_back(owner, undone)
    assert destinations() == {"/notes/copies"}


def test_a_merged_note_that_is_restored_gets_its_links_back(pair, owner):
    owner.write("/index", "[[/ops/backups]]")
    settle(owner, "merge")
    owner.call("restore", path="/ops/backups")
    assert owner.read("/index")["links"] == ["/ops/backups"]


def test_a_merge_keeps_what_the_other_superseded(pair, owner):
    owner.write("/tapes", "Use tapes.")
    owner.write("/ops/backups", owner.read("/ops/backups")["content"], supersedes=["/tapes"])
    settle(owner, "merge")
    assert owner.read("/tapes")["supersededBy"] == "/notes/copies"


def test_front_matter_that_cannot_take_the_aliases_refuses_a_merge(owner):
    owner.write("/a", BACKUPS)
    owner.write("/b", f"---\nkey: [\n---\n{BACKUPS}")
    [item] = items(owner)
    assert "front matter of /b" in owner.refused("settle", id=item["id"], action="merge").message
    assert "key: [" in owner.read(settle(owner, "merge", keep="earlier")["path"])["content"]


def test_a_general_note_takes_in_a_projects_and_only_a_wider_token_may_do_it(owner):
    owner.write("/backups", BACKUPS)
    owner.write("/projects/shop/backups", BACKUPS)
    shop = Agent(owner.access.space, "shop", project="shop")
    [item] = items(shop)
    for action in ("merge", "supersede"):
        for keep in ("earlier", "later"):
            assert shop.refused("settle", id=item["id"], action=action, keep=keep).code == "FORBIDDEN"
    assert settle(owner, "merge")["path"] == "/backups"


@pytest.mark.parametrize(
    ("keep", "kept", "other"),
    [(None, "/notes/copies", "/ops/backups"), ("earlier", "/ops/backups", "/notes/copies")],
)
def test_a_superseded_pair_is_not_listed_until_that_is_undone(pair, owner, keep, kept, other):
    reply = settle(owner, "supersede", keep=keep)
    assert (owner.read(other)["supersededBy"], listed(owner)) == (kept, [])
    take_back(owner, reply)
    assert len(listed(owner)) == 1


@pytest.mark.parametrize("action", ["supersede", "merge", "dismiss"])
def test_a_second_click_changes_nothing(pair, owner, action):
    [item] = items(owner)
    first, second = (owner.post(f"/api/review/{item['id']}", {"action": action}) for _ in range(2))
    assert (first.status_code, second.status_code) == (200, 404)
    assert owner.call("changes")["changes"][0]["id"] == first.json()["changeId"]


def test_a_dismissal_outlasts_moves_and_edits_and_can_be_undone_and_made_again(pair, owner):
    [item] = items(owner)
    reply = settle(owner, "dismiss")
    owner.edit("/ops/backups", "move", to="/backups")
    owner.edit("/backups", "append", content="Really.")
    assert listed(owner) == []
    take_back(owner, reply)
    assert [one["id"] for one in items(owner)] == [item["id"]]
    settle(owner, "dismiss")
    assert (listed(owner), owner.call("trash")["total"]) == ([], 0)


def test_a_limited_token_sees_and_undoes_only_the_dismissals_within_its_limit(pair, owner):
    foreign = settle(owner, "dismiss")
    for name in "ab":
        owner.write(
            f"/projects/shop/{name}", "Lunch is ordered before eleven from the place around the corner."
        )
    for limit in ({"folder": "/projects/shop"}, {"project": "shop"}):
        limited = Agent(owner.access.space, next(iter(limit)), **limit)
        assert take_back(limited, settle(limited, "dismiss"))["reverted"] == ["/projects/shop/b"]
        limited.post("/api/undo", {"changeIds": [foreign["changeId"]]})
        assert listed(owner) == [["/projects/shop/a", "/projects/shop/b"]]


@pytest.mark.parametrize(
    "line",
    ["- Watch the error dashboard for {} minutes", "| Step | Wait |\n|---|---|\n| Watch | {} minutes |"],
)
def test_lines_that_differ_in_a_value_are_named_before_and_after_a_merge(owner, person, line):
    owner.write("/a", f"{BACKUPS}\n{line.format('ten')}\n")
    owner.write("/b", f"{BACKUPS}\n{line.format('twenty')}\n")
    versions = [line.format(value).splitlines()[-1] for value in ("ten", "twenty")]
    [item] = items(owner)
    assert item["differences"] == [versions]
    assert f"Earlier: “{versions[0]}”" in person.get("/review").text
    [warning] = settle(owner, "merge")["warnings"]
    assert all(version in warning for version in versions)


def test_lines_that_only_add_something_are_not_named(pair, owner):
    assert not settle(owner, "merge").get("warnings")
