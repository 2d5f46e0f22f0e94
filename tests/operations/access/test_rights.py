"""Every operation that manages access is called with its example, by those who may and those who may not."""

import pytest
from django.contrib.auth.models import User

from base.errors import Forbidden
from operations.core.operation import run
from spaces.access import grant_access, local_access, manager_access, user_access
from spaces.grants import create_grant, find_secret, redeem
from spaces.models import Grant, GrantSecret, Member, OAuthClient, Space, Token
from spaces.passwords import set_password
from spaces.tenancy import create_space, get_space
from spaces.users import get_owner
from tests.support.agent import OPERATIONS, Agent
from tests.support.pages import member

MANAGING = {
    name: operation
    for name, operation in OPERATIONS.items()
    if operation.perform.__module__.startswith("operations.access.")
}
# A member may use these on their own account and their own apps.
PERSONAL = {"own_account", "change_password", "list_apps", "disconnect_app"}
CHANGING = {name for name in MANAGING if not name.startswith(("list_", "read_", "own_"))}
ADDRESS = "http://localhost/mcp"


@pytest.fixture
def callers(db, settings):
    """An access of each kind, in a space that holds what the examples name."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    space = create_space("shop")
    owner, editor = get_owner(), member("editor", Member.Role.READER, space)
    for user in (owner, editor):
        set_password(user, "the-old-password")
    connect_app(space, editor, "Claude")
    return {
        "owner": user_access(owner, space),
        "member": user_access(editor, space),
        "command": manager_access(space),
        "token": Agent(space, "cursor", allow_purge=True).access,
        "the owner's app": connect_app(space, owner, "ChatGPT"),
        "memory mcp": local_access(space),
    }


def connect_app(space, user, name):
    client = OAuthClient.objects.create(client_id=name, name=name, redirect_uris=[])
    asked = {"resource": ADDRESS, "code": name, "redirect_uri": "http://localhost/", "code_challenge": ""}
    create_grant(space, user, client, read_only=False, **asked)
    redeem(
        find_secret(name, GrantSecret.Kind.CODE),
        access_token=f"{name} access",
        refresh_token=f"{name} refresh",
    )
    return grant_access(f"{name} access", url=ADDRESS)


def stored():
    return [list(model.objects.order_by("pk").values()) for model in (Grant, Member, Space, Token, User)]


@pytest.mark.parametrize("name", sorted(MANAGING))
@pytest.mark.parametrize("caller", ["owner", "member", "command", "token", "the owner's app", "memory mcp"])
def test_access_is_managed_by_people_and_commands_and_never_by_agents(callers, caller, name):
    operation, before = MANAGING[name], stored()
    allowed = caller in ("owner", "member" if name in PERSONAL else "command")
    if allowed:
        run(operation, callers[caller], operation.example)
    else:
        with pytest.raises(Forbidden):
            run(operation, callers[caller], operation.example)
    assert (stored() != before) == (allowed and name in CHANGING)


def test_a_command_that_manages_access_does_not_become_an_actor(db):
    run(MANAGING["create_token"], manager_access(get_space()), {"name": "cursor"})
    assert [actor.name for actor in get_space().actors.all()] == ["cursor"]
