import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from base.errors import Unavailable
from memory_site.server import listening, router
from memory_site.server.protocol import single_process_server
from tests.support.server import wait_until

KEY = "a key for these tests"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Reads the state of processes from /proc.")


def has_ended(process_id):
    try:
        return ") Z " in Path(f"/proc/{process_id}/stat").read_text()
    except OSError:
        return True


@on_linux
def test_a_server_outlives_a_worker_and_workers_do_not_outlive_it(start_server):
    server = start_server(workers=2, MEMORY_API_KEY=KEY)
    assert server.url in server.output
    agent = server.client(KEY, headers={"Connection": "close"})
    assert agent.put("/api/documents/plan", json={"content": "Ship on Friday"}).status_code == 201

    os.kill(server.worker_ids()[0], signal.SIGKILL)
    wait_until(lambda: len(server.worker_ids()) == 3)
    assert agent.get("/api/health").json()["metrics"]["write"]["count"] == 1

    orphans = server.worker_ids()
    server.kill(workers=False)
    server.start()
    wait_until(lambda: all(map(has_ended, orphans)))
    assert agent.get("/api/documents/plan").json()["content"] == "Ship on Friday"

    server.stop()
    assert server.process.returncode == 0
    assert len(server.log()) == len(server.log_text.splitlines())


def test_uvicorn_alone_serves_as_it_must_on_windows(site, monkeypatch):
    started = []
    monkeypatch.setattr(router, "in_each_worker", lambda: started.append(True))
    listener = listening.listen("127.0.0.1", 0)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/api/nothing"
    uvicorn = single_process_server(router.Router())
    with ThreadPoolExecutor(1) as pool:
        pool.submit(uvicorn.run, [listener])
        try:
            assert httpx2.get(url, timeout=60, trust_env=False).json()["error"]["code"] == "NOT_FOUND"
        finally:
            uvicorn.should_exit = True
    assert started == [True]


def test_a_taken_port_is_named_with_the_way_out(installation):
    with socket.create_server(("127.0.0.1", 0)) as rival:
        port = rival.getsockname()[1]
        done = installation.attempt("serve", "--port", port)
    assert done.returncode == 1
    assert f"Port {port} is taken" in done.stderr
    assert "--port" in done.stderr


def test_a_host_that_is_no_address_is_refused():
    with pytest.raises(Unavailable, match="--host"):
        listening.listen("é" * 100, 0)


@pytest.mark.parametrize("flags", [("--port", "70000"), ("--workers", "0")])
def test_a_number_out_of_range_is_wrong_usage(installation, flags):
    assert installation.attempt("serve", *flags).returncode == 2


@on_linux
@pytest.mark.parametrize(("limit", "workers"), [(str(512 * 2**20), 1), (str(2**31), 2), ("max", 2)])
def test_a_small_container_gets_one_worker(monkeypatch, tmp_path, limit, workers):
    from memory_site.server import workers as module

    (tmp_path / "memory.max").write_text(f"{limit}\n")
    monkeypatch.setattr(module, "CONTAINER_MEMORY_LIMIT", tmp_path / "memory.max")
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    assert module.default_workers() == workers


def test_parallel_appends_through_two_workers_all_survive(server):
    agent = server.client(server.api_key, headers={"Connection": "close"})

    def append(number):
        line = {"content": f"line {number}", "mergeStrategy": "append"}
        return agent.put("/api/documents/serve/appends", json=line).is_success

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(append, range(40)))
    lines = agent.get("/api/documents/serve/appends").json()["content"].splitlines()
    assert sorted(filter(None, lines)) == sorted(f"line {number}" for number in range(40))


def test_the_deployment_checks_pass_with_an_https_address(installation):
    printed = installation.run(
        "check", "--deploy", "--fail-level", "WARNING", MEMORY_PUBLIC_URL="https://memory.example.org"
    )
    assert "no issues" in printed
