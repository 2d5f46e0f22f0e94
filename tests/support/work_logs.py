from io import BytesIO

import pytest

from operations.core.operation import run
from operations.transfer.exporting import export
from operations.transfer.sources.archives import upload_source


@pytest.fixture
def imported():
    """`imported(agent, text or bytes)` gives the import's reply."""

    def send(agent, content, name="chat.csv"):
        data = content.encode() if isinstance(content, str) else content
        return agent.call("import", source=upload_source(BytesIO(data), name))

    return send


@pytest.fixture
def exported():
    def fetch(agent, format="log-csv"):
        with run(export, agent.access, {"format": format}).file as file:
            return file.read()

    return fetch


@pytest.fixture
def entries():
    """The work log, oldest first."""
    return lambda agent, /, **filters: agent.call("list_log", oldestFirst=True, **filters)["entries"]


@pytest.fixture
def names(entries):
    return lambda agent, /, **filters: [entry["name"] for entry in entries(agent, **filters)]
