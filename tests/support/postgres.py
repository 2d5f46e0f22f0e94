"""A PostgreSQL server of one's own, from the programs that `.ci/install-postgres` installs.

Run as a module, it keeps one up around a command. It needs nothing but the standard library.
"""

import argparse
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(__file__).parents[2] / ".ci" / "tools" / "postgres"


class Postgres:
    def __init__(self, *, durable=False, keep=None):
        """With `keep`, the server's files are in that folder, and last until the next time."""
        self._durable, self._keep = durable, keep
        self._is_new = not (keep and (keep / "data").exists())
        self._password = secrets.token_hex(8) if self._is_new else (keep / "password").read_text()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://memory:{self._password}@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self._folder = self._keep or Path(tempfile.mkdtemp(prefix="memory-postgres-"))
        self._programs = self._folder / "programs" if self._user else PROGRAMS
        if self._is_new:
            self._create()
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n"
            )
            settings.write(f"fsync = {self._durable}\nmax_connections = 200\ntimezone = 'Asia/Tokyo'\n")
        self.start()
        return self

    def _create(self):
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._user:
            shutil.chown(self._folder, self._user)
            # That user may not be able to reach a checkout in root's home.
            shutil.copytree(PROGRAMS, self._programs, symlinks=True, copy_function=_link, ignore=_UNUSED)
        (self._folder / "password").write_text(self._password)
        # A collation for people, as hosted servers have, so that SQL which counts on byte order fails here.
        self._run(
            *("initdb", "--pgdata=data", "--username=memory", "--pwfile=password", "--auth=scram-sha-256"),
            *("--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US", "--no-sync"),
        )

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop("fast" if self._keep else "immediate")
        if not self._keep:
            shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--pgdata=data", "--log=log", "--wait")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--pgdata=data", f"--mode={mode}", "--wait")

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._programs / "bin" / program, *arguments],
            cwd=self._folder,
            user=self._user,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr


_UNUSED = shutil.ignore_patterns("include", "man", "doc", "terminfo", "conda-meta", "*.a")


def _link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    parser = argparse.ArgumentParser(prog=".ci/with-postgres")
    parser.add_argument("--no-fsync", action="store_true")
    parser.add_argument("--keep", type=lambda folder: Path(folder).absolute())
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    with Postgres(durable=not arguments.no_fsync, keep=arguments.keep) as server:
        chosen = {"MEMORY_TEST_ENGINE": "postgresql", "MEMORY_TEST_POSTGRES_URL": server.url}
        sys.exit(subprocess.call(arguments.command, env=os.environ | chosen))
