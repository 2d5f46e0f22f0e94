import signal
import subprocess

from tests.support.files import make_folder
from tests.support.installation import MEMORY
from tests.support.server import wait_until
from tests.support.syncing import on_disk


def test_two_real_watchers_keep_their_folders_equal_through_a_server(
    there, server, commands_token, repositories, tmp_path
):
    client, folders = server.client(commands_token), [tmp_path / "desktop", tmp_path / "laptop"]
    watchers = [
        subprocess.Popen([*MEMORY, "sync", folder, "--watch", "--folder", "/both"], stdout=subprocess.DEVNULL)
        for folder in folders
    ]

    def wait_for(files):
        wait_until(lambda: all(on_disk(folder) == files for folder in folders))

    try:
        client.put("/api/documents/both/a", json={"content": "By an agent"})
        wait_for({"a.md": b"By an agent"})
        make_folder(folders[0], {"a.md": "By a person", "b.md": "B"})
        wait_for({"a.md": b"By a person", "b.md": b"B"})
        (folders[1] / "b.md").unlink()
        wait_for({"a.md": b"By a person"})
    finally:
        for watcher in watchers:
            watcher.send_signal(signal.SIGINT)
    assert [watcher.wait(timeout=60) for watcher in watchers] == [130, 130]
    assert client.get("/api/documents/both/a").json()["version"] == 2
