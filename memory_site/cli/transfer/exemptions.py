"""Remembers the transcripts of runs with MEMORY_CAPTURE=off, which a transcript does not record."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import platformdirs

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def exempt(transcript: str) -> None:
    with suppress(OSError, ValueError):
        marker = _marker(transcript)
        marker.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        marker.touch(mode=0o600)


def is_exempt(transcript: str | Path) -> bool:
    with suppress(OSError, ValueError):
        return _marker(transcript).exists()
    return False


def _marker(transcript: str | Path) -> Path:
    """Go by the session's id where the file's name has one, since Codex moves old transcripts."""
    found = _UUID.search(Path(transcript).name)
    name = found[0] if found else os.path.realpath(transcript)
    return (
        platformdirs.user_state_path("memory-exempt", appauthor=False) / sha256(os.fsencode(name)).hexdigest()
    )
