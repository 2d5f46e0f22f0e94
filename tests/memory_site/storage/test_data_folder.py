import shutil
import stat
import subprocess
import sys

import pytest

from tests.support.installation import REPOSITORY

IN_A_NAMESPACE = ["unshare", "--user", "--map-root-user", "--mount"]


@pytest.mark.slow
def test_a_full_disk_gets_a_clear_error_damages_nothing_and_needs_no_restart(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*IN_A_NAMESPACE, "true"]).returncode:
        pytest.skip("Making a small disk takes Linux with user namespaces.")
    words = [*IN_A_NAMESPACE, sys.executable, "-m", "tests.safety.full_disk", tmp_path]
    done = subprocess.run(words, cwd=REPOSITORY, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("is_there", [False, True], ids=["new", "made by the user"])
def test_the_data_folder_the_database_and_the_secret_are_private(installation, is_there):
    if is_there:
        installation.data_dir.mkdir(mode=0o755)
    installation.run("write", "/plan", stdin="Ship on Friday")
    kept = [installation.data_dir, *installation.data_dir.iterdir()]
    assert "secret-key" in [path.name for path in kept]
    assert [path.name for path in kept if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
