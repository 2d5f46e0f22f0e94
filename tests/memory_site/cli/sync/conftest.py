import json

import pytest

from memory_site.cli.sync import running
from tests.support.files import make_folder


@pytest.fixture
def sync(memory, repositories, monkeypatch):
    """Runs `memory sync` under a scratch home folder, and returns its reply."""
    monkeypatch.setattr(running, "SETTLE_SECONDS", 0)

    def run(folder, *words, status=0):
        return json.loads(memory("sync", folder, "--json", *words, status=status).out)

    return run


@pytest.fixture
def vault(owner, here, sync, tmp_path):
    """A folder that has been synced with the top of the space."""
    files = {"plan.md": "Build\nTest\nShip\n", "ops/db.md": "See [[plan]].", "ops/cat.png": b"\x89PNG"}
    sync(make_folder(tmp_path / "vault", files))
    return tmp_path / "vault"
