"""Stand-ins for systemctl and launchctl, on a PATH that holds nothing else but git."""

import shutil

_SCRIPT = """#!/bin/sh
echo "$*" >> "{folder}/calls"
case "$*" in
    *is-active*|print*/memory.server) [ -s "{folder}/running" ] && echo "state = running" ;;
    *enable*--now*|bootstrap*) echo yes > "{folder}/running" ;;
    *disable*--now*|bootout*) : > "{folder}/running" ;;
esac
"""


class ServiceManager:
    """It starts nothing, and remembers what it was asked."""

    def __init__(self, monkeypatch, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "git").symlink_to(shutil.which("git"))
        for name in ("systemctl", "launchctl"):
            self.add_program(name, _SCRIPT.format(folder=folder))
        monkeypatch.setenv("PATH", str(folder))

    def add_program(self, name, script="#!/bin/sh\n"):
        (self.folder / name).write_text(script)
        (self.folder / name).chmod(0o755)

    def take_calls(self):
        calls = (self.folder / "calls").read_text().splitlines()
        (self.folder / "calls").unlink()
        return calls
