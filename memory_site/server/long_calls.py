"""Keeps a long call from slowing the short ones that share its Python interpreter.

Only one thread runs Python at a time. While any call is taking long, two of the interpreter's settings
change. They would cost time and memory if they were permanent.
"""

import asyncio
import gc
import sys
from typing import TypeVar

T = TypeVar("T")

LONG_SECONDS = 0.02
# A read gives up the interpreter's lock some dozens of times, at each query and each row. A thread that only
# computes then keeps the lock for this long each time, and Python's default is 5 ms.
SWITCH_SECONDS = 0.00005
# Collecting older garbage stops every thread for as long as it takes to visit all objects, and a large call
# keeps millions. So that happens only after this many collections of the youngest, where the default is 10.
YOUNG_COLLECTIONS = 20_000

_USUAL_SWITCH_SECONDS, _USUAL_THRESHOLDS = sys.getswitchinterval(), gc.get_threshold()

_long: set[object] = set()


async def watched(call: asyncio.Future[T]) -> T:
    """Wait for work in another thread, and favour the other threads for as long as it is overdue."""
    timer = asyncio.get_running_loop().call_later(LONG_SECONDS, _begin, call)
    try:
        return await call
    finally:
        timer.cancel()
        if call in _long:
            _end(call)


def _begin(call: object) -> None:
    _long.add(call)
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(_USUAL_THRESHOLDS[0], YOUNG_COLLECTIONS)


def _end(call: object) -> None:
    _long.remove(call)
    if not _long:
        sys.setswitchinterval(_USUAL_SWITCH_SECONDS)
        gc.set_threshold(*_USUAL_THRESHOLDS)
