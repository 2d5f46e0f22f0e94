import re
from html import unescape

import pytest
from django.contrib.auth.models import User

from base.errors import Unauthorized
from memory_site.cli.connecting.clients import CLIENTS, Http
from spaces.models import Member
from spaces.tenancy import create_space
from tests.support.oauth import App, access_of
from tests.support.pages import logged_in, member


def disconnect(person, name):
    return person.post("/settings/apps/disconnect", {"name": name})


def test_a_person_sees_an_app_and_disconnects_it_for_good(person):
    app = App(client_name="<b>Claude")
    tokens = app.connect(person)
    assert "oauth:&lt;b&gt;Claude" in person.get("/settings/apps").text
    assert disconnect(person, "oauth:<b>Claude").status_code == 302
    with pytest.raises(Unauthorized):
        access_of(tokens)
    assert app.refresh(tokens).json()["error"] == "invalid_grant"
    assert "None yet" in person.get("/settings/apps").text


def test_a_member_manages_their_own_apps_and_the_owner_everyones(person, reader):
    owners = App(client_name="Owners").connect(person)
    for name in ("First", "Second"):
        App(client_name=name).connect(reader, {"rights": "read"})
    assert "oauth:Owners" not in reader.get("/settings/apps").text
    assert disconnect(reader, "oauth:Owners").status_code == 404
    assert access_of(owners).can_write
    assert disconnect(reader, "oauth:First").status_code == 302
    assert disconnect(person, "oauth:Second").status_code == 302


def test_an_app_of_another_space_is_not_listed(person):
    App().connect(person, {"in_space": create_space("shop").pk})
    assert "oauth:Claude" not in person.get("/settings/apps").text


def test_the_pages_show_the_entries_that_the_command_prints(person, configure):
    configure(public_url="https://memory.example.com")
    made = person.post("/settings", {"name": "laptop"}).text
    token = re.search(r"mem_[0-9a-f]{32}", made)[0]
    pages = [(made, token), *((person.get(address).text, "YOUR_TOKEN") for address in ("/", "/settings"))]
    for page, secret in pages:
        shown = dict(re.findall(r'<pre id="entry-([\w-]+)"[^>]*>(.*?)</pre>', page, re.DOTALL))
        assert shown.keys() == CLIENTS.keys() - {"claude-desktop"}
        for name, snippet in shown.items():
            assert unescape(snippet) == CLIENTS[name].snippet(Http("https://memory.example.com/mcp", secret))


def state(person):
    return re.search(r'class="badge \w+">([^<]+)', person.get("/settings/apps").text)[1]


def test_an_app_is_said_to_work_exactly_while_its_token_is_taken(person, reader, configure):
    app = App()
    code = app.code(reader, {"rights": "read"})
    assert state(person) == "Not finished"
    tokens = app.redeem(code).json()
    assert (state(person), access_of(tokens).can_write) == ("Works", False)

    def check_that_it_does_not_work():
        assert state(person) == "Does not work"
        with pytest.raises(Unauthorized):
            access_of(tokens)

    configure(public_url="https://memory.example.com")
    check_that_it_does_not_work()
    configure(public_url="")
    User.objects.filter(username="reader").update(is_active=False)
    check_that_it_does_not_work()


def test_the_list_shows_the_rights_that_an_app_has_now(person):
    App().connect(logged_in(member("editor", Member.Role.WRITER)))
    assert "read, write<" in person.get("/settings/apps").text
    Member.objects.update(role=Member.Role.READER)
    assert "read, write<" not in person.get("/settings/apps").text
