"""Backups as an operator makes and restores them."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory_site.storage.backups.files import read_tables
from memory_site.storage.backups.saving import save_backup
from tests.support import sample
from tests.support.installation import Installation
from tests.support.server import wait_until


def test_a_backup_taken_during_writes_restores_to_a_state_that_doctor_passes(
    start_server, installation, tmp_path
):
    client = start_server(MEMORY_API_KEY="key", MEMORY_RATE_LIMIT="0").client("key")
    acknowledged, done = [], threading.Event()

    def keep_writing(path):
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count(1)):
            change = {"content": f"{number}", "mergeStrategy": "append"}
            client.put(f"/api/documents/{path}", json=change).raise_for_status()
            client.post("/api/log", json={"name": f"Step {number}"}).raise_for_status()
            acknowledged.append(path)

    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(keep_writing, path) for path in ("one", "two")]
        try:
            before = wait_until(lambda: acknowledged.count("one"))
            assert "Saved and verified" in installation.run("backup", tmp_path / "busy.backup")
            assert acknowledged.count("one") > before
        finally:
            done.set()
        for writer in writers:
            writer.result()

    restored = Installation(tmp_path / "restored")
    assert "documents " in restored.run("restore-backup", tmp_path / "busy.backup")
    assert "agrees with every document" in restored.run("doctor")
    numbers = [int(word) for word in restored.run("read", "/one").split()]
    assert numbers == list(range(1, len(numbers) + 1))
    assert len(numbers) >= before


@pytest.mark.engine("postgresql")
def test_a_backup_moves_through_every_engine_and_loses_nothing(transactional_db, tmp_path):
    def rows_in(file):
        return {table.name: sorted(map(repr, table.rows)) for table in read_tables(file)}

    sample.fill()
    save_backup(file := tmp_path / "memory.backup")
    original = rows_in(file)
    for engine in ("sqlite", "libsql", "postgresql"):
        installation = Installation(tmp_path / engine, engine=engine)
        installation.run("restore-backup", file)
        installation.run("backup", file)
        assert rows_in(file) == original
        assert "agrees with every document" in installation.run("doctor")
