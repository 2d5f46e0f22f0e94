import io
import sys
from types import SimpleNamespace

import pytest

from memory_site.cli import caller
from memory_site.cli.main import main
from tests.support.installation import PROGRAM
from tests.support.service_manager import ServiceManager


@pytest.fixture(scope="session")
def commands_token(server):
    server.installation.run("space", "create", "commands")
    return server.token("script", "--space", "commands")


@pytest.fixture
def here(db, monkeypatch):
    """Commands act on the tests' database, which is open already."""
    monkeypatch.setattr(caller, "open_store", lambda: None)
    return "local:cli"


@pytest.fixture
def there(server, commands_token, monkeypatch):
    """Commands act on a space of the shared server. Tests share it, so each keeps to its own paths."""
    monkeypatch.setenv("MEMORY_SERVER_URL", server.url)
    monkeypatch.setenv("MEMORY_TOKEN", commands_token)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return "script"


@pytest.fixture(params=["here", "there"])
def actor(request, db):
    """Runs a test both ways, and is the name that its changes get."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def memory(monkeypatch, capsysbinary):
    """Runs a command in this process, and checks its exit status."""

    def run(*words, stdin=b"", status=0):
        monkeypatch.setattr(sys, "argv", [str(PROGRAM), *map(str, words)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsysbinary.readouterr()
        assert (ended.value.code or 0) == status, err
        return SimpleNamespace(data=out, out=out.decode(errors="replace"), err=err.decode())

    return run


@pytest.fixture
def manager(tmp_path, monkeypatch):
    return ServiceManager(monkeypatch, tmp_path / "bin")
