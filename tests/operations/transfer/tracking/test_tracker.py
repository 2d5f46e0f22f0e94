from types import SimpleNamespace

from documents.models import SeenFile
from operations.transfer.tracking.stored import StoredTracker
from operations.transfer.tracking.tracker import MISSING, Tracker


def files(**fingerprints):
    return {name: SimpleNamespace(fingerprint=value) for name, value in fingerprints.items()}


def test_a_comparison_tells_what_is_new_edited_gone_and_renamed():
    tracker = Tracker(files(same=1, edited=2, deleted=3, old=4, twin=4))
    changed, gone, renamed = tracker.compare(files(same=1, edited=3, added=5, new=4))
    assert (list(changed), list(gone)) == (["edited", "added", "new"], ["deleted", "old", "twin"])
    assert renamed == {"old": "new"}


def test_a_file_that_was_never_seen_has_changed_only_if_it_is_there():
    assert Tracker({}).has_changed("a", "digest")
    assert not Tracker({}).has_changed("a", MISSING)


def test_a_stored_tracker_knows_the_latest_of_its_own_space_and_origin(owner, outsider):
    tracker = StoredTracker(owner.access, "one")
    tracker.remember(
        SeenFile(name="a", fingerprint="1", text="First"), SeenFile(name="b", fingerprint=MISSING)
    )
    tracker.remember(SeenFile(name="a", fingerprint="2", text="Second"))
    for other in (StoredTracker(owner.access, "another"), StoredTracker(outsider.access, "one")):
        assert other.seen == {}
        other.remember(SeenFile(name="a", fingerprint="3"))

    later = StoredTracker(owner.access, "one")
    assert not later.has_changed("a", "2")
    assert (later.last_text("a"), later.last_text("b")) == ("Second", None)
