"""Fixtures for pages: Django clients that have logged in, and tabs in Chromium."""

import re
import secrets
from contextlib import suppress
from functools import partial
from urllib.parse import unquote, urlsplit

import pytest
from django.test import Client
from django.urls import Resolver404, resolve

from base.addresses import in_space
from memory_site.web.frame.visits import LAST_SPACE
from spaces.models import Member
from spaces.tenancy import DEFAULT_SPACE, get_space
from spaces.users import create_user, get_owner
from tests.support.browser import Tab, log_in, open_chromium


class Person(Client):
    """A client that looks at one space: it asks for /s/<space>/documents when it is given /documents."""

    space = DEFAULT_SPACE

    def generic(self, method, path, *parts, **options):
        with suppress(Resolver404):
            if resolve(unquote(urlsplit(path).path)).kwargs.get("space") == LAST_SPACE:
                path = in_space(self.space, path)
        return super().generic(method, path, *parts, **options)


def logged_in(user, **options):
    client = Person(**options)
    client.force_login(user)
    return client


def member(name, role, space=None):
    user = create_user(name, password_hash="!")
    Member.objects.create(space=space or get_space(), user=user, role=role)
    return user


@pytest.fixture
def person(db):
    """The owner, logged in and looking at the space that the agents `owner` and `teammate` write to."""
    return logged_in(get_owner())


@pytest.fixture
def reader(db):
    return logged_in(member("reader", Member.Role.READER))


@pytest.fixture(scope="module")
def chromium():
    """Playwright runs an event loop, beside which Django refuses queries. So it ends with its module,
    and a module with browser tests holds none that uses the `db` fixture."""
    with open_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def owner_session(server):
    return log_in(server)


@pytest.fixture
def tab(chromium, server, owner_session):
    """The owner's tab, in a new space on the shared server. A console error or CSP violation fails the test.

    `tab.page` is Playwright's, `tab.api` a REST client of that space (its actor is `agent`), and
    `tab.check_accessibility()` runs axe. `tab.at("/tags")` is that page's address in the space.
    """
    space = f"tab-{secrets.token_hex(4)}"
    owner_session.post("/settings/spaces", data={"name": space}, follow_redirects=True)
    token = re.search(r"mem_[0-9a-f]{32}", owner_session.post("/settings", data={"name": "agent"}).text)[0]
    opened = Tab(chromium, server.url, cookies=dict(owner_session.cookies))
    opened.at = partial(in_space, space)
    opened.api = server.client(token)
    yield opened
    opened.close()
