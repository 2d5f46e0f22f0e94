from contextlib import asynccontextmanager

import httpx2
from mcp.client.streamable_http import streamable_http_client


@asynccontextmanager
async def http_transport(url, token, headers=None):
    headers = {"Authorization": f"Bearer {token}", **(headers or {})}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        streamable_http_client(url, http_client=http) as streams,
    ):
        yield streams
