"""Uses the installed `memory`: a page, a static file, REST, MCP over stdio, and a hook that setup wrote."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx2
from mcp import ClientSession, StdioServerParameters, stdio_client

MEMORY = str(Path(sys.executable).with_name("memory"))
NOTE = "Installed and working ✓"


def use_the_server(url: str, token: str) -> None:
    with httpx2.Client(base_url=url, timeout=120, follow_redirects=True, trust_env=False) as client:
        for address in ("/", "/api/docs"):
            page = client.get(address).raise_for_status().text
            static_files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
            assert static_files, f"{address} names no static file"
            for static_file in static_files:
                client.get(static_file).raise_for_status()
        client.headers["Authorization"] = f"Bearer {token}"
        client.put("/api/documents/installed", json={"content": NOTE, "tags": ["pinned"]}).raise_for_status()
        assert client.get("/api/search", params={"q": "working"}).json()["results"][0]["path"] == "/installed"


async def use_stdio(environment: dict[str, str]) -> None:
    command = StdioServerParameters(command=MEMORY, args=["mcp"], env=environment)
    async with asyncio.timeout(120), stdio_client(command) as streams, ClientSession(*streams) as session:
        await session.initialize()
        reply = await session.call_tool("memory_read", {"path": "/installed"})
    assert reply.structured_content["content"] == NOTE


def use_setup(environment: dict[str, str], home: Path) -> None:
    """With nothing on the PATH, setup finds no service manager, and no client but the one made here."""
    (home / ".claude").mkdir(parents=True)
    environment = {name: text for name, text in environment.items() if name.startswith("MEMORY_")}
    environment |= {"HOME": str(home), "PATH": str(home)}
    assert "/setup/" in subprocess.check_output([MEMORY, "setup", "--yes"], env=environment, text=True)
    [group] = json.loads((home / ".claude/settings.json").read_text())["hooks"]["SessionStart"]
    event = json.dumps({"hook_event_name": "SessionStart"})
    reply = subprocess.check_output(
        group["hooks"][0]["command"], shell=True, env=environment, input=event, text=True
    )
    assert NOTE in json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def main(scratch: Path) -> None:
    project = scratch / "project"
    project.mkdir()
    # Memory's packages have everyday names, which a user's own files must not shadow.
    (project / "search.py").write_text("raise SystemExit('The working directory was imported.')\n")
    os.chdir(project)
    environment = {
        name: text for name, text in os.environ.items() if not name.startswith(("MEMORY_", "TURSO_"))
    }
    environment |= {"MEMORY_DATA_DIR": str(scratch / "data"), "MEMORY_EMBEDDING_MODEL": "off"}

    with subprocess.Popen(
        [MEMORY, "serve", "--port", "0"], env=environment, stdout=subprocess.PIPE
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
            token = subprocess.check_output([MEMORY, "token", "create", "check"], env=environment, text=True)
            use_the_server(url, token.strip())
            asyncio.run(use_stdio(environment))
            use_setup(environment, scratch / "home")
        finally:
            server.terminate()
    assert server.returncode == 0
    print("The installed package serves pages, static files, REST, MCP and hooks.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
