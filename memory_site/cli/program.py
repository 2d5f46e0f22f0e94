"""Finds the `memory` program, for the settings of other programs that are to start it."""

import sys
import sysconfig
from pathlib import Path


def own_program() -> Path:
    """Return the full path of `memory`, because a program started from the desktop has another PATH."""
    started = Path(sys.argv[0]).absolute()
    folder = started.parent if started.stem == "memory" else Path(sysconfig.get_path("scripts"))
    return folder / ("memory.exe" if sys.platform == "win32" else "memory")
