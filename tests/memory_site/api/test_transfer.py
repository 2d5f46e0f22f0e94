import io

import pytest

from tests.support.agent import Agent
from tests.support.files import counts, everything_in, make_zip, zip_contents


def upload(agent, data, query="", content_type="application/zip"):
    return agent.post(f"/api/import?{query}", data, content_type=content_type)


def test_what_comes_down_goes_up_into_another_space(owner, outsider):
    owner.write("/a", "One")
    owner.write("/a", "Two")
    response = owner.get("/api/export")
    assert response["Content-Disposition"] == 'attachment; filename="memory-default.zip"'
    archive = b"".join(response.streaming_content)
    assert zip_contents(archive)["a.md"] == b"Two"
    assert counts(upload(outsider, archive).json()) == {"created": 1}
    assert everything_in(outsider) == everything_in(owner)


@pytest.mark.parametrize(
    "content_type", ["application/json", "application/x-www-form-urlencoded", "text/markdown"]
)
def test_the_body_is_the_file_whatever_it_is_labelled(owner, content_type):
    upload(owner, b"# Plan", "name=plan.md&folder=inbox", content_type)
    assert owner.read("/inbox/plan")["content"] == "# Plan"


@pytest.mark.parametrize(
    ("name", "data"), [("plan.md", b"Plan"), ("notes.zip", make_zip({"plan.md": "Plan"}))]
)
def test_a_form_may_carry_the_file(owner, name, data):
    file = io.BytesIO(data)
    file.name = name
    owner.post("/api/import", {"file": file, "folder": "/inbox"}, format="multipart")
    assert owner.read("/inbox/plan")["content"] == "Plan"


@pytest.mark.parametrize(
    ("data", "query", "content_type"),
    [
        (b"", "", "text/markdown"),
        (b"No name", "", "text/markdown"),
        (b"x", "name=../a.md", "text/markdown"),
        (b"x", "name=a.md&source=/srv/notes", "text/markdown"),
        (b'{"path": "/srv/notes"}', "", "application/json"),
        (b"x", "", "multipart/form-data"),
        (b"x", "", "multipart/form-data; boundary=b"),
    ],
)
def test_a_bad_upload_is_refused_and_no_request_names_a_path_on_the_server(owner, data, query, content_type):
    assert upload(owner, data, query, content_type).status_code == 400
    assert owner.listed() == []


def test_an_unknown_format_lists_the_known_ones(owner):
    assert "markdown" in owner.get("/api/export?format=pdf").json()["error"]["message"]


def test_a_reader_cannot_import_and_a_folder_token_reaches_no_other_store(owner):
    reader = Agent(owner.access.space, "reader", read_only=True)
    guest = Agent(owner.access.space, "guest", folder="/public")
    assert upload(reader, make_zip({"a.md": "x"})).status_code == 403
    assert upload(guest, b"id,name,problem,created-at\n1,Task,Broke,2026-01-02").status_code == 403
    assert guest.get("/api/export?format=log-csv").status_code == 403
