import subprocess
import sys

import pytest

from tests.support.installation import REPOSITORY


@pytest.mark.parametrize("name", ["facts", "retrieval", "sessions", "speed", "tokens"])
def test_each_benchmark_starts(name):
    command = [sys.executable, "-m", f"benchmarks.{name}", "--help"]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert (done.stdout.startswith("usage:"), done.stderr) == (True, "")
