from html import escape

import pytest

from spaces.models import Grant, Member
from spaces.tenancy import create_space
from spaces.users import get_owner
from tests.support.oauth import CALLBACK, ORIGIN, App, access_of, sent_back, web
from tests.support.pages import logged_in

pytestmark = pytest.mark.django_db

HOST = {"host": "testserver"}


def test_a_stranger_logs_in_first():
    assert web().get(App().consent_url()).headers["Location"].startswith("/login?next=%2Foauth%2Fauthorize")


def test_the_page_shows_where_the_access_goes_and_grants_nothing_yet(person):
    app = App(client_name="<b>Claude</b>", redirect_uris=["https://elsewhere.example/callback"])
    page = person.get(app.consent_url(), headers=HOST)
    assert "Allow it only if you know elsewhere.example" in page.text
    assert "&lt;b&gt;Claude" in page.text
    assert "<b>" not in page.text
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert not Grant.objects.exists()


def test_another_site_cannot_press_allow():
    assert App().ask(logged_in(get_owner(), enforce_csrf_checks=True)).status_code == 403


def test_the_answer_carries_the_state_and_the_issuer(person):
    answer = sent_back(App().ask(person))
    assert (answer["state"], answer["iss"]) == ("a b&c", ORIGIN)


def test_denying_tells_the_client(person):
    answer = sent_back(App().ask(person, {"decision": "deny"}))
    assert (answer["error"], answer["state"]) == ("access_denied", "a b&c")
    assert not Grant.objects.exists()


def test_the_user_picks_the_space_and_the_rights(person):
    shop = create_space("shop")
    tokens = App().connect(person, {"in_space": shop.pk, "rights": "read"})
    access = access_of(tokens)
    assert (access.space, access.can_write, tokens["scope"]) == (shop, False, "read")


def test_not_even_the_owner_can_let_an_app_purge(person):
    access = access_of(App().connect(person, scope="read write purge offline_access"))
    assert (access.actor.name, access.can_write, access.can_purge) == ("oauth:Claude", True, False)


def test_an_app_that_asks_to_read_gets_no_more(person):
    assert not access_of(App().connect(person, scope="read")).can_write


def test_a_reader_cannot_let_an_app_write(reader):
    app = App()
    assert "Read and write" not in reader.get(app.consent_url(), headers=HOST).text
    assert "You can only read in default" in app.ask(reader).text
    assert not Grant.objects.exists()


def test_no_one_can_grant_a_space_that_is_not_theirs(reader):
    assert App().ask(reader, {"in_space": create_space("shop").pk, "rights": "read"}).status_code == 404
    assert not Grant.objects.exists()


def test_a_grant_follows_its_users_role_down_but_not_up(reader):
    reading = App().connect(reader, {"rights": "read"})
    Member.objects.update(role=Member.Role.WRITER)
    writing = App().connect(reader)
    assert (access_of(reading).can_write, access_of(writing).can_write) == (False, True)
    Member.objects.update(role=Member.Role.READER)
    assert not access_of(writing).can_write


@pytest.mark.parametrize(
    "change",
    [
        {"redirect_uri": "https://elsewhere.example/callback"},
        {"redirect_uri": CALLBACK + "/more"},
        {"redirect_uri": CALLBACK + "?more"},
        {"redirect_uri": "https://claude.ai:8443/api/mcp/auth_callback"},
        {"redirect_uri": "http://localhost/api/mcp/auth_callback"},
        {"client_id": "unknown"},
        {"client_id": "\x00"},
        {"client_id": None},
    ],
)
def test_an_unregistered_redirect_or_client_is_refused_without_a_redirect(person, change):
    assert App().ask(person, **change).status_code == 400
    assert not Grant.objects.exists()


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]"])
def test_a_loopback_callback_may_have_any_port_but_no_other_path(person, host):
    app = App(redirect_uris=[f"http://{host}:1111/callback"])
    app.callback = f"http://{host}:2222/callback"
    assert access_of(app.connect(person)).can_write
    assert app.ask(person, redirect_uri=f"http://{host}:1111/other").status_code == 400


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "é" * 43}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"response_type": "code token"}, "unauthorized_client"),
        ({"resource": "https://elsewhere.example/mcp"}, "invalid_target"),
        ({"resource": f"{ORIGIN}/api"}, "invalid_target"),
    ],
)
def test_a_faulty_request_is_sent_back_to_a_familiar_client_alone(person, change, error):
    assert sent_back(App().ask(person, **change))["error"] == error
    assert App(redirect_uris=["https://elsewhere.example/"]).ask(person, **change).status_code == 400
    assert not Grant.objects.exists()


def test_parameters_cannot_stand_in_for_the_users_choice(reader):
    smuggled = {"read_only": "", "user": "1", "space": "9", "scopes": "write", "client": "x"}
    assert not access_of(App().connect(reader, {"rights": "read"}, **smuggled)).can_write


def test_pressing_allow_after_the_login_has_ended_leads_back_to_the_question(client):
    app = App()
    assert sent_back(app.ask(client))["next"] == app.consent_url()
    assert not Grant.objects.exists()


def test_an_owner_without_a_password_yet_is_offered_the_way_back(client):
    page = client.get(address := App().consent_url(), headers=HOST, follow=True).text
    assert f'href="{escape(address)}">Continue' in page
