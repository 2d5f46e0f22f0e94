from contextlib import contextmanager

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection

from base.release import VERSION
from tests.support.agent import Agent

pytestmark = pytest.mark.django_db


@contextmanager
def database_down():
    def fail(execute, sql, *rest):
        raise OperationalError("disk I/O error")

    with connection.execute_wrapper(fail):
        yield


def test_health_needs_no_token_and_then_tells_nothing_of_a_space(client):
    health = client.get("/api/health").json()
    assert (health["status"], health["database"], health["embeddings"]) == ("ok", "ok", "off")
    assert health["version"] == VERSION
    assert health["timestamp"].endswith("Z")
    assert not {"documentCount", "pendingEmbeddings"} & health.keys()


def test_health_counts_the_live_documents_that_a_token_sees(owner, outsider):
    for path in ("/shop/plan", "/diary", "/gone"):
        owner.write(path, "Text")
    owner.call("delete", path="/gone")
    confined = Agent(owner.access.space, "confined", folder="/shop")
    counts = [agent.get("/api/health").json()["documentCount"] for agent in (owner, confined, outsider)]
    assert counts == [2, 1, 0]
    assert owner.get("/api/health").json()["pendingEmbeddings"] == 0


def test_health_tells_a_wrong_token_so(client):
    assert client.get("/api/health", headers={"Authorization": "Bearer wrong"}).status_code == 401


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "OPTIONS"])
@pytest.mark.parametrize("url", ["/api/health", "/metrics"])
def test_other_methods_get_405(client, method, url):
    response = client.generic(method, url)
    assert (response.status_code, response["Allow"]) == (405, "GET")


def test_health_is_degraded_without_the_database(client):
    with database_down():
        response = client.get("/api/health")
    assert response.status_code == 503
    assert (response.json()["status"], response.json()["database"]) == ("degraded", "unavailable")


def test_metrics_are_for_the_api_key_even_without_the_database(client, configure):
    configure(api_key="operator")
    with database_down():
        response = client.get("/metrics", headers={"Authorization": "Bearer operator"})
    assert response.status_code == 200
    assert response["Content-Type"].startswith("text/plain")


def test_metrics_are_for_the_owner_and_no_other_person(client):
    client.force_login(User.objects.create_superuser("owner"))
    assert client.get("/metrics").status_code == 200
    client.force_login(User.objects.create_user("member"))
    assert client.get("/metrics").status_code == 403


def test_metrics_are_not_for_a_spaces_token_or_a_stranger(owner, client):
    responses = [owner.get("/metrics"), client.get("/metrics")]
    assert [response.status_code for response in responses] == [403, 401]
    assert all("MEMORY_API_KEY" in response.json()["error"]["message"] for response in responses)
