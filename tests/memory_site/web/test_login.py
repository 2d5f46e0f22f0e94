"""The set-up link, passwords, the limits on guessing, and members."""

import time
import unicodedata

import bcrypt
import pytest
from django.contrib.auth.hashers import BCryptSHA256PasswordHasher
from django.test import Client

from spaces import passwords
from spaces.models import Member
from spaces.users import find_user, get_owner
from tests.support.pages import logged_in, member

PASSWORD = "correct horse"
pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(BCryptSHA256PasswordHasher, "rounds", 4)


def attempt(password, name="", *, address="192.0.2.1", **form):
    return Client(REMOTE_ADDR=address).post("/login", {"username": name, "password": password, **form})


def gets_in(password, name="", **options):
    return attempt(password, name, **options).status_code == 302


def test_the_set_up_link_works_once(client):
    link = f"/setup/{passwords.setup_secret()}"
    assert "one-time link" in client.get("/login").text
    assert client.post("/setup/guessed", {"password": PASSWORD}).status_code == 403
    assert "differ" in client.post(link, {"password": PASSWORD, "again": "other"}).text
    assert "8 to" in client.post(link, {"password": "short"}).text
    assert not gets_in("")

    assert "Connect your first agent" in client.post(link, {"password": PASSWORD}, follow=True).text
    assert Client().post(link, {"password": "someone else's"}).status_code == 403
    assert gets_in(PASSWORD)
    assert get_owner().password.startswith("bcrypt_sha256$")


@pytest.mark.parametrize("source", ["stored", "plain setting"])
@pytest.mark.parametrize("password", ["x" * 200, "pässwörd 密码 🔑" * 8, " spaces count "])
def test_every_character_of_a_password_counts(configure, source, password):
    if source == "stored":
        passwords.set_password(get_owner(), password)
    else:
        configure(ui_password=password)
    assert not gets_in(password[:-1])
    assert gets_in(password)
    assert gets_in(unicodedata.normalize("NFD", password))


@pytest.mark.parametrize("password", ["pässwörd 密码", "é" * 50])
def test_a_hash_made_by_another_tool_is_accepted(configure, password):
    password_hash = bcrypt.hashpw(password.encode()[:72], bcrypt.gensalt(4)).decode()
    configure(ui_password_hash=password_hash.replace("$2b$", "$2y$"))  # As htpasswd writes it.
    assert passwords.setup_secret() is None
    assert [gets_in(tried) for tried in (password[:9], password_hash, "a\0b")] == [False] * 3
    assert gets_in(password)


def test_the_login_asks_for_a_name_only_once_there_are_several_users(client, configure):
    configure(ui_password=PASSWORD)
    assert 'name="username"' not in client.get("/login").text
    member("ada", Member.Role.READER)
    assert 'name="username"' in client.get("/login").text
    assert gets_in(PASSWORD, " Owner ")
    assert not gets_in(PASSWORD, "ada")


def test_a_guesser_has_to_wait_but_locks_no_one_else_out(configure, monkeypatch):
    configure(ui_password=PASSWORD)
    for _ in range(passwords.ATTEMPTS_FOR_ONE_PERSON):
        assert "password is wrong" in attempt("guess").text
    refused = attempt(PASSWORD, "OWNER")
    assert refused.status_code == 429
    assert 0 < int(refused["Retry-After"]) <= passwords.ATTEMPT_WINDOW_SECONDS
    assert gets_in(PASSWORD, address="192.0.2.2")

    later = time.time() + passwords.ATTEMPT_WINDOW_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert gets_in(PASSWORD)


def test_guessing_from_many_addresses_is_limited_too(configure, monkeypatch):
    configure(ui_password=PASSWORD)
    monkeypatch.setattr(passwords, "ATTEMPTS_FOR_MANY", 3)
    statuses = [attempt("guess", address=f"192.0.2.{number}").status_code for number in range(4)]
    assert statuses == [200, 200, 200, 429]


def test_logging_in_as_oneself_gives_no_new_guesses_at_others(configure, monkeypatch):
    configure(ui_password=PASSWORD)
    monkeypatch.setattr(passwords, "ATTEMPTS_FOR_MANY", 3)
    for name in ("ada", "bo"):
        assert not gets_in("guess", name)
    assert gets_in(PASSWORD)
    assert gets_in(PASSWORD)
    assert [attempt("guess", name).status_code for name in ("cy", "di")] == [200, 429]


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/search?q=a", "/search?q=a"),
        ("//example.com", "/"),
        ("/\\example.com", "/"),
        ("https://example.com", "/"),
    ],
)
def test_a_login_leads_on_to_memorys_own_pages_only(configure, wanted, reached):
    configure(ui_password=PASSWORD)
    assert attempt(PASSWORD, next=wanted)["Location"] == reached


def test_a_new_password_ends_the_other_logins():
    passwords.set_password(get_owner(), PASSWORD)
    here, there = logged_in(get_owner()), logged_in(get_owner())
    form = {"current": PASSWORD, "password": "battery staple"}
    assert "is wrong" in here.post("/settings/password", form | {"current": "guess"}).text
    here.post("/settings/password", form)
    assert (here.get("/").status_code, there.get("/").status_code) == (200, 302)
    assert gets_in("battery staple")


def test_a_changed_password_setting_ends_the_owners_logins(client, configure):
    configure(ui_password=PASSWORD)
    client.post("/login", {"password": PASSWORD})
    assert client.get("/s/default").status_code == 200
    configure(ui_password="battery staple")
    assert client.get("/s/default").status_code == 302


def test_the_owner_adds_promotes_and_removes_a_member(owner, person, client):
    person.post("/settings/members", {"name": "Ada", "role": "reader", "password": PASSWORD})
    client.post("/login", {"username": "ada", "password": PASSWORD})
    note, promotion = {"path": "/plan", "content": "Ship"}, {"name": "ada", "role": "writer"}
    assert client.post("/new", note).status_code == 403

    assert "ada is a reader of default already" in person.post("/settings/members", promotion).text
    person.post("/settings/members/role", promotion)
    client.post("/new", note)
    assert owner.read("/plan")["updatedBy"] == "user:ada"
    for address in ("/settings/members", "/settings/spaces", "/settings/health", "/admin/"):
        assert client.get(address, follow=True).status_code == 403
    assert client.post("/settings", {"name": "mine"}).status_code == 403

    person.post("/settings/members/remove", {"name": "ada"})
    assert "not a member of any space" in client.get("/", follow=True).text
    assert find_user("ada")


def test_the_password_command_reads_a_line(installation, start_server):
    installation.run("password", stdin="pässwörd 密码\r\n")
    assert installation.attempt("password", stdin="short\n").returncode == 1
    server = start_server()
    assert "/setup/" not in server.output
    client = server.client()
    client.get("/login")
    form = {"password": "pässwörd 密码", "csrfmiddlewaretoken": client.cookies["memory_csrf"]}
    assert client.post("/login", data=form).status_code == 302
