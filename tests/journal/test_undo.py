import json
import zipfile
from datetime import timedelta
from io import BytesIO

from journal.entries import snapshot_of
from journal.models import Entry
from operations.transfer.exports.entries import ExportedEntry
from tests.support.agent import Agent


def log(problem):
    return f"id,name,problem,created-at\na,Work,{problem},2026-03-01\n"


def undo(agent, actor, **options):
    reply = agent.call("undo", actor=actor, **{"since": "1h"} | options)
    return reply["reverted"], reply["skipped"]


def test_undo_takes_back_added_deleted_and_replaced_entries(owner, teammate, imported, entries):
    imported(owner, log("first"))
    memory = owner.call("remember", content="Likes tea")
    turn = owner.call("add_turn", id="s", role="user", content="Hello")
    imported(teammate, log("second"))
    imported(teammate, log("third"))
    teammate.call("forget", id=memory["id"])
    teammate.call("clear_session", id="s")
    added = teammate.call("log", name="Nonsense")

    expected = (sorted(["entry:a", memory["path"], turn["path"], added["path"]]), [])
    assert undo(owner, "teammate", dryRun=True) == expected
    assert owner.found("tea") == []
    assert undo(owner, "teammate") == expected
    assert [entry["problem"] for entry in entries(owner)] == ["first"]
    assert (owner.found("tea"), owner.found("nonsense third")) == ([memory["path"]], [])
    assert [turn["content"] for turn in owner.call("read_session", id="s")["turns"]] == ["Hello"]
    assert undo(owner, "teammate") == ([], [])


def test_what_someone_else_replaced_afterwards_is_skipped(owner, teammate, imported):
    imported(teammate, log("first"))
    imported(owner, log("second"))
    assert undo(owner, "teammate") == ([], [{"path": "entry:a", "reason": "owner changed it afterwards."}])


def test_an_undo_can_be_undone_and_leaves_earlier_work_alone(owner, teammate, names):
    teammate.call("log", name="Earlier")
    since = Entry.objects.get().recorded_at + timedelta(microseconds=1)
    teammate.call("log", name="Later")
    undo(owner, "teammate", since=since)
    assert names(owner) == ["Earlier"]
    undo(teammate, "owner")
    assert names(owner) == ["Earlier", "Later"]


def test_a_folder_token_undoes_no_entry(owner):
    owner.call("log", name="Work")
    assert undo(Agent(owner.access.space, "guest", folder="/public"), "owner") == ([], [])


def test_an_entry_is_deleted_restored_and_purged_by_its_path(owner, names):
    path = owner.call("log", name="Work")["path"]
    assert owner.call("delete", path=path)["action"] == "deleted"
    assert names(owner) == []
    assert [owner.call("restore", path=path)["action"] for _ in range(2)] == ["restored", "unchanged"]
    assert owner.found("work") == [path]
    assert owner.call("delete", path=path, permanent=True)["action"] == "purged"
    assert (Entry.objects.count(), owner.found("work")) == (0, [])


def history(agent):
    rows = [(snapshot_of(entry), bool(entry.removed_at)) for entry in agent.access.query(Entry)]
    return sorted(rows, key=lambda row: (row[0]["key"], row[1]))


def test_entries_and_their_history_survive_a_markdown_export(owner, outsider, imported, exported):
    imported(owner, log("first"))
    imported(owner, "id,name,problem,ticket\na,Work,second,OPS-1\n")
    owner.call("log", name="Paid", causeIds=["a"], cost=0, inputTokens=5, diff="+x\r\n", tags=["t"])
    owner.call("add_turn", id="s", role="user", content=" null ", userId="u1")
    owner.call("remember", content="Likes tea", expiresAt="7d", capability="chat")
    deleted = owner.call("forget", id=owner.call("remember", content="Likes coffee")["id"])
    archive = exported(owner, "markdown")

    assert imported(outsider, archive, "export.zip")["created"] == 4
    assert imported(outsider, archive, "export.zip")["unchanged"] == 4
    assert history(outsider) == history(owner)
    assert outsider.found("coffee") == []
    assert outsider.call("restore", path=deleted["path"])["action"] == "restored"


def test_the_manifest_has_every_field_of_an_entry():
    assert set(ExportedEntry.model_fields) == {*snapshot_of(Entry()), "removed"}


def test_undoing_an_import_of_history_leaves_the_live_entry(
    owner, teammate, outsider, imported, exported, names
):
    imported(outsider, log("first"))
    for agent in (outsider, owner):
        imported(agent, log("second"))
    imported(teammate, exported(outsider, "markdown"), "export.zip")
    assert undo(owner, "teammate") == ([], [])
    assert names(owner) == ["Work"]


def test_a_damaged_record_of_the_manifest_is_refused_by_itself(owner, imported, names):
    good = {"key": "a", "kind": "log", "at": "2026-03-01T00:00:00Z", "name": "Work"}
    records = [good | {"kind": "dream"}, good | {"cost": -1}, good | {"name": "\0"}, good]
    lines = [
        {"format": "memory-export", "version": 1},
        *({"part": "entries", "record": one} for one in records),
    ]
    with zipfile.ZipFile(archive := BytesIO(), "w") as export:
        export.writestr("memory-manifest.jsonl", "\n".join(map(json.dumps, lines)))
    assert imported(owner, archive.getvalue(), "export.zip")["refused"] == 3
    assert names(owner) == ["Work"]


def test_entries_of_one_time_keep_their_order_through_an_undo(owner, teammate, imported, names):
    imported(
        owner, "id,name,problem,created-at\n" + "".join(f"{name},{name},x,2026-03-01\n" for name in "abc")
    )
    before = names(owner)
    for key in "ba":
        teammate.call("delete", path=f"entry:{key}")
    undo(owner, "teammate")
    assert names(owner) == before


def test_an_older_export_revives_no_entry_and_rolls_none_back(owner, imported, exported, entries):
    imported(owner, log("first"))
    memory = owner.call("remember", content="Likes tea")
    owner.call("add_turn", id="s", role="user", content="Hello")
    older = exported(owner, "markdown")
    imported(owner, log("second"))
    owner.call("forget", id=memory["id"])
    owner.call("clear_session", id="s")
    imported(owner, older, "export.zip")
    assert [entry["problem"] for entry in entries(owner)] == ["second"]
    assert (owner.call("list_memories")["total"], owner.call("read_session", id="s")["turns"]) == (0, [])
