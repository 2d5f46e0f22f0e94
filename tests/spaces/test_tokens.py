import re

import pytest

from base.errors import Conflict, InvalidArgument, Unauthorized
from spaces.access import local_access, token_access
from spaces.models import Token
from spaces.tenancy import get_space
from spaces.tokens import create_token, revoke_token


def test_a_token_is_stored_only_as_a_digest(owner):
    assert re.fullmatch(r"mem_[0-9a-f]{32}", owner.token)
    assert owner.token[4:] not in repr(list(Token.objects.values()))


def test_a_revoked_token_is_refused_and_its_successor_is_the_same_actor(owner):
    revoke_token(get_space(), name="owner")
    with pytest.raises(Unauthorized):
        token_access(owner.token)
    assert token_access(create_token(get_space(), name="owner")).actor == owner.access.actor


def test_two_live_tokens_cannot_share_a_name_in_any_case(owner):
    with pytest.raises(Conflict):
        create_token(get_space(), name="OWNER")


def test_a_local_process_cannot_act_under_a_tokens_name(owner):
    with pytest.raises(Conflict):
        local_access(get_space(), actor="owner")


@pytest.mark.parametrize("name", ["env", "local:cli", "User:owner", "oauth:claude", " ", "a\nb"])
def test_a_token_cannot_take_a_reserved_or_unprintable_name(db, name):
    with pytest.raises(InvalidArgument):
        create_token(get_space(), name=name)


def test_the_api_key_is_a_token_for_as_long_as_it_is_set(db, configure):
    configure(api_key="open sesame")
    access = token_access("open sesame")
    assert (access.space.name, access.actor.name) == ("default", "env")
    assert (access.can_write, access.can_purge) == (True, False)

    configure(api_key="")
    for secret in ("open sesame", ""):
        with pytest.raises(Unauthorized):
            token_access(secret)


def test_the_command_prints_the_token_and_nothing_else(installation):
    assert re.fullmatch(r"mem_[0-9a-f]{32}\n", installation.run("token", "create", "cursor", "--read-only"))
    assert installation.run("token", "list") == "cursor\tread\tnever used\n"
    assert installation.attempt("token", "create", "x", "--space", "missing").returncode == 1
