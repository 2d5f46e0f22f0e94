"""Real git repositories in a test's own folder, which none of this machine's git settings reach."""

import os
import subprocess

from tests.support.home import move_home


class Repositories:
    def __init__(self, monkeypatch, folder):
        self.folder = folder
        self.home = move_home(monkeypatch, folder / "home")
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            monkeypatch.delenv(name)
        monkeypatch.delenv("MEMORY_PROJECT", raising=False)
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    def git(self, folder, *words):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        settings += ["-c", "protocol.file.allow=always"]
        subprocess.run(["git", "-C", folder, *settings, *words], check=True, capture_output=True)

    def plain(self, name):
        (folder := self.folder / name).mkdir(parents=True, exist_ok=True)
        return folder

    def create(self, name, remote=None, *, commit=True):
        self.git(folder := self.plain(name), "init")
        if commit:
            self.git(folder, "commit", "--allow-empty", "--message", name)
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        return folder

    def clone(self, source, name, *flags, remote=None):
        """`remote` is the address that the clone then claims to come from. Nothing connects to it."""
        self.git(self.folder, "clone", *flags, source, folder := self.folder / name)
        if remote:
            self.git(folder, "remote", "set-url", "origin", remote)
        return folder

    def worktree(self, repository, name):
        self.git(repository, "worktree", "add", "--detach", folder := self.folder / name)
        return folder
