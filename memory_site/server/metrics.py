"""Counts and durations of each operation since the server started, summed over its workers."""

import math
import os
import shutil
import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, values
from prometheus_client.multiprocess import MultiProcessCollector

from memory_site.server.exchange import Exchange
from operations.core.operation import Call

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
SHARED_MEMORY = Path("/dev/shm")

# From 0.25 ms to a minute, each about a quarter above the last: that is how far off a percentile can be.
BUCKETS = [float(f"{10 ** (step / 10):.2g}") for step in range(-36, 19)]

_this_process = CollectorRegistry()
_durations = Histogram(
    "memory_operation_duration_seconds",
    "Time taken by calls, refused ones included.",
    ["operation"],
    buckets=BUCKETS,
    registry=_this_process,
)
_errors = Counter(
    "memory_operation_errors",
    "Calls that failed or were refused.",
    ["operation", "code"],
    registry=_this_process,
)
_requests = Counter("memory_http_requests", "HTTP requests.", ["route", "status"], registry=_this_process)
_turned_away = Counter(
    "memory_refused_requests",
    "Requests that were refused before they reached an operation.",
    ["code"],
    registry=_this_process,
)


@dataclass(frozen=True)
class OperationStatistics:
    operation: str
    count: int
    errors: int
    p50_ms: float
    p95_ms: float
    p99_ms: float


def operation_statistics() -> list[OperationStatistics]:
    """Return the statistics of each operation that has been called, by name and across all spaces."""
    calls_within: defaultdict[str, dict[float, float]] = defaultdict(dict)
    errors: defaultdict[str, int] = defaultdict(int)
    for family in _registry().collect():
        for sample in family.samples:
            if sample.name == "memory_operation_duration_seconds_bucket":
                calls_within[sample.labels["operation"]][float(sample.labels["le"])] = sample.value
            elif sample.name == "memory_operation_errors_total":
                errors[sample.labels["operation"]] += int(sample.value)
    return [
        OperationStatistics(
            name,
            int(buckets[math.inf]),
            errors[name],
            *(round(percentile(buckets, share) * 1000, 2) for share in (0.5, 0.95, 0.99)),
        )
        for name, buckets in sorted(calls_within.items())
        if buckets.get(math.inf)
    ]


def refused_requests() -> dict[str, int]:
    """Count the requests that never reached an operation, such as those with a wrong token, by error code."""
    samples = (sample for family in _registry().collect() for sample in family.samples)
    counts = (sample for sample in samples if sample.name == "memory_refused_requests_total")
    return dict(sorted((sample.labels["code"], int(sample.value)) for sample in counts))


def percentile(calls_within: dict[float, float], share: float) -> float:
    """Estimate a percentile by interpolating inside its bucket, as Prometheus does."""
    rank = share * calls_within[math.inf]
    lower, below = 0.0, 0.0
    for upper, count in sorted(calls_within.items())[:-1]:
        if count >= rank:
            return lower + (upper - lower) * (rank - below) / (count - below)
        lower, below = upper, count
    return lower


def prometheus_text() -> bytes:
    return generate_latest(_registry())


def count_call(call: Call) -> None:
    # A write has been committed by now, and must not be reported as failed for want of a counter's file.
    with suppress(OSError):
        _durations.labels(call.operation).observe(call.seconds)
        if call.error_code:
            _errors.labels(call.operation, call.error_code).inc()


def count_request(exchange: Exchange) -> None:
    with suppress(OSError):
        _requests.labels(exchange.route or "other", exchange.status or 0).inc()
        if exchange.error_code and not exchange.calls:
            _turned_away.labels(exchange.error_code).inc()


def share_between_workers() -> None:
    """Keep the counters in mapped files, in memory where possible: on a full disk, writing to one crashes."""
    parent = SHARED_MEMORY if os.access(SHARED_MEMORY, os.W_OK) else None
    os.environ[FOLDER_VARIABLE] = tempfile.mkdtemp(prefix="memory-metrics-", dir=parent)
    values.ValueClass = values.get_value_class()  # type: ignore[no-untyped-call]


def remove_shared_counters() -> None:
    shutil.rmtree(os.environ[FOLDER_VARIABLE], ignore_errors=True)


def _registry() -> CollectorRegistry:
    if FOLDER_VARIABLE not in os.environ:
        return _this_process
    all_workers = CollectorRegistry()
    MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
    return all_workers
