"""The background worker, in real processes."""

from contextlib import closing

import pytest

from search.embedding import queue
from search.embedding.loading import loader
from search.embedding.queue import pending_count
from search.embedding.worker import embed_pending
from tests.support.chat_service import error
from tests.support.model import Hub
from tests.support.server import wait_until

KEY = "key-of-this-test"


def write(client, path, content):
    assert client.post("/api/documents", json={"path": path, "content": content}).status_code == 201


def health(client):
    return client.get("/api/health").json()


def search(client, query):
    return client.get("/api/search", params={"q": query}).json()


def test_processes_that_share_a_store_embed_each_passage_once(
    start_server, installation, mcp_client, service
):
    client = start_server(workers=2, MEMORY_API_KEY=KEY, **service.settings).client(KEY)
    agent = mcp_client.stdio(installation, settings=service.settings)
    wait_until(lambda: service.times_embedded("Penguins") == 3)  # Each has tried the model out.
    service.free.clear()
    for number in range(20):
        write(client, f"/rest-{number}", f"Passage r{number}.")
        agent.call("memory_write", path=f"/mcp-{number}", content=f"Passage m{number}.")
    wait_until(lambda: sum("Passage" in request["input"][0] for request in service.requests) > 1)
    service.free.set()
    write(client, "/last", "The car")
    wait_until(lambda: health(client)["pendingEmbeddings"] == 0)
    passages = [text for text in service.embedded if "Passage" in text]
    assert len(passages) == len(set(passages)) == 40
    assert agent.call("memory_search", query="automobile")["total"] == 1


def test_a_vector_is_made_after_a_kill_and_despite_an_outage(start_server, service):
    service.answer = error(503, "Overloaded")
    server = start_server(MEMORY_API_KEY=KEY, **service.settings)
    client = server.client(KEY)
    write(client, "/a", "The car")
    server.kill()
    server.start()
    assert client.get("/api/documents/a").json()["content"] == "The car"
    wait_until(lambda: health(client)["embeddings"] == "failed")
    service.answer = None
    wait_until(lambda: health(client)["pendingEmbeddings"] == 0)
    assert search(client, "automobile")["total"] == 1


@pytest.mark.parametrize(("seconds", "left"), [(60, 1), (-1, 0)])
def test_a_claim_holds_until_its_process_is_taken_for_dead(owner, service, seconds, left):
    owner.write("/a", "The car")
    [(space, passage)] = queue.newest_passages().items()
    queue.claim(space, loader().load().key, [passage], seconds=seconds)
    embed_pending()
    assert pending_count(owner.access) == left


@pytest.mark.engine("sqlite")
def test_a_server_works_while_the_download_hangs_and_then_uses_the_model(start_server):
    with closing(Hub()) as hub:
        hub.free.clear()
        settings = {"MEMORY_API_KEY": KEY, "MEMORY_EMBEDDING_MODEL": "", "HF_ENDPOINT": hub.url}
        client = start_server(**settings).client(KEY)
        wait_until(lambda: hub.asked)
        write(client, "/a", "The car is parked outside")
        reply = search(client, "car")
        assert (reply["total"], reply["mode"], health(client)["embeddings"]) == (1, "keyword", "loading")
        assert "not ready yet" in reply["warnings"][0]
        hub.free.set()
        wait_until(lambda: health(client)["pendingEmbeddings"] == 0, seconds=90)
    assert (search(client, "automobile")["total"], health(client)["embeddings"]) == (1, "ready")


def test_commands_embed_when_no_server_does(installation, service):
    installation.run("write", "/first", stdin="The car")
    installation.run("reindex", **service.settings)
    assert service.times_embedded("The car") == 1
    installation.run("write", "/second", stdin="Another car")
    found = installation.run("search", "automobile", **service.settings)
    assert "/first" in found
    assert "/second" in found
