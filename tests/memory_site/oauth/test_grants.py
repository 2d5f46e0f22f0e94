import base64
from datetime import timedelta

import pytest
from django.utils import timezone

from base.errors import Unauthorized
from operations.access.members import remove_member
from operations.core.operation import run
from spaces import grants
from spaces.access import manager_access
from spaces.models import Grant, GrantSecret, Member, OAuthClient
from spaces.tenancy import create_space, get_space
from spaces.users import get_owner
from tests.support.oauth import ORIGIN, App, access_of, web
from tests.support.pages import logged_in, member

pytestmark = pytest.mark.django_db


@pytest.fixture
def wait(monkeypatch):
    def pass_time(**span):
        later = timezone.now() + timedelta(**span)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return pass_time


def error_of(answer):
    assert answer.status_code in (400, 401), answer.content
    return answer.json()["error"]


def works(tokens, *where):
    try:
        return bool(access_of(tokens, *where))
    except Unauthorized:
        return False


def test_a_reused_code_is_refused_and_ends_what_it_gave(person):
    app = App()
    code = app.code(person)
    tokens = app.redeem(code).json()
    assert works(tokens)
    assert error_of(app.redeem(code)) == "invalid_grant"
    assert not works(tokens)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_verifier": "w" * 43}, "invalid_grant"),
        ({"code_verifier": "é\x00"}, "invalid_grant"),
        ({"code_verifier": None}, "invalid_request"),
        ({"redirect_uri": "https://claude.ai/other"}, "invalid_request"),
        ({"resource": f"{ORIGIN}/mcp/graph"}, "invalid_target"),
        ({"resource": "https://elsewhere.example/mcp"}, "invalid_target"),
        ({"client_id": "unknown"}, "invalid_client"),
        ({"grant_type": "password"}, "unsupported_grant_type"),
        ({"grant_type": "client_credentials"}, "unsupported_grant_type"),
    ],
)
def test_a_code_is_refused_unless_everything_matches(person, change, error):
    app = App()
    code = app.code(person)
    assert error_of(app.redeem(code, **change)) == error
    assert works(app.redeem(code).json())


def test_one_client_cannot_use_or_revoke_what_another_was_given(person):
    app, other = App(), App()
    code = app.code(person)
    assert error_of(other.redeem(code)) == "invalid_grant"
    tokens = app.redeem(code).json()
    assert error_of(other.refresh(tokens)) == "invalid_grant"
    other.post("/oauth/revoke", token=tokens["refresh_token"])
    assert works(tokens)


def test_each_kind_of_secret_serves_its_own_purpose_alone(person):
    app = App()
    tokens = app.connect(person)
    assert not works({"access_token": tokens["refresh_token"]})
    assert error_of(app.refresh({"refresh_token": tokens["access_token"]})) == "invalid_grant"
    assert error_of(app.redeem(tokens["refresh_token"])) == "invalid_grant"


def test_codes_and_tokens_expire(person, wait):
    app, slow = App(), App()
    tokens, code = app.connect(person), slow.code(person)
    wait(minutes=61)
    assert error_of(slow.redeem(code)) == "invalid_grant"
    assert not works(tokens)
    assert works(tokens := app.refresh(tokens).json())
    assert len(grants.list_grants(get_space())) == 1
    wait(days=91)
    assert error_of(app.refresh(tokens)) == "invalid_grant"
    assert not grants.list_grants(get_space())


def test_a_refresh_token_works_once_and_a_late_reuse_ends_the_grant(person, wait):
    app = App()
    first = app.connect(person)
    second = app.refresh(first).json()
    assert error_of(app.refresh(first)) == "invalid_grant"
    assert works(second)
    wait(minutes=2)
    assert error_of(app.refresh(first)) == "invalid_grant"
    assert not works(second)
    assert error_of(app.refresh(second)) == "invalid_grant"


def test_a_refresh_cannot_widen_the_rights(person):
    app = App()
    tokens = app.refresh(app.connect(person, {"rights": "read"}), scope="read write").json()
    assert (tokens["scope"], access_of(tokens).can_write) == ("read", False)


def test_a_client_that_keeps_refreshing_does_not_fill_the_database(person, monkeypatch):
    monkeypatch.setattr(grants, "SECRETS_KEPT", 4)
    app = App()
    tokens = app.connect(person)
    for _ in range(5):
        tokens = app.refresh(tokens).json()
    assert (GrantSecret.objects.count(), works(tokens)) == (4, True)


@pytest.mark.parametrize("resource", [f"{ORIGIN}/mcp/", "HTTP://TestServer:80/mcp", f"{ORIGIN}/", None])
def test_a_token_for_mcp_reaches_its_toolsets_and_nothing_else(person, resource):
    tokens = App().connect(person, resource=resource)
    paths = ["/mcp", "/mcp/", "/mcp/graph", "/mcpx", "/api/documents", "/metrics"]
    assert [path for path in paths if works(tokens, path)] == ["/mcp", "/mcp/", "/mcp/graph"]
    assert not works(tokens, "/mcp", "localhost")


def test_a_token_for_a_toolset_reaches_no_other(person):
    tokens = App().connect(person, resource=f"{ORIGIN}/mcp/chatgpt")
    assert [works(tokens, path) for path in ("/mcp/chatgpt", "/mcp", "/mcp/graph")] == [True, False, False]


def test_after_the_server_moves_a_client_is_told_to_ask_again(person, configure):
    app = App()
    tokens = app.connect(person)
    configure(public_url="https://memory.example.com")
    assert error_of(app.refresh(tokens)) == "invalid_grant"


def test_a_confidential_client_proves_its_secret_in_either_way(person):
    app = App(token_endpoint_auth_method=None)
    code, secret = app.code(person), app.registration["client_secret"]
    for wrong in ({}, {"client_secret": "wrong"}, {"headers": {"authorization": "Basic é"}}):
        assert error_of(app.redeem(code, **wrong)) == "invalid_client"
    tokens = app.redeem(code, client_secret=secret).json()
    basic = "Basic " + base64.b64encode(f"{app.id}:{secret}".encode()).decode()
    assert works(app.refresh(tokens, client_id=None, headers={"authorization": basic}).json())


def test_no_secret_is_stored(person):
    app = App(token_endpoint_auth_method="client_secret_post")
    code, secret = app.code(person), app.registration["client_secret"]
    tokens = app.redeem(code, client_secret=secret).json()
    stored = repr([list(model.objects.values()) for model in (OAuthClient, Grant, GrantSecret)])
    assert not [s for s in (code, secret, tokens["access_token"], tokens["refresh_token"]) if s in stored]


def test_the_token_endpoint_takes_forms_alone(db):
    answer = web().post("/oauth/token", {"grant_type": "refresh_token"}, content_type="application/json")
    assert "x-www-form-urlencoded" in answer.json()["error_description"]
    assert error_of(App().post("/oauth/token?code=%")) == "invalid_request"


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_a_client_can_give_up_its_grant(person, kind):
    app = App()
    tokens = app.connect(person)
    assert app.post("/oauth/revoke", token=tokens[kind]).status_code == 200
    assert not works(tokens)
    assert error_of(app.refresh(tokens)) == "invalid_grant"


def test_a_grant_ends_for_good_when_its_user_loses_the_space():
    user = member("analyst", Member.Role.WRITER)
    Member.objects.create(space=(shop := create_space("shop")), user=user, role=Member.Role.WRITER)
    app, browser = App(), logged_in(user)
    lost, kept = app.connect(browser), app.connect(browser, {"in_space": shop.pk})
    run(remove_member, manager_access(get_space()), {"name": "analyst"})
    Member.objects.create(space=get_space(), user=user, role=Member.Role.WRITER)
    assert (works(lost), works(kept)) == (False, True)
    assert error_of(app.refresh(lost)) == "invalid_grant"


def test_two_apps_of_one_name_are_two_actors(person):
    names = [access_of(App(client_name=name).connect(person)).actor.name for name in ("Claude", "claude")]
    assert names == ["oauth:Claude", "oauth:claude (2)"]


def test_a_name_passes_on_only_to_the_same_user_and_the_same_app(person, reader):
    actor = access_of(App().connect(person)).actor
    grants.revoke_grant(get_space(), get_owner(), name=actor.name)
    assert access_of(App().connect(reader, {"rights": "read"})).actor != actor
    assert access_of(App(redirect_uris=["https://elsewhere.example/"]).connect(person)).actor != actor
    assert access_of(App().connect(person)).actor == actor


def test_consenting_again_replaces_the_earlier_grant(person):
    app = App()
    first, second = app.connect(person), app.connect(person, {"rights": "read"})
    assert (works(first), access_of(second).actor.name) == (False, "oauth:Claude")
