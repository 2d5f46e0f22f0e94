"""The background worker gives way to writes. It learns of them from the store, whoever has made them."""

import math
from itertools import count

from search.embedding.worker import Burst


def test_a_burst_lasts_until_a_pause_has_brought_nothing_new(owner):
    pauses = []

    def pause(seconds):
        pauses.append(seconds)
        if len(pauses) <= 3:
            owner.write(f"/during-{len(pauses)}", "Another car")

    burst = Burst(pause, longest=math.inf)
    burst.let_pass()
    assert len(pauses) == 0

    owner.write("/first", "The car")
    burst.let_pass()
    assert len(pauses) == 4

    burst.let_pass()
    assert len(pauses) == 4


def test_writes_that_never_end_do_not_keep_the_worker_from_embedding(owner, monkeypatch):
    written = []
    seconds = count()
    monkeypatch.setattr("search.embedding.worker.monotonic", lambda: next(seconds))
    owner.write("/first", "The car")

    Burst(lambda _: written.append(owner.write(f"/note-{len(written)}", "Another car")), longest=3).let_pass()

    assert len(written) == 2
