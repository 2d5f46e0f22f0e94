"""Documents, versions and attachments. They also stand for what all kinds share."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from documents.models import Document, Version
from operations.core.operation import observers

LIST = "documents/document/"


@pytest.fixture
def plan(owner, admin):
    owner.write("/plan", "Ship on Friday\n", tags=["ops"])
    return admin(LIST).follow("/plan")


def history(agent, path):
    return [(change["action"], change["actor"]) for change in agent.call("history", path=path)["changes"]]


def test_a_save_makes_a_version_and_is_found(owner, plan):
    assert plan.press("Save", text="Ship on Monday\r\n").notices == ["Saved /plan."]
    assert owner.read("/plan")["content"] == "Ship on Monday\n"
    assert owner.read("/plan")["tags"] == ["ops"]
    assert history(owner, "/plan") == [("updated", "user:owner"), ("created", "owner")]
    assert (owner.found("Monday"), owner.found("Friday")) == (["/plan"], [])


def test_a_save_is_one_call_for_the_health_page(plan):
    calls = []
    observers.append(calls.append)
    try:
        plan.press("Save", text="Ship on Monday")
    finally:
        observers.remove(calls.append)
    assert [call.operation for call in calls] == ["write"]


@pytest.mark.parametrize("content", ["Ship\n", "\ufeff\nShip\r\non\rFriday <b>&amp;", "# Plan\n\n#ops  \n\n"])
def test_saving_an_untouched_form_makes_no_version(owner, admin, content):
    owner.write("/plan", content, title="Plän", metadata={"a": 1.0})
    saved = admin(LIST).follow("/plan").press("Save")
    assert (saved.notices, saved.offers("Undo")) == (["There was nothing to save."], False)
    assert Version.objects.count() == 1


def test_given_fields_are_set_and_taken_away_and_an_agents_other_one_stays(owner, plan):
    owner.edit("/plan", "set", type="note")
    plan.press("Save", title="Launch", tags="")
    assert [owner.read("/plan")[name] for name in ("title", "tags", "type")] == ["Launch", [], "note"]


def test_an_upload_asks_before_it_replaces_a_file_that_the_form_has_not_shown(owner, admin):
    owner.call("save_attachment", path="/a.txt", content=b"first")
    page = admin("attachments/attachment/").follow("/a.txt")
    owner.call("save_attachment", path="/a.txt", content=b"theirs")
    asked = page.press("Save", new_file=SimpleUploadedFile("mine.txt", b"mine"))
    assert "nothing was saved" in asked.text
    assert page.press("Save").notices == ["There was nothing to save."]
    assert asked.press("Save", new_file=SimpleUploadedFile("mine.txt", b"mine")).notices == ["Saved /a.txt."]


def test_an_edit_with_a_move_is_one_change_that_undo_takes_back(owner, plan):
    saved = plan.press("Save", new_path="/done/plan", text="Shipped")
    assert owner.found("shipped") == ["/done/plan"]
    assert [change["actor"] for change in owner.call("changes")["changes"]] == ["user:owner", "owner"]
    assert saved.press("Undo").rows == ["/plan"]
    assert owner.read("/plan")["content"] == "Ship on Friday\n"


def test_a_document_is_added_to_the_chosen_space(owner, outsider, admin):
    form = {"space_name": outsider.access.space.pk, "new_path": "plan", "text": "Ship"}
    assert admin(f"{LIST}add/").press("Save", **form).notices == ["Added /plan."]
    assert (owner.found("ship"), outsider.found("ship")) == ([], ["/plan"])
    assert "exists already" in admin(f"{LIST}add/").press("Save", **form | {"text": "Other"}).text


@pytest.mark.parametrize("changes", [{"new_path": "/../out"}, {"new_path": "/taken"}, {"metadata": "[1]"}])
def test_a_refusal_shows_on_the_form_and_changes_nothing(owner, plan, changes):
    owner.write("/taken", "Mine")
    refused = plan.press("Save", text="My draft", **changes)
    assert (refused.response.status_code, refused.value("text")) == (400, "My draft")
    assert Version.objects.count() == 2


def test_a_stale_form_keeps_an_agents_move_and_fields(owner, plan):
    owner.edit("/plan", "move", to="/later")
    owner.edit("/later", "set", title="Later")
    owner.write("/plan", "Another plan")
    assert plan.press("Save", text="Ship on Monday").notices == ["Saved /later."]
    assert (owner.read("/later")["content"], owner.read("/later")["title"]) == ("Ship on Monday", "Later")
    assert owner.read("/plan")["content"] == "Another plan"


def test_an_agents_edit_is_replaced_only_after_it_has_been_shown(owner, plan):
    owner.edit("/plan", "append", content="Tell the harbour")
    asked = plan.press("Save", text="Ship on Monday")
    assert "nothing was saved" in asked.text
    assert "Tell the harbour" in asked.text
    owner.edit("/plan", "append", content="Pay the crew")
    asked = asked.press("Save")
    assert "Pay the crew" in asked.text
    assert "Pay the crew" in owner.read("/plan")["content"]
    asked.press("Save")
    assert owner.read("/plan")["content"] == "Ship on Monday"


def test_a_form_that_is_sent_again_after_back_saves_once(plan):
    plan.press("Save", text="Ship on Monday")
    assert plan.press("Save", text="Ship on Monday", once="later").notices == ["There was nothing to save."]
    assert Version.objects.count() == 2


def test_a_save_never_takes_a_document_out_of_the_trash(owner, admin, plan):
    owner.call("delete", path="/plan")
    refused = plan.press("Save", text="My draft")
    assert "in the trash" in refused.text
    assert refused.value("text") == "My draft"
    assert owner.listed() == []
    trashed = admin(LIST).follow("/plan")
    assert not trashed.offers("Save")
    assert "Ship on Friday" in trashed.text
    trashed.press("Restore from the trash")
    refused.press("Save")
    assert owner.read("/plan")["content"] == "My draft"


def test_the_draft_of_a_destroyed_document_can_be_added_anew(owner, plan):
    owner.call("delete", path="/plan", permanent=True)
    rescued = plan.press("Save", text="My draft")
    assert "is gone" in rescued.text
    assert owner.listed() == []
    rescued.press("Save")
    assert owner.read("/plan")["content"] == "My draft"


def test_only_deletions_that_happened_are_reported(owner, admin, plan):
    assert plan.follow("History").events == [("Created", "owner")]
    assert plan.press("Move to the trash").notices == ["Moved /plan to the trash."]
    assert history(owner, "/plan")[0] == ("deleted", "user:owner")
    again = plan.press("Move to the trash", once="later")
    assert again.notices == ["/plan is in the trash already, and stayed unchanged."]
    owner.write("/other", "Text")
    assert admin(LIST).act_on_all("delete_selected").notices[1:] == ["Moved /other to the trash."]


def test_an_action_is_one_change_in_each_space(owner, outsider, admin, plan):
    for agent, path in ((outsider, "/plan"), (owner, "/second")):
        agent.write(path, "Ship on Friday")
    deleted = admin(LIST).act_on_all("delete_selected")
    assert deleted.notices == [
        "Moved 2 documents to the trash. That was in the space default, which is a change of its own.",
        "Moved /plan to the trash. That was in the space elsewhere, which is a change of its own.",
    ]
    deleted.press("Undo")
    assert (owner.listed(), outsider.listed()) == (["/plan", "/second"], [])
    admin(LIST).act_on_all("restore")
    assert [action for action, _ in history(outsider, "/plan")] == ["restored", "deleted", "created"]


def test_an_action_on_too_many_is_refused(owner, admin, plan, monkeypatch):
    monkeypatch.setattr("memory_site.web.admin.acting.MOST_AT_ONCE", 1)
    owner.write("/second", "Text")
    assert admin(LIST).act_on_all("delete_selected").notices == ["Choose 1 at most. Nothing was changed."]
    assert len(owner.listed()) == 2


def test_destroying_asks_first_and_does_no_more_than_it_said(owner, admin, plan):
    assert "not in the trash" in admin(LIST).act_on_all("destroy").notices[0]
    owner.call("delete", path="/plan")
    asked = admin(LIST).act_on_all("destroy")
    assert "/plan is destroyed, with its whole history up to version 2" in asked.text
    owner.write("/plan", "New work")
    owner.call("delete", path="/plan")
    asked = asked.press("Destroy for good")
    assert "up to version 4" in asked.text
    assert Document.objects.exists()
    done = asked.press("Destroy for good")
    assert (done.notices[0], done.offers("Undo"), done.rows) == ("Destroyed the document.", False, [])
    assert "Backups" in done.notices[-1]
    assert admin("documents/version/").follow("/plan").follow("History").events == [("Purged", "user:owner")]


def test_content_is_searched_and_filters_narrow(owner, outsider, admin, plan):
    outsider.write("/projects/shop/notes", "Nothing on Friday")
    assert admin(f"{LIST}?q=ship+friday").rows == ["/plan"]
    for choice in ("shop", outsider.access.space.name):
        assert admin(LIST).follow(choice).rows == ["/projects/shop/notes"]
    assert admin(LIST).follow("In the trash").rows == admin(f"{LIST}?project=unknown").rows == []


def test_a_version_is_read_and_restored_but_never_edited(owner, person, plan):
    owner.write("/plan", "Ship on Monday\n")
    first = plan.follow("History").follow("Version 1 of /plan")
    assert "Ship on Friday" in first.text
    assert not first.offers("Save")
    assert first.press("Restore this version").notices == ["Restored version 1 of /plan."]
    assert owner.read("/plan")["content"] == "Ship on Friday\n"
    assert first.press("Restore this version", once="later").notices == ["It is like that already."]
    for page in ("change", "delete"):
        assert person.post(first.address.replace("change", page), {"post": "yes"}).status_code == 403


def test_times_are_in_the_readers_zone(person, admin, plan):
    Version.objects.update(at="2026-03-01T20:30:00Z")
    person.cookies["memory_zone"] = "Asia/Tokyo"
    for page in (admin("documents/version/"), plan.follow("History")):
        assert "March 2, 2026, 5:30 a.m." in page.text


def test_an_attachment_is_added_replaced_moved_and_destroyed(owner, person, admin):
    files = "attachments/attachment/"
    admin(f"{files}add/").press("Save", path="/a.txt", file=SimpleUploadedFile("x", b"one"))
    taken = admin(f"{files}add/").press("Save", path="/a.txt", file=SimpleUploadedFile("x", b"other"))
    assert "exists already" in taken.text
    assert admin(files).follow("/a.txt").press("Save").notices == ["There was nothing to save."]
    admin(files).follow("/a.txt").press("Save", path="/b.txt", new_file=SimpleUploadedFile("x", b"two"))
    assert owner.get("/api/files/b.txt").getvalue() == b"two"
    events = admin(files).follow("/b.txt").follow("History").events
    assert events == [(action, "user:owner") for action in ("Moved", "Updated", "Created")]
    admin(files).act_on_all("delete_selected").act_on_all("destroy").press("Destroy for good")
    assert (admin(files).rows, owner.call("trash")["total"]) == ([], 0)


def test_the_trashed_one_of_two_attachments_at_a_path_is_destroyed(owner, admin):
    for path in ("/a.txt", "/b.txt"):
        owner.call("save_attachment", path=path, content=path.encode())
    owner.call("delete_attachment", path="/a.txt")
    owner.call("move_attachment", path="/b.txt", to="/a.txt")
    admin("attachments/attachment/").act_on_all("destroy").press("Destroy for good")
    assert (owner.get("/api/files/a.txt").getvalue(), owner.call("trash")["total"]) == (b"/b.txt", 0)
