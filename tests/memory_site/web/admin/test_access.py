"""Spaces, members and tokens."""

import re

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session

from base.errors import Unauthorized
from spaces.access import token_access
from spaces.models import Member
from spaces.passwords import check_login
from tests.support.agent import Agent
from tests.support.pages import member

SPACES, MEMBERS, TOKENS = "spaces/space/", "spaces/member/", "spaces/token/"


def test_a_tokens_secret_is_shown_once_and_stored_nowhere(owner, admin):
    form = admin(f"{TOKENS}add/")
    added, clicked_again = (form.press("Save", name="cursor", rights="read") for _ in range(2))
    [secret] = re.findall(r"mem_\w+", added.text)
    assert secret in clicked_again.text
    assert not token_access(secret).can_write
    assert secret not in admin(TOKENS).follow("cursor").html
    assert not Session.objects.filter(session_data__contains=secret)
    assert "no-store" in added.response["Cache-Control"]


def test_revoking_asks_first_and_spares_a_later_token_of_that_name(owner, admin):
    first = Agent(owner.access.space, "cursor")
    first.write("/plan", "Ship")
    page = admin(TOKENS).follow("cursor")
    asked = page.follow("Revoke…")
    assert asked.press("Revoke").notices == ["Revoked the token cursor."]
    with pytest.raises(Unauthorized):
        token_access(first.token)
    second = Agent(owner.access.space, "cursor")
    second.call("delete", path="/plan")
    assert "revoked already" in asked.press("Revoke", once="later").notices[0]
    assert token_access(second.token)
    assert page.follow("History").events == [("Created", "cursor")]


def test_a_space_is_added_and_renamed(owner, admin):
    assert admin(f"{SPACES}add/").press("Save", name="shop").rows == ["default", "shop"]
    assert "exists already" in admin(SPACES).follow("shop").press("Save", name="Default").text
    assert admin(SPACES).follow("shop").press("Save", name="store").rows == ["default", "store"]
    default = admin(SPACES).follow("default")
    assert not default.offers("Save")
    assert "Destroy" not in default.text


def test_destroying_a_space_says_what_goes_and_takes_its_name(owner, outsider, admin):
    name = outsider.access.space.name
    outsider.write("/plan", "Ship")
    asked = admin(SPACES).follow(name).follow("Destroy the space…")
    assert "It holds 1 document, 1 token." in asked.text
    assert "not its name" in asked.press("Destroy the space", typed="other").text
    outsider.write("/second", "Ship")
    asked = asked.press("Destroy the space", typed=name)
    assert "It holds 2 documents" in asked.text
    assert asked.press("Destroy the space", typed=name).rows == ["default"]


def test_a_member_is_added_and_gets_another_role_and_password(owner, admin):
    admin(f"{MEMBERS}add/").press("Save", name="Editor", role="reader", password="the first one")
    assert "already" in admin(f"{MEMBERS}add/").press("Save", name="editor", role="writer").text
    form = admin(MEMBERS).follow("editor")
    assert form.press("Save", role="writer", new_password="short").response.status_code == 400
    assert Member.objects.get().role == "reader"
    form.press("Save", role="writer", new_password="the second one")
    assert Member.objects.get().role == "writer"
    assert check_login("editor", "the second one", address="")


def test_a_removed_member_keeps_their_account_and_no_stale_form_lets_them_in(owner, admin):
    member("editor", "reader")
    form = admin(MEMBERS).follow("editor")
    form.follow("Remove from the space…").press("Remove from the space")
    assert form.press("Save", role="writer").notices == ["There is no such member, or not any more."]
    assert not Member.objects.exists()
    assert User.objects.filter(username="editor").exists()


def test_an_account_is_deleted_after_a_question(owner, admin):
    member("editor", "reader")
    asked = admin(MEMBERS).follow("editor").follow("Delete the account…")
    assert "its role in: default" in asked.text
    asked.press("Delete the account")
    assert not User.objects.filter(username="editor").exists()
