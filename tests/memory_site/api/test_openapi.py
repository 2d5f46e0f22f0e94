import json
import re
from urllib.parse import quote, urlencode

import jsonschema
import pytest

from memory_site.api.definitions import Handler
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
    [route for route in ROUTES if not isinstance(route.target, Handler)],
    ids=lambda route: f"{route.method} {route.url}",
)
def test_each_example_is_understood_and_answered_as_the_schema_says(owner, document, route, chat_service):
    owner.write(EXAMPLE_PATH, "Use SQLite.", tags=["db"])
    operation = document["paths"][route.url][route.method.lower()]
    in_path, query = {}, {}
    for parameter in operation["parameters"]:
        name, as_json = parameter["name"], parameter.get("content", {}).get("application/json", {})
        if parameter["in"] == "path":
            in_path[name] = quote(parameter.get("example", "unknown"), safe="")
        elif "example" in parameter:
            query[name] = parameter["example"]
        elif "example" in as_json:
            query[name] = json.dumps(as_json["example"])
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("example")
    if route.url.startswith("/api/trash/"):  # No example can know the id of something in the trash.
        owner.call("delete", path=EXAMPLE_PATH)
        [body["ids"][0]] = (item["id"] for item in owner.call("trash")["items"])
    url = f"{route.url.format(**in_path)}?{urlencode(query, doseq=True)}"
    response = owner.generic(route.method, url, json.dumps(body) if body else "")

    assert response.status_code in (200, 201, 404), response.content
    responses = operation["responses"]
    described = responses.get(str(response.status_code), document["components"]["responses"]["Error"])
    schema = described["content"]["application/json"]["schema"] | {"components": document["components"]}
    jsonschema.validate(response.json(), schema)


def test_the_page_allows_no_inline_script_and_no_other_site(client):
    response = client.get("/api/docs")
    policy = dict(rule.split(" ", 1) for rule in response["Content-Security-Policy"].split("; "))
    assert (policy["default-src"], policy["script-src"]) == ("'none'", "'self'")
    assert set(" ".join(policy.values()).split()) == {"'none'", "'self'", "data:"}
    assert not re.search(r'(src|href)="(https?:)?//', response.content.decode())
