import asyncio
import gc
import sys
import threading

from memory_site.server.long_calls import SWITCH_SECONDS, YOUNG_COLLECTIONS
from memory_site.server.pools import run_blocking
from tests.support.server import wait_until


def test_the_interpreter_favours_short_calls_until_the_last_long_one_has_ended():
    usual, may_end = (sys.getswitchinterval(), gc.get_threshold()), threading.Event()

    def is_favouring():
        return sys.getswitchinterval() <= SWITCH_SECONDS and gc.get_threshold()[1] == YOUNG_COLLECTIONS

    async def make_two_long_calls():
        longer = asyncio.ensure_future(run_blocking(may_end.wait))
        try:
            await asyncio.sleep(0)
            await run_blocking(lambda: wait_until(is_favouring))
            assert is_favouring()
        finally:
            may_end.set()
        await longer

    asyncio.run(make_two_long_calls())
    assert (sys.getswitchinterval(), gc.get_threshold()) == usual
