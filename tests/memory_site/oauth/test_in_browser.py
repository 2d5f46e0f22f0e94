"""Logging in and allowing an app, in a real browser, whose policy decides where a form may lead."""

from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.support.browser import Tab
from tests.support.oauth import CHALLENGE, VERIFIER


@pytest.fixture
def stranger(chromium, server):
    tab = Tab(chromium, server.url)
    yield tab
    tab.close()


def test_a_person_logs_in_twice_on_the_way_and_allow_sent_twice_gives_one_code_that_works(stranger, server):
    # The server under its other name stands in for the app, and is another origin to the browser.
    callback = server.url.replace("127.0.0.1", "localhost") + "/static/icon.svg"
    metadata = {"client_name": "Twice", "redirect_uris": [callback], "token_endpoint_auth_method": "none"}
    client_id = server.client().post("/oauth/register", json=metadata).json()["client_id"]
    app = {"client_id": client_id, "redirect_uri": callback}
    asked = app | {"response_type": "code", "code_challenge": CHALLENGE, "code_challenge_method": "S256"}
    page, password = stranger.page, server.settings["MEMORY_UI_PASSWORD"]
    allow = page.get_by_role("button", name="Allow")

    def log_in(password):
        page.get_by_label("Password").fill(password)
        with page.expect_navigation():
            page.get_by_role("button", name="Log in").click()

    page.goto(f"/oauth/authorize?{urlencode(asked)}")
    log_in("a wrong password")
    stranger.check_accessibility()
    log_in(password)
    stranger.context.clear_cookies(name="memory_session")
    allow.click()
    log_in(password)
    stranger.check_accessibility()

    form = page.locator("form").evaluate("form => Object.fromEntries(new FormData(form))")
    first = page.request.post(page.url, form=form | {"decision": "allow"}, max_redirects=0)
    allow.dblclick()
    page.wait_for_url(f"{callback}?*")
    assert page.url == first.headers["location"]
    code = dict(parse_qsl(urlsplit(page.url).query))["code"]
    redemption = app | {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
    assert "access_token" in server.client().post("/oauth/token", data=redemption).json()
