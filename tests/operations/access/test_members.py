"""Changing roles, removing members and deleting accounts."""

import pytest

from base.errors import InvalidArgument, NotFound, Unauthorized
from operations.access.members import add_member, change_role, delete_account, list_accounts, remove_member
from operations.core.operation import run
from spaces.access import grant_access, manager_access, user_access
from spaces.models import Member
from spaces.tenancy import create_space, get_space
from tests.operations.access.test_rights import ADDRESS, connect_app
from tests.support.agent import OPERATIONS
from tests.support.pages import member


def manage(operation, **arguments):
    return run(operation, manager_access(get_space()), arguments)


def roles():
    return {account.name: account.roles for account in manage(list_accounts).accounts}


@pytest.fixture
def editor(db):
    return member("editor", Member.Role.WRITER)


def test_a_removed_member_keeps_their_account_and_only_adding_lets_them_in_again(editor):
    manage(remove_member, name="editor")
    for operation, more in ((change_role, {"role": "reader"}), (remove_member, {})):
        with pytest.raises(NotFound, match="not a member of default"):
            manage(operation, name="editor", **more)
    assert roles() == {"editor": {}}
    manage(add_member, name="editor", role="writer")
    manage(change_role, name="Editor", role="reader")
    assert roles() == {"editor": {"default": "reader"}}


def test_a_deleted_account_loses_every_space_and_app_and_its_writing_keeps_its_name(owner, editor):
    Member.objects.create(space=(shop := create_space("shop")), user=editor, role=Member.Role.READER)
    connect_app(shop, editor, "Claude")
    run(OPERATIONS["write"], user_access(editor, get_space()), {"path": "/note", "content": "x"})
    manage(delete_account, name="editor")
    assert (roles(), Member.objects.count()) == ({}, 0)
    with pytest.raises(Unauthorized):
        grant_access("Claude access", url=ADDRESS)
    assert owner.call("history")["changes"][0]["actor"] == "user:editor"


def test_the_owner_cannot_be_deleted(db):
    with pytest.raises(InvalidArgument):
        manage(delete_account, name="owner")
