import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support.engines import ENGINE, database_for

REPOSITORY = Path(__file__).parents[2]
MEMORY = [sys.executable, str(REPOSITORY / "manage.py")]
PROGRAM = Path(sysconfig.get_path("scripts"), "memory")  # What clients and services are told to start.


class Installation:
    """A data folder, a database, and the settings that real `memory` processes get."""

    def __init__(self, folder, *, engine=ENGINE, program=MEMORY, **settings):
        self.program = program
        self.folder = folder
        self.data_dir = folder / "data"
        folder.mkdir(parents=True, exist_ok=True)
        own = {"MEMORY_DATA_DIR": str(self.data_dir), **database_for(folder, engine)}
        self.environment = os.environ | own | settings

    def attempt(self, *words, stdin=b"", **settings):
        """Run a command to its end. Its output is decoded without touching the line endings."""
        done = subprocess.run(
            [*self.program, *map(str, words)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env=self.environment | settings,
            cwd=self.folder,
            capture_output=True,
            timeout=300,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def run(self, *words, **options):
        """Run a command that must succeed, and return what it printed."""
        done = self.attempt(*words, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def token(self, name, *flags):
        return self.run("token", "create", name, *flags).strip()
