import asyncio
import logging

import httpx2
import pytest
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from django.urls import path

from memory_site.server.logs import JsonFormatter
from memory_site.server.router import Router
from operations.core import operation


class Site:
    """The router in this process, with pages of the test's own. Its threads cannot see a test's database."""

    def __init__(self):
        self.urlpatterns = []

    def page(self, route, view):
        self.urlpatterns.append(path(route, view))

    def client(self):
        return httpx2.AsyncClient(transport=httpx2.ASGITransport(Router()), base_url="http://localhost:8000")

    def request(self, method, url, **options):
        return asyncio.run(self.client().request(method, url, **options))

    def messages_for(self, path, sent=None):
        """What the router hands to the server for a GET. Given `sent`, a page can watch it grow."""
        sent = [] if sent is None else sent

        async def receive():
            return {"type": "http.request"}

        async def send(message):
            sent.append(message)

        scope = {"type": "http", "http_version": "1.1", "method": "GET", "path": path, "query_string": b""}
        asyncio.run(Router()(scope | {"headers": [(b"host", b"localhost")]}, receive, send))
        return sent


@pytest.fixture
def site(settings):
    settings.ROOT_URLCONF = site = Site()
    settings.MIDDLEWARE = [
        "memory_site.api.middleware.rest_shortcut",
        "django.middleware.security.SecurityMiddleware",
    ]
    observers = list(operation.observers)
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield site
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)
    operation.observers[:] = observers


@pytest.fixture
def json_log(caplog):
    caplog.set_level(logging.INFO)
    caplog.handler.setFormatter(JsonFormatter())
    return caplog
