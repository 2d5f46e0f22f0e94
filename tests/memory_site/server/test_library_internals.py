"""The server relies on these undocumented parts of its libraries. A test here fails when one of them moves.

An override of a method that has gone would otherwise never be called, and nothing would say so.
"""

import inspect
import io

import pytest
from prometheus_client import Counter, values
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from memory_site.server import metrics, wsgi
from memory_site.server.protocol import Protocol


def assert_overrides(ours, theirs):
    methods = {name: method for name, method in vars(ours).items() if inspect.isfunction(method)}
    assert methods
    for name, method in methods.items():
        assert [*inspect.signature(method).parameters] == [
            *inspect.signature(getattr(theirs, name)).parameters
        ]


def test_uvicorns_parser_has_the_methods_that_we_override():
    assert_overrides(Protocol, HttpToolsProtocol)


def test_gunicorns_logger_has_the_method_that_we_override():
    glogging = pytest.importorskip("gunicorn.glogging")
    from memory_site.server.workers import SharedLog

    assert_overrides(SharedLog, glogging.Logger)


def test_a2wsgi_builds_the_environ_around_our_own_file():
    body = io.BytesIO(b"text")
    scope = {"method": "PUT", "path": "/café", "query_string": b"q=1", "http_version": "1.1"}
    scope |= {"scheme": "https", "client": ("192.0.2.1", 5), "headers": [(b"content-type", b"text/markdown")]}
    expected = {
        "wsgi.input": body,
        "wsgi.url_scheme": "https",
        "PATH_INFO": "/café".encode().decode("latin-1"),
        "QUERY_STRING": "q=1",
        "CONTENT_TYPE": "text/markdown",
        "CONTENT_LENGTH": "4",
        "REMOTE_ADDR": "192.0.2.1",
    }
    assert wsgi.wsgi_environ(scope, body, 4).items() >= expected.items()


def test_prometheus_can_be_switched_to_shared_files_after_it_is_imported(monkeypatch, tmp_path):
    monkeypatch.setattr(values, "ValueClass", values.ValueClass)
    monkeypatch.setattr(metrics, "SHARED_MEMORY", tmp_path)
    monkeypatch.setenv(metrics.FOLDER_VARIABLE, "")
    metrics.share_between_workers()
    Counter("shared_probe", "A counter of this test.", registry=None).inc()
    assert b"shared_probe_total 1.0" in metrics.prometheus_text()
