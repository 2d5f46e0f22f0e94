import json
import re
import shlex

import jsonschema
import pytest

from memory_site.api.reference import example_command
from memory_site.api.route import View
from memory_site.api.routes import ROUTES
from operations.documents.writing import EXAMPLE_PATH


@pytest.fixture
def document(client):
    return client.get("/api/schema").json()


def test_the_schema_has_every_route_once_and_no_loose_reference(document):
    described = [operation for methods in document["paths"].values() for operation in methods.values()]
    assert len({operation["operationId"] for operation in described}) == len(ROUTES)
    assert all(operation["description"] for operation in described)
    referenced = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
    assert referenced == document["components"]["schemas"].keys()


def test_the_schema_speaks_of_rest_names_and_defaults(document):
    def parameters(url):
        return {parameter["name"]: parameter for parameter in document["paths"][url]["get"]["parameters"]}

    assert parameters("/api/search")["q"]["required"]
    assert parameters("/api/documents")["recursive"]["schema"]["default"] is True
    assert "application/json" in parameters("/api/documents")["metadata"]["content"]
    put = document["paths"]["/api/documents/{path}"]["put"]
    assert put["requestBody"]["content"]["application/json"]["schema"]["required"] == ["content"]
    assert "201" in put["responses"]


@pytest.mark.parametrize(
    "route",
    [route for route in ROUTES if not isinstance(route.target, View)],
    ids=lambda route: f"{route.method} {route.url}",
)
def test_each_example_is_understood_and_answered_as_the_schema_says(owner, document, route, chat_service):
    owner.write(EXAMPLE_PATH, "Use SQLite.", tags=["db"])
    words = shlex.split(example_command(route, "").replace("\\\n", ""))
    url = next(word for word in words if word.startswith("/api/"))
    response = owner.generic(route.method, url, words[-1] if "-d" in words else "")

    assert response.status_code in (200, 201, 404), response.content
    responses = document["paths"][route.url][route.method.lower()]["responses"]
    described = responses.get(str(response.status_code), document["components"]["responses"]["Error"])
    schema = described["content"]["application/json"]["schema"] | {"components": document["components"]}
    jsonschema.validate(response.json(), schema)


def test_the_page_shows_every_route_without_a_script_or_another_site(client):
    response = client.get("/api/docs")
    page = response.content.decode()
    assert all(f"{route.method}</span> {route.url}<" in page for route in ROUTES)
    assert "documents[].updatedAt" in page
    assert "<script" not in page
    assert not re.search(r'(src|href)="(https?:)?//', page)
    assert "default-src 'none'" in response["Content-Security-Policy"]
