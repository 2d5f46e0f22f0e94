"""An export carries attachments with their history."""

import json
import random

import pytest

from attachments.models import Attachment
from base.errors import Conflict
from base.limits import MIB
from operations.transfer.sources.files import MANIFEST
from tests.support.agent import Agent
from tests.support.attachments import attach, attached, bytes_at
from tests.support.files import (
    export_bytes,
    export_folder,
    folder_contents,
    import_bytes,
    import_path,
    make_folder,
    make_zip,
    zip_contents,
)

LARGE = random.Random(1).randbytes(2 * MIB + 1)
CHATS = json.dumps(
    [{"uuid": "1", "name": "Tea", "chat_messages": [{"sender": "human", "text": "Hi"}]}]
).encode()


@pytest.fixture
def stocked(owner, teammate):
    attach(teammate, "/drafts/plan.png", LARGE, b"", b"second")
    owner.call("move_attachment", path="/drafts/plan.png", to="/img/plan.png")
    attach(owner, "/img/plan.png", b"newest")
    owner.call("delete_attachment", path=attach(owner, "/img/what?.pdf", b"deleted")["path"])
    owner.call(
        "move_attachment", path=attach(owner, "/new.pdf", b"in its place")["path"], to="/img/what?.pdf"
    )
    attach(owner, "/conversations.json", CHATS)
    attach(owner, "/img", b"")
    return owner


@pytest.fixture
def exported(stocked, tmp_path):
    return export_folder(stocked, tmp_path / "export")


def all_of(agent):
    return [
        (
            {name: value for name, value in vars(one).items() if name not in ("_state", "id", "space_id")},
            [
                (
                    each.number,
                    each.action,
                    each.shown_actor,
                    each.at,
                    each.path,
                    each.digest,
                    each.size,
                    each.trashed,
                )
                for each in one.versions.order_by("number")
            ],
        )
        for one in Attachment.objects.filter(space=agent.access.space).order_by("created_at")
    ]


def rewritten(archive, change):
    files = zip_contents(archive)
    lines = [json.loads(line) for line in files[MANIFEST].splitlines()]
    for line in lines[1:]:
        change(line["record"])
    return make_zip(files | {MANIFEST: "".join(f"{json.dumps(line)}\n" for line in lines)})


def test_live_attachments_are_files_and_nothing_deleted_is(exported):
    files = folder_contents(exported)
    del files[MANIFEST]
    assert files == {
        "img/plan.png": b"newest",
        "img/what%3F.pdf": b"in its place",
        "conversations.json": CHATS,
        "img (2)": b"",
    }


@pytest.mark.parametrize("is_zip", [False, True])
def test_everything_arrives_and_a_second_import_changes_nothing(stocked, exported, outsider, is_zip):
    before = all_of(stocked)
    for agent in (outsider, outsider, stocked):
        reply = import_bytes(agent, export_bytes(stocked)) if is_zip else import_path(agent, exported)
        assert (reply["attachments"], reply["created"], reply["skipped"], reply.get("warnings")) == (
            5,
            0,
            0,
            None,
        )
        assert all_of(agent) == before
    assert attached(outsider) == attached(stocked)
    assert bytes_at(outsider, "/img/plan.png", version=1) == LARGE
    assert [item["path"] for item in outsider.call("trash")["items"]] == ["/img/what?.pdf"]
    assert len(outsider.call("changes")["changes"]) == 1
    outsider.call("undo", actor="outsider", since="1h")
    assert attached(outsider) == {}


def test_an_import_never_takes_back_what_was_done_since_the_export(stocked, exported):
    attach(stocked, "/img/plan.png", b"later")
    stocked.call("delete_attachment", path="/img")
    stocked.call("move_attachment", path="/conversations.json", to="/chats.json")
    before = all_of(stocked)
    import_path(stocked, exported)
    assert all_of(stocked) == before


def test_a_later_export_brings_its_changes(stocked, exported, outsider):
    import_path(outsider, exported)
    attach(stocked, "/img/plan.png", b"later")
    import_bytes(outsider, export_bytes(stocked))
    assert attached(outsider) == attached(stocked)


def test_another_attachment_at_the_path_keeps_its_own_history(stocked, exported, outsider):
    attach(outsider, "/img/plan.png", b"own")
    import_path(outsider, exported)
    assert [bytes_at(outsider, "/img/plan.png", version) for version in (1, 2)] == [b"own", b"newest"]
    outsider.call("delete_attachment", path="/img/plan.png")
    import_path(outsider, exported)
    assert "/img/plan.png" not in attached(outsider)


def test_files_that_were_edited_added_or_removed_in_the_folder(stocked, exported, outsider):
    make_folder(
        exported, {"img/plan.png": b"edited", "a.md": "![[mine.png]]", "mine.png": b"mine", "stray.bin": b"x"}
    )
    (exported / "img/what%3F.pdf").unlink()
    for agent in (outsider, outsider, stocked):
        reply = import_path(agent, exported)
        assert (reply["refused"], reply["skippedBecause"]["not Markdown"]) == (0, 1)
        assert {"/img/plan.png": b"edited", "/mine.png": b"mine"}.items() <= attached(agent).items()
        assert bytes_at(agent, "/img/plan.png", version=3) == b"second"
    assert ("/img/what?.pdf" in attached(outsider), "/img/what?.pdf" in attached(stocked)) == (False, True)


def test_the_earlier_versions_of_a_removed_file_go_to_the_trash(exported, outsider):
    (exported / "img/plan.png").unlink()
    assert "no longer in the export" in str(import_path(outsider, exported)["warnings"])
    assert outsider.call("attachment_history", path="/img/plan.png")["trashed"]
    assert bytes_at(outsider, "/img/plan.png", version=1) == LARGE


def test_exporting_again_follows_the_store_but_keeps_an_edited_file(stocked, exported):
    attach(stocked, "/img/plan.png", b"later")
    stocked.call("delete_attachment", path="/img")
    files = folder_contents(export_folder(stocked, exported))
    assert (files["img/plan.png"], "img (2)" in files) == (b"later", False)
    with pytest.raises(Conflict, match=r"img/plan\.png"):
        export_folder(stocked, make_folder(exported, {"img/plan.png": b"edited"}))


def test_a_folder_token_exports_and_imports_only_its_own(stocked, outsider):
    files = zip_contents(export_bytes(Agent(stocked.access.space, "guest", folder="/img")))
    assert sorted(files) == ["img/plan.png", "img/what%3F.pdf", MANIFEST]
    assert b"drafts" not in files[MANIFEST]
    reply = import_bytes(Agent(outsider.access.space, "guest", folder="/img"), export_bytes(stocked))
    assert (sorted(attached(outsider)), reply["skipped"]) == (["/img/plan.png", "/img/what?.pdf"], 2)
    assert "drafts" not in str(all_of(outsider))


def test_a_digest_in_a_manifest_gives_no_bytes_that_did_not_come_with_it(owner, outsider):
    private = attach(owner, "/private.png", b"private")["digest"]
    attach(outsider, "/public/a.png", b"one", b"two")
    archive = rewritten(
        export_bytes(outsider), lambda record: record.get("versions", [record])[-1].update(digest=private)
    )
    guest = Agent(owner.access.space, "guest", folder="/public")
    assert "lacks the bytes" in import_bytes(guest, archive)["warnings"][0]
    assert [one["version"] for one in guest.call("attachment_history", path="/public/a.png")["versions"]] == [
        2
    ]


@pytest.mark.parametrize("damage", ["not Base64", 7, None])
def test_damaged_bytes_cost_only_their_version(stocked, outsider, damage):
    archive = rewritten(
        export_bytes(stocked), lambda record: "base64" in record and record.update(base64=damage)
    )
    assert import_bytes(outsider, archive)["refused"] == 3
    assert attached(outsider) == attached(stocked)
