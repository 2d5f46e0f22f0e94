import hashlib
import random

import pytest

from attachments.models import Chunk
from base.limits import MIB
from tests.support.agent import Agent

PLAN = "/api/files/notes/img/plan.png"


def put(agent, address, content):
    return agent.put(address, content, content_type="application/octet-stream")


def sha(content):
    return hashlib.sha256(content).hexdigest()


def test_an_attachment_lives_its_whole_life_over_rest(owner):
    created = put(owner, PLAN, b"one")
    assert created.status_code == 201
    assert {"path": "/notes/img/plan.png", "digest": sha(b"one"), "size": 3}.items() <= created.json().items()
    assert (
        put(owner, PLAN.upper().replace("/API/FILES", "/api/files"), b"one").json()["action"] == "unchanged"
    )
    assert put(owner, PLAN, b"two").json()["version"] == 2
    assert owner.get(PLAN).getvalue() == b"two"
    assert owner.get(f"{PLAN}?version=1").getvalue() == b"one"
    [listed] = owner.get("/api/files?folder=/notes").json()["files"]
    assert (listed["digest"], listed["mediaType"]) == (sha(b"two"), "image/png")
    assert owner.get("/api/files?folder=/notes&recursive=false").json()["total"] == 0

    assert owner.patch(PLAN, {"to": "/plan.png"}).json()["action"] == "moved"
    assert owner.delete("/api/files/plan.png").json()["action"] == "deleted"
    assert owner.get("/api/files/plan.png").status_code == 404
    assert owner.get("/api/files").json()["files"] == []
    owner.post("/api/file-restore/plan.png", {"version": 1})
    assert owner.get("/api/files/plan.png").getvalue() == b"one"
    actions = [one["action"] for one in owner.get("/api/file-history/plan.png").json()["versions"]]
    assert actions == ["restored", "deleted", "moved", "updated", "created"]
    assert owner.delete("/api/files/plan.png?permanent=true").json()["action"] == "purged"
    assert not Chunk.objects.exists()


@pytest.mark.parametrize("size", [0, MIB, 2 * MIB + 1])
def test_any_bytes_come_back_and_are_stored_once(owner, size):
    content = random.Random(size).randbytes(size)
    for name in ("LICENSE", "copy.bin"):
        put(owner, f"/api/files/{name}", content)
        assert owner.get(f"/api/files/{name}").getvalue() == content
    assert sum(len(chunk.data) for chunk in Chunk.objects.all()) == size


def test_an_expected_digest_guards_an_upload_and_a_deletion(owner):
    assert put(owner, f"{PLAN}?expectedDigest={sha(b'one')}", b"one").status_code == 409
    assert put(owner, f"{PLAN}?expectedDigest=", b"one").status_code == 201
    assert put(owner, f"{PLAN}?expectedDigest=", b"two").json()["error"]["currentDigest"] == sha(b"one")
    assert put(owner, f"{PLAN}?expectedDigest=nonsense", b"two").status_code == 400
    assert put(owner, f"{PLAN}?expectedDigest={sha(b'one')}", b"two").status_code == 200
    for stale in ("", sha(b"one")):
        assert owner.delete(f"{PLAN}?expectedDigest={stale}").status_code == 409
    assert owner.delete(f"{PLAN}?expectedDigest={sha(b'two')}").status_code == 200
    assert put(owner, f"{PLAN}?expectedDigest=", b"three").json()["version"] == 4


def test_a_note_is_no_attachment(owner):
    assert put(owner, "/api/files/plan.MD", b"# Plan").json()["error"]["code"] == "INVALID_PATH"


def test_a_folder_token_keeps_to_its_folder(owner):
    put(owner, "/api/files/private.png", b"one")
    guest = Agent(owner.access.space, "guest", folder="/notes")
    assert put(guest, PLAN, b"one").status_code == 201
    assert guest.get("/api/files/private.png").status_code == 404
    assert put(guest, "/api/files/other.png", b"one").status_code == 403
    assert guest.patch(PLAN, {"to": "/plan.png"}).status_code == 403
    assert guest.get("/api/files").json()["total"] == 1


@pytest.mark.parametrize(
    ("name", "media_type", "disposition"),
    [
        ("a.svg", "image/svg+xml", 'inline; filename="a.svg"'),
        ("a.html", "application/octet-stream", 'attachment; filename="a.html"'),
        ("a.js", "application/octet-stream", 'attachment; filename="a.js"'),
        ('a"; b.txt', "application/octet-stream", 'attachment; filename="a\\"; b.txt"'),
        ("é.png", "image/png", "inline; filename*=utf-8''%C3%A9.png"),
    ],
)
def test_a_file_cannot_act_as_a_part_of_the_site(owner, person, name, media_type, disposition):
    owner.call("save_attachment", path=name, content=b"<script>alert(1)</script>")
    for response in (owner.get(f"/api/files/{name}"), person.get(f"/files/{name}", follow=True)):
        assert (response["Content-Type"], response["Content-Disposition"]) == (media_type, disposition)
        assert {"sandbox", "default-src 'none'"} <= set(response["Content-Security-Policy"].split("; "))
        assert response["X-Content-Type-Options"] == "nosniff"


def test_the_pages_give_a_file_only_to_someone_who_has_logged_in(owner, reader, client):
    put(owner, PLAN, b"one")
    assert reader.get("/files/notes/img/plan.png", follow=True).getvalue() == b"one"
    assert client.get("/files/notes/img/plan.png").status_code == 302
    assert client.get("/demo/files/notes/img/plan.png").status_code == 404


def test_bytes_that_the_caller_has_are_not_sent_again(owner):
    put(owner, PLAN, b"one")
    assert owner.get(PLAN)["ETag"] == f'"{sha(b"one")}"'
    assert owner.get(PLAN, headers={"If-None-Match": f'"{sha(b"one")}"'}).status_code == 304


def test_a_player_can_ask_for_a_part(owner):
    content = random.Random(1).randbytes(MIB + 10)
    put(owner, PLAN, content)
    parts = {f"{MIB - 2}-{MIB + 2}": content[MIB - 2 : MIB + 3], "-4": content[-4:], "7-": content[7:]}
    for asked, part in parts.items():
        response = owner.get(PLAN, headers={"Range": f"bytes={asked}"})
        assert (response.status_code, response.getvalue()) == (206, part)
    assert owner.get(PLAN, headers={"Range": f"bytes={MIB + 10}-"}).status_code == 416
    assert owner.get(PLAN, headers={"Range": "bytes=0-1", "If-Range": '"older"'}).getvalue() == content
