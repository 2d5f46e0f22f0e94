"""A search with a project finds that project and what is general."""

import pytest

from search.embedding.worker import embed_pending

NOTES = {
    "/projects/shop/testing": "# Testing\n\nRun the tests with `pytest -n 4`. They need Redis on port 6380.",
    "/projects/shop/deployment": "# Deployment\n\nWe deploy to Fly with `fly deploy`, after a tag on main.",
    "/projects/shop/database": "# Database\n\nThe database is PostgreSQL 16. Alembic changes the schema.",
    "/projects/blog/testing": "# Tests\n\nUse `npm test`, which runs Vitest. Playwright checks the pages.",
    "/projects/blog/deployment": "# Deploying\n\nNetlify builds and deploys every push. There is no staging.",
    "/projects/blog/database": "# The database\n\nWe use one SQLite file, which Drizzle reads.",
    "/projects/meter/testing": "# Running tests\n\n`cargo nextest run` does it. Plug the board in first.",
    "/projects/meter/deployment": "# How we deploy\n\nFirmware goes out over the air, in three waves.",
    "/projects/meter/database": "# Database choice\n\nReadings go to an InfluxDB database, for a year.",
    "/practice/testing": "# Testing\n\nWrite a failing test before a fix, and keep tests independent.",
    "/practice/deployment": "# Deployment\n\nNever deploy on a Friday, and always have a way to roll back.",
    "/practice/database": "# Databases\n\nBack up a database before each migration, and try the restore.",
}
QUESTIONS = {
    "testing": "How do I run the tests in this repository?",
    "deployment": "How is this project deployed?",
    "database": "Which database do we use here?",
}
PROJECTS = ("shop", "blog", "meter")
TEXT = "Invoices are numbered without gaps, because the auditors compare every quarter against the ledger."


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_each_projects_own_note_is_first(owner, request, mode):
    if mode == "hybrid":
        request.getfixturevalue("real_model")
    for path, text in NOTES.items():
        owner.write(path, text)
    embed_pending()
    for project in PROJECTS:
        for subject, question in QUESTIONS.items():
            reply = owner.call("search", query=question, project=project)
            assert reply["mode"] == mode
            assert reply["results"][0]["path"] == f"/projects/{project}/{subject}"
            assert {result.get("project") for result in reply["results"]} == {project, None}


def test_the_projects_own_wins_a_near_tie_but_not_against_a_better_answer(owner):
    owner.write("/a/b/note", "Rotate the signing keys monthly.")
    owner.write("/projects/shop/note", "Rotate the signing keys every second week.")
    assert owner.found("rotate signing keys") == ["/a/b/note", "/projects/shop/note"]
    assert owner.found("rotate signing keys", project="shop") == ["/projects/shop/note", "/a/b/note"]
    assert owner.found("rotate keys monthly", project="shop") == ["/a/b/note", "/projects/shop/note"]


def test_other_projects_change_neither_scores_nor_totals(owner):
    owner.write("/projects/shop/invoices", f"{TEXT} Refunds too.")
    owner.write("/invoices", TEXT)

    def searched():
        reply = owner.call("search", query="invoices refunds", project="shop", limit=2)
        return reply["results"], reply["total"]

    before = searched()
    for number in range(5):
        owner.write(f"/projects/blog/refunds-{number}", "# Refunds of invoices")
    assert searched() == before


def test_a_moved_note_is_found_in_its_new_project_at_once_also_with_a_filter(owner):
    owner.write("/projects/shop/invoices", TEXT, tags=["money"])
    for project, other in [("shop", "blog"), ("blog", "shop")]:
        assert owner.found("invoices", project=project, tags=["money"]) == [f"/projects/{project}/invoices"]
        assert owner.found("invoices", project=other, tags=["money"]) == []
        owner.edit(f"/projects/{project}/invoices", "move", to=f"/projects/{other}/invoices")


def test_no_duplicate_warning_or_related_note_points_into_another_project(owner):
    owner.write("/projects/blog/invoices", TEXT)
    assert "warnings" not in owner.write("/projects/shop/invoices", TEXT)
    assert "/projects/shop/invoices" in owner.write("/invoices", TEXT)["warnings"][0]
    assert "like /invoices." in owner.write("/projects/meter/invoices", TEXT)["warnings"][0]
    related = owner.call("related", path="/projects/shop/invoices")["results"]
    assert [result["path"] for result in related] == ["/invoices"]
    assert len(owner.call("related", path="/invoices")["results"]) == 3


def test_this_repository_says_where_to_look_and_not_what_for(owner, real_model):
    owner.write("/projects/shop/ci", "# Checks\n\nEvery push runs pytest and then the linter.")
    owner.write("/practice/tests", "# Tests\n\nRun the tests before you push, in every repository.")
    owner.write("/repositories", "# Repositories\n\nEach repository has a README, and this project list.")
    embed_pending()
    question = "How do I run the tests in this repository?"
    assert owner.found(question, project="shop")[0] == "/projects/shop/ci"
    assert owner.found(question)[0] == "/practice/tests"
    assert owner.found('"this project"', project="shop") == ["/repositories"]
