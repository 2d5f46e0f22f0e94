"""The pages for members, accounts, spaces and tokens, with forms that have gone stale."""

import pytest

from spaces.access import role_in, token_access
from spaces.models import Member, Space
from spaces.passwords import check_login
from spaces.tenancy import create_space, get_space
from spaces.tokens import create_token, list_tokens, revoke_token
from spaces.users import find_user
from tests.support.agent import Agent
from tests.support.crawling import Elements, values_in
from tests.support.pages import logged_in, member

PASSWORD = "a password of some length"


@pytest.fixture
def editor(db):
    return member("editor", Member.Role.READER)


def form_actions(page):
    return {attributes.get("action") for tag, attributes in Elements(page).found if tag == "form"}


def test_a_stale_role_button_does_not_let_a_removed_member_in_again(person, editor):
    assert "/s/default/settings/members/role" in form_actions(person.get("/settings/members"))
    promotion = {"name": "editor", "role": "writer"}
    person.post("/settings/members/role", promotion)
    assert role_in(get_space(), editor) == "writer"
    assert "Other accounts" in person.post("/settings/members/remove", {"name": "editor"}, follow=True).text
    assert person.post("/settings/members/role", promotion).status_code == 404
    assert role_in(get_space(), editor) is None


def test_someone_who_is_left_without_a_space_can_log_out(person, editor):
    person.post("/settings/members/remove", {"name": "editor"})
    assert "/logout" in form_actions(logged_in(editor).get("/"))


def test_the_owner_resets_a_password_which_ends_its_logins(person, editor):
    theirs, address = logged_in(editor), "/settings/members/account?name=editor"
    assert "differ" in person.post(address, {"password": PASSWORD, "again": "another"}).text
    assert theirs.post(address, {"password": PASSWORD}).status_code == 403
    assert "logins have ended" in person.post(address, {"password": PASSWORD}, follow=True).text
    assert check_login("editor", PASSWORD, address="") == editor
    assert theirs.get("/tags")["Location"].startswith("/login")


def test_the_owners_own_password_cannot_be_reset_without_the_current_one(person):
    answer = person.post("/settings/members/account?name=owner", {"password": PASSWORD})
    assert answer["Location"] == "/s/default/settings/password"
    assert not find_user("owner").has_usable_password()


def test_the_owner_deletes_an_account(person, editor):
    person.post("/settings/members/delete", {"name": "editor"})
    assert find_user("editor") is None
    assert person.get("/settings/members/account?name=editor").status_code == 404


def test_a_member_sees_their_role_in_each_space(editor):
    Member.objects.create(space=create_space("shop"), user=editor, role=Member.Role.WRITER)
    page = logged_in(editor).get("/settings", follow=True).text
    assert "You are a reader of default" in page
    assert 'shop</a></th><td class="end">Writer' in page


def test_a_form_from_before_a_rename_acts_on_its_own_space_and_not_on_the_names_next_holder(person):
    first = create_space("shop")
    renamed = person.post("/s/shop/settings/spaces/rename", {"name": "store"})
    assert renamed["Location"] == "/s/store/settings/spaces"
    create_space("shop")
    stale = person.post("/s/shop/settings/spaces/delete", {"name": "shop", "in_space": first.pk})
    assert stale.status_code == 400
    assert Space.objects.filter(name__in=["shop", "store"]).count() == 2


def test_only_the_owner_deletes_a_space(person):
    writer = logged_in(member("writer", Member.Role.WRITER, create_space("shop")))
    assert writer.post("/s/shop/settings/spaces/delete", {"name": "shop"}).status_code == 403
    page = person.post("/s/shop/settings/spaces/delete", {"name": "shop"}, follow=True).text
    assert "Deleted the space shop, which held 1 membership." in page
    assert "cannot be renamed or deleted" in page


def test_a_stale_revoke_button_leaves_a_later_token_of_that_name(person):
    create_token(space := get_space(), name="cursor")
    shown = {"name": "cursor", "id": list_tokens(space).get().pk}
    assert f'name="id" value="{shown["id"]}"' in person.get("/settings").text
    revoke_token(space, name="cursor")
    secret = create_token(space, name="cursor")
    assert person.post("/settings/revoke", shown).status_code == 409
    assert token_access(secret).actor.name == "cursor"


def test_the_tokens_page_links_to_the_reference_of_the_api(person):
    assert 'href="/api/docs"' in person.get("/settings").text


def test_a_space_that_has_got_more_than_the_page_said_is_not_deleted(person):
    agent, person.space = Agent(create_space("shop"), "agent"), "shop"
    (holding,) = values_in(person.get("/settings/spaces"), "holding")
    for change in ("relations", "deleteRelations", "relations"):
        agent.call("graph_update", **{change: [{"from": "a", "to": "b", "relationType": "has"}]})
    answer = person.post("/settings/spaces/delete", {"name": "shop", "holding": holding})
    assert (answer.status_code, "it now holds 1 relation, 1 token" in answer.text) == (409, True)
