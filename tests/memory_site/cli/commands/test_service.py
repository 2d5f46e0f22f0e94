import os
import plistlib
import shlex
import socket
import stat
import subprocess
import sys

import pytest

from memory_site.cli import service
from memory_site.storage.data_folder import last_address
from tests.support.home import files_in, move_home
from tests.support.installation import PROGRAM
from tests.support.server import free_port


@pytest.fixture(autouse=True)
def home(manager, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(service, "DEFAULT_PORT", free_port())
    for name in [name for name in os.environ if name.startswith(("MEMORY_", "TURSO_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MEMORY_DATA_DIR", str(tmp_path / 'my "data" 100%'))
    return move_home(monkeypatch, tmp_path / "home")


@pytest.fixture
def unit(home):
    return home / ".config/systemd/user/memory.service"


def values_in(unit, key):
    lines = (line.partition("=") for line in unit.read_text().replace("%%", "%").splitlines())
    return [word for name, _, value in lines if name == key for word in shlex.split(value)]


def test_the_unit_starts_this_program_on_this_store(memory, manager, unit, monkeypatch):
    monkeypatch.setenv("MEMORY_EMBEDDING_KEY", "a b\\c")
    monkeypatch.setenv("MEMORY_TOKEN", "mem_of_a_caller")
    port = str(service.DEFAULT_PORT)
    assert f"http://127.0.0.1:{port}" in memory("service", "install").out
    assert values_in(unit, "ExecStart") == [str(PROGRAM), "serve", "--port", port]
    folder = os.environ["MEMORY_DATA_DIR"]
    assert values_in(unit, "Environment") == [f"MEMORY_DATA_DIR={folder}", "MEMORY_EMBEDDING_KEY=a b\\c"]
    assert "100%%" in unit.read_text()
    assert stat.S_IMODE(unit.stat().st_mode) == 0o600
    assert manager.take_calls()[-2:] == ["--user daemon-reload", "--user enable --now memory.service"]


def test_the_service_is_restarted_only_when_it_has_changed_and_keeps_its_port(memory, manager, unit):
    port = str(free_port())
    memory("service", "install", "--port", port)
    assert "there already" in memory("service", "install").out
    assert "--user restart memory.service" not in manager.take_calls()
    memory("service", "install", "--host", "localhost")
    assert values_in(unit, "ExecStart")[1:] == ["serve", "--host", "localhost", "--port", port]
    assert manager.take_calls()[-1] == "--user restart memory.service"


def test_a_port_that_another_program_holds_is_passed_over(memory, unit, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        monkeypatch.setattr(service, "DEFAULT_PORT", taken := other.getsockname()[1])
        memory("service", "install")
        port = int(values_in(unit, "ExecStart")[-1])
        assert port > taken
        assert last_address(service.read_config().data_dir) == f"http://127.0.0.1:{port}"
        memory("service", "uninstall")
        assert f"Port {taken} is in use" in memory("service", "install", "--port", taken).out


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_status_and_uninstall_follow_the_service(memory, manager, home, monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    assert "not installed" in memory("service", "status").out
    memory("service", "install")
    assert "is running" in memory("service", "status").out
    (manager.folder / "running").unlink()
    assert "is not running" in memory("service", "status").out
    memory("service", "install")
    memory("service", "uninstall")
    assert not files_in(home)
    assert not (manager.folder / "running").read_text()
    assert "not installed" in memory("service", "uninstall").out


def test_a_mac_gets_a_launchd_agent(memory, manager, home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    memory("service", "install")
    path = home / "Library/LaunchAgents/memory.server.plist"
    agent = plistlib.loads(path.read_bytes())
    assert agent["ProgramArguments"] == [str(PROGRAM), "serve", "--port", str(service.DEFAULT_PORT)]
    assert agent["EnvironmentVariables"] == {"MEMORY_DATA_DIR": os.environ["MEMORY_DATA_DIR"]}
    assert agent["RunAtLoad"]
    assert manager.take_calls()[-1] == f"bootstrap gui/{os.getuid()} {path}"


@pytest.mark.parametrize("is_installed", [False, True], ids=["no program", "no user session"])
def test_without_systemd_it_says_how_to_start_the_server(memory, manager, home, is_installed):
    manager.add_program("systemctl", "#!/bin/sh\nexit 1\n")
    if not is_installed:
        (manager.folder / "systemctl").unlink()
    said = memory("service", "install", status=1).err
    assert ("no systemd" in said, "`memory serve --port" in said) == (True, True)
    assert not files_in(home)


def test_no_secret_goes_into_a_unit_that_git_would_take(memory, home, unit, monkeypatch):
    subprocess.run(["git", "init", home], check=True, capture_output=True)
    monkeypatch.setenv("MEMORY_API_KEY", "secret")
    assert "could get committed" in memory("service", "install", status=1).err
    assert not unit.exists()
