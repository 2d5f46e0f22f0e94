"""Django's admin changes documents as an agent would: with versions, and a true index."""

import pytest

from documents.models import Document, Version

LIST = "/admin/documents/document/"


@pytest.fixture
def plan(owner):
    owner.write("/plan", "Ship on Friday\n", tags=["ops"])
    return Document.objects.get()


def save(person, document, **changes):
    address = f"{LIST}{document.pk}/change/"
    form = person.get(address).context["adminform"].form
    fields = {field.name: field.value() for field in form}
    return person.post(address, fields | changes)


def history(agent, path):
    return [(change["action"], change["actor"]) for change in agent.call("history", path=path)["changes"]]


def test_a_save_makes_a_version_and_is_found(owner, person, plan):
    assert save(person, plan, text="Ship on Monday\r\n").status_code == 302
    assert owner.read("/plan")["content"] == "Ship on Monday\n"
    assert owner.read("/plan")["tags"] == ["ops"]
    assert history(owner, "/plan") == [("updated", "user:owner"), ("created", "owner")]
    assert (owner.found("Monday"), owner.found("Friday")) == (["/plan"], [])


def test_saving_an_untouched_form_makes_no_version(owner, person, plan):
    assert save(person, plan).status_code == 302
    assert Version.objects.count() == 1


def test_a_new_path_is_a_move(owner, person, plan):
    save(person, plan, new_path="/done/plan")
    assert history(owner, "/done/plan")[0] == ("moved", "user:owner")
    assert owner.found("Friday") == ["/done/plan"]


def test_a_document_is_added_to_the_chosen_space(owner, outsider, person):
    form = {"space_name": outsider.access.space.pk, "new_path": "plan", "text": "Ship", "opened_version": 0}
    assert person.post(f"{LIST}add/", form).status_code == 302
    assert (owner.found("ship"), outsider.found("ship")) == ([], ["/plan"])


@pytest.mark.parametrize(
    "changes", [{"new_path": "/../out"}, {"opened_version": 7}, {"given_fields": '{"path": "/other"}'}]
)
def test_a_refusal_shows_on_the_form_and_changes_nothing(owner, person, plan, changes):
    response = save(person, plan, text="My draft", **changes)
    assert response.context["errors"]
    assert "My draft" in response.text
    assert Version.objects.count() == 1


def test_deleting_goes_to_the_trash(owner, person, plan):
    person.post(f"{LIST}{plan.pk}/delete/", {"post": "yes"})
    assert history(owner, "/plan")[0] == ("deleted", "user:owner")
    assert (owner.listed(trashed=True), owner.found("Friday")) == (["/plan"], [])


def test_bulk_actions_make_versions_in_each_space(owner, outsider, person, plan):
    outsider.write("/plan", "Ship on Friday")
    chosen = {"_selected_action": list(Document.objects.values_list("pk", flat=True)), "post": "yes"}
    person.post(LIST, chosen | {"action": "delete_selected"})
    assert owner.found("Friday") == outsider.found("Friday") == []
    person.post(LIST, chosen | {"action": "restore"})
    for agent in (owner, outsider):
        assert [action for action, _ in history(agent, "/plan")] == ["restored", "deleted", "created"]
        assert agent.found("Friday") == ["/plan"]


def test_history_cannot_be_edited(person, plan):
    address = f"/admin/documents/version/{Version.objects.get().pk}"
    assert person.get(f"{address}/change/").status_code == 200
    for page in ("change", "delete"):
        assert person.post(f"{address}/{page}/", {"post": "yes"}).status_code == 403
