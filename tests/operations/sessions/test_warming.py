from threading import Thread

from operations.sessions.warming import warm_up
from search.querying import snapshot
from tests.support.sessions import capture


def test_only_a_space_with_sessions_is_loaded_ahead(transactional_db, owner, outsider, monkeypatch):
    capture(owner, "s1", "Why does the build fail?")
    outsider.write("/note", "Nothing much.")
    monkeypatch.setattr(snapshot, "_cache", type(snapshot._cache)())
    (thread := Thread(target=warm_up)).start()
    thread.join()
    assert list(snapshot._cache) == [owner.access.space.pk]
