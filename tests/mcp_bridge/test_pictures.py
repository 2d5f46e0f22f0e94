"""`memory_read` of attachments, through the official client."""

import base64
import json

import pytest
from django.utils import timezone

from mcp_bridge.pictures import MAX_PICTURE_BYTES
from tests.support.agent import Agent
from tests.support.attachments import attach, png

JPEG = b"\xff\xd8\xff\xe0 and so on"


@pytest.fixture
def client(mcp_client, owner):
    return mcp_client(owner)


def picture_in(result):
    [picture, facts] = result.content
    assert (picture.type, result.structured_content) == ("image", None)
    return picture.mime_type, base64.b64decode(picture.data), json.loads(facts.text)["version"]


def test_a_picture_comes_as_image_content_of_the_type_that_its_bytes_have(owner, client):
    attach(owner, "/img/plan.png", png())
    then = timezone.now().isoformat()
    attach(owner, "/img/plan.png", JPEG)
    assert picture_in(client.result("memory_read", path="img/Plan.PNG")) == ("image/jpeg", JPEG, 2)
    for earlier in ({"version": 1}, {"at": then}):
        assert picture_in(client.result("memory_read", path="/img/plan.png", **earlier)) == (
            "image/png",
            png(),
            1,
        )


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_picture_far_longer_than_a_reply_arrives_whole_over_http(server, mcp_client, mode):
    content = png().ljust(MAX_PICTURE_BYTES, b"\1")
    server.client(server.api_key).put("/api/files/pictures/large.png", content=content)
    client = mcp_client.http(f"{server.url}/mcp", server.api_key, mode=mode)
    assert picture_in(client.result("memory_read", path="/pictures/large.png"))[1] == content


@pytest.mark.parametrize(
    ("path", "content"),
    [("/a.png", png().ljust(MAX_PICTURE_BYTES + 1)), ("/a.bmp", b"BM\0"), ("/a.png", b"\0damaged")],
    ids=["large", "bmp", "damaged"],
)
def test_a_picture_that_a_model_would_refuse_gives_its_facts_and_the_reason(owner, client, path, content):
    attach(owner, path, content)
    reply = client.call("memory_read", path=path)
    assert reply["metadata"]["size"] == len(content)
    assert reply["warnings"] == ["Only a PNG, JPEG, GIF or WebP of up to 3.75 MiB is shown as a picture."]


def test_plain_text_is_paged_and_any_other_file_says_where_its_bytes_are(owner, client):
    rows = "größe,12\n" * 6000
    attach(owner, "/sizes.csv", rows.encode())
    attach(owner, "/a b.pdf", b"%PDF-1.7")
    pages = client.pages("memory_read", path="/sizes.csv")
    assert (len(pages) > 1, "".join(page["content"] for page in pages)) == (True, rows)
    reply = client.call("memory_read", path="/a b.pdf")
    assert (reply["kind"], reply["metadata"]["mediaType"]) == ("attachment", "application/pdf")
    assert owner.get(reply["content"].partition("GET ")[2].split()[0]).getvalue() == b"%PDF-1.7"


def test_a_name_alone_leads_to_the_path_and_the_trash_is_named(owner, client):
    attach(owner, "/vault/img/plan.png", png())
    assert client.refused("memory_read", path="plan.png")["suggestions"] == ["/vault/img/plan.png"]
    owner.call("delete_attachment", path="/vault/img/plan.png")
    assert "in the trash" in client.refused("memory_read", path="/vault/img/plan.png")["message"]


def test_a_note_of_the_same_name_comes_first_even_from_the_trash(owner, client):
    attach(owner, "/plan.png", png())
    assert client.refused("memory_read", path="/plan.png.md")["code"] == "NOT_FOUND"
    owner.write("/plan.png.md", "About the picture")
    assert client.call("memory_read", path="/plan.png")["content"] == "About the picture"
    owner.call("delete", path="/plan.png.md")
    assert "in the trash" in client.refused("memory_read", path="/plan.png")["message"]


@pytest.mark.parametrize("limit", [{"folder": "/projects/shop"}, {"project": "shop"}])
def test_a_limited_token_learns_nothing_of_a_picture_outside(owner, mcp_client, limit):
    client = mcp_client(Agent(owner.access.space, "guest", **limit))
    paths = ("/projects/bank/plan.png", "/projects/shop/plan.png")
    before = [client.refused("memory_read", path=path)["message"] for path in paths]
    attach(owner, paths[0], png())
    assert [client.refused("memory_read", path=path)["message"] for path in paths] == before
