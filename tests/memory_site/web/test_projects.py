"""The pages of projects, and the project filter of the other pages."""

import pytest
from django.test import Client

from memory_site.web.projects import SHOWN_TASKS
from tests.support.crawling import Elements, links_in, row_texts, values_in


@pytest.fixture
def stocked(owner):
    owner.write("/style", "# Tests everywhere")
    owner.call("log", name="Tests everywhere")
    for name, word in (("shop", "zebra"), ("blog", "quokka")):
        owner.call("name_project", remote=f"git@example.com:acme/{name}.git")
        owner.write(f"/projects/{name}/tests", f"# Tests {word}")
        owner.call("log", name=f"Mended tests {word}", project=name)
        owner.call("task", activeTask=f"Ship {word}", nextSteps=[f"Tag {word}"], project=name)


def main_of(response):
    assert response.status_code == 200
    return response.text.split("<main")[-1].partition("</main>")[0]


def names(owner):
    return [project["name"] for project in owner.call("projects")["projects"]]


def test_the_list_shows_each_project_with_its_task_the_latest_first(stocked, person):
    assert [row.partition(" 1 document 1 entry")[0] for row in row_texts(person.get("/projects"))] == [
        "blog Planning Ship quokka",
        "shop Planning Ship zebra",
    ]


def test_an_empty_list_says_how_a_project_comes_about(person):
    assert "starts in a repository" in person.get("/projects").text


def test_a_projects_page_shows_its_own_task_work_notes_and_briefing(stocked, owner, person):
    answer = person.get("/projects/Shop")
    page = main_of(answer)
    assert all(text in page for text in ("Ship zebra", "Tag zebra", "Mended tests zebra", "Tests zebra"))
    assert "quokka" not in page
    assert answer.context["briefing"].text == owner.call("context", project="shop", query="shop")["text"]


@pytest.mark.parametrize("address", ["/?", "/search?q=tests&", "/log?", "/log/panel?", "/context?"])
def test_a_filter_shows_the_project_and_what_is_general(stocked, person, address):
    page = main_of(person.get(f"{address}project=shop"))
    assert ("zebra" in page, "everywhere" in page, "quokka" in page) == (True, True, False)
    assert "quokka" in main_of(person.get(address))


def test_the_home_page_keeps_its_filter_as_it_refreshes(stocked, person):
    fetched = [tag["hx-get"] for _, tag in Elements(person.get("/?project=shop")).found if "hx-get" in tag]
    assert sorted(one.partition("?")[0] for one in fetched if "project=shop" in one) == [
        "/s/default",
        "/s/default/log/panel",
        "/s/default/task/panel",
    ]


@pytest.mark.parametrize(
    ("to", "said", "left"),
    [("Store", "Renamed shop to store", ["blog", "store"]), ("blog", "Merged shop into blog", ["blog"])],
)
def test_a_project_is_renamed_or_merged_and_the_notice_undoes_it(stocked, owner, person, to, said, left):
    before = owner.listed()
    answer = person.post("/projects/shop/merge", {"to": to}, follow=True)
    assert (said in answer.text, names(owner)) == (True, left)
    assert person.post("/projects/shop/merge", {"to": to}).status_code == 404

    [change] = values_in(answer, "changeIds")
    starts = ["/", f"/changes/{change}", f"/undo?changeIds={change}"]
    links = {link for start in starts for link in links_in(person.get(start), start)}
    assert [link for link in links if person.get(link, follow=True).status_code != 200] == []

    person.post("/undo", {"changeIds": change})
    assert (names(owner), owner.listed()) == (["blog", "shop"], before)


def test_a_bad_name_or_a_reader_changes_nothing(stocked, owner, person, reader):
    assert [person.post("/projects/shop/merge", {"to": to}).status_code for to in ("", "a/b", "shop")] == [
        400
    ] * 3
    assert reader.post("/projects/shop/merge", {"to": "store"}).status_code == 403
    assert "Rename" not in reader.get("/projects/shop").text
    assert names(owner) == ["blog", "shop"]


def test_the_task_panel_shows_a_few_open_tasks_and_the_steps_of_the_newest(stocked, owner, person):
    owner.call("task", activeTask="Finished", status="COMPLETED", project="old")
    owner.call("task", activeTask="Tidy up", nextSteps=["Sweep"])
    page = person.get("/task/panel").text
    shown = [text for text in ("Sweep", "Ship zebra", "Ship quokka", "Tag zebra", "Finished") if text in page]
    assert shown == ["Sweep", "Ship zebra", "Ship quokka"]
    assert "quokka" not in person.get("/task/panel?project=shop").text
    for number in range(SHOWN_TASKS):
        owner.call("task", activeTask="More", project=f"p{number}")
    assert "3 more" in person.get("/task/panel").text


def test_the_demo_has_two_projects(db):
    assert [row.split()[0] for row in row_texts(Client().get("/demo/projects"))] == [
        "tidepool",
        "skipper-app",
    ]
    assert "One berth, one boat" in main_of(Client().get("/demo/projects/tidepool"))
