import random
import statistics
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from memory_site.server.metrics import count_call, operation_statistics
from operations.core.operation import Call


def statistics_of(name, seconds):
    for duration in seconds:
        count_call(Call(name, None, duration, None))
    return next(row for row in operation_statistics() if row.operation == name)


def scrape(operator):
    return {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(operator.get("/metrics").text)
        for sample in family.samples
    }


def test_percentiles_are_close_to_the_true_ones():
    draw = random.Random(7)
    seconds = [draw.lognormvariate(-5.5, 1) for _ in range(3000)]
    true = statistics.quantiles([duration * 1000 for duration in seconds], n=100)
    row = statistics_of("spread out", seconds)
    assert (row.p50_ms, row.p95_ms, row.p99_ms) == pytest.approx((true[49], true[94], true[98]), rel=0.05)


def test_a_call_beyond_the_last_bucket_counts_as_that_bucket():
    row = statistics_of("very slow", [4000])
    assert (row.count, row.p50_ms) == (1, 63_000)


def test_counts_are_exact_whichever_worker_answers(server):
    agent = server.client(server.api_key, headers={"Connection": "close"})
    nothing = {"count": 0, "errors": 0}
    before = agent.get("/api/health").json()["metrics"].get("folders", nothing)

    def call(depth):
        return agent.get("/api/folders", params={"depth": depth}).headers["X-Request-Id"]

    calls, workers = 0, set()
    with ThreadPoolExecutor(4) as pool:
        while len(workers) < 2 and calls < 4000:
            answered = set(pool.map(call, [1, 1, 1, "wrong"] * 5))
            workers |= {line["pid"] for line in server.log() if line.get("requestId") in answered}
            calls += len(answered)
    assert len(workers) == 2

    after = agent.get("/api/health").json()["metrics"]["folders"]
    assert (after["count"] - before["count"], after["errors"] - before["errors"]) == (calls, calls / 4)
    assert 0 < after["p50Ms"] <= after["p95Ms"] <= after["p99Ms"]
    samples = scrape(agent)
    assert samples["memory_operation_duration_seconds_count", "folders"] == after["count"]
    assert samples["memory_operation_errors_total", "INVALID_ARGUMENT", "folders"] >= calls / 4
    assert samples["memory_http_requests_total", "/api/folders", "200"] > 0


def test_refused_tool_calls_and_wrong_tokens_are_each_counted_once(server, mcp_client):
    def counts():
        health = server.client().get("/api/health").json()
        rows = health["metrics"].items()
        calls = {(name, figure): row[figure] for name, row in rows for figure in ("count", "errors")}
        return Counter(calls | health["refusedRequests"])

    own, graph = (mcp_client.http(server.url + path, server.api_key) for path in ("/mcp", "/mcp/graph"))
    before = counts()
    own.refused("memory_read", pth="/note")
    own.refused("memory_read", path="/nowhere")
    own.refused("memory_reed")
    graph.refused("create_entities", entities=7)
    for stranger in (server.client("mem_wrong"), server.client()):
        assert stranger.get("/api/documents/note").status_code == stranger.post("/mcp").status_code == 401

    failed = {"read": 2, "unknown_tool": 1, "create_entities": 1}
    expected = {(name, figure): n for name, n in failed.items() for figure in ("count", "errors")}
    assert counts() - before == expected | {"UNAUTHORIZED": 4}
