import json
from fnmatch import fnmatch

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import CharField, JSONField, TextField
from hypothesis import given, settings
from hypothesis import strategies as st

from attachments.models import Attachment, AttachmentVersion, Chunk
from base.sql import run_sql
from documents import redaction as document_redaction
from documents.history import reversals, versions
from documents.models import Document, Relation, SeenFile, Version
from documents.reindexing import misindexed_documents
from journal.indexing import misindexed_entries
from journal.models import Entry
from projects.identities import add_identity, move_identities, note_repository
from projects.models import IdentityKind
from search.engines import Lookup, Match, engine
from search.models import Item, Shelf
from spaces.models import Token
from tests.support.agent import Agent

SECRET = "Zq7xKestrel9Wv"

# The text columns that a redaction leaves alone. A new column belongs here or in `plant`.
WITHOUT_USERS_TEXT = {
    *("auth_*", "django_content_type.*", "journal_callcount.*"),
    # Who may do what. The reply warns of the text in an actor's name or a token's limits.
    *("spaces_space.*", "spaces_actor.*", "spaces_member.*", "spaces_token.*", "spaces_quota.*"),
    *("spaces_oauthclient.*", "spaces_grant.*", "spaces_grantsecret.*"),
    # Memory's own words, numbers and digests.
    *("*.kind", "*digest", "*.fingerprint", "*version.action", "ledger_changeitem.action"),
    *("ledger_change.operation", "ledger_changeitem.reverts", "search_change.*", "search_vector.model"),
    *("documents_seenfile.origin", "documents_seenfile.space_state", "journal_given.*", "search_item.role"),
    *("django_admin_log.object_id", "django_session.session_key", "projects_identity.key"),
    "search_passage.older_lines",
}


def text_columns():
    for model in apps.get_models(include_auto_created=True):
        for field in model._meta.fields:
            if isinstance(field, CharField | TextField | JSONField):
                yield model._meta.db_table, field.column


def columns_holding(text):
    """Search every column of every table, including the tables that no model describes."""
    columns = set(text_columns())
    described = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    columns |= {(table, "*") for table in set(connection.introspection.table_names()) - described}
    found = {
        f"{table}.{column}"
        for table, column in columns
        if text.lower() in str(run_sql(f"SELECT {table}.{column} FROM {table}")).lower()
    }
    if any(text in str(session.get_decoded()) for session in Session.objects.all()):
        found.add("django_session.session_data")
    return found


def plant(owner, person):
    """Put the secret into every column that can hold a user's text."""
    marks = {
        "title": SECRET,
        "type": SECRET,
        "tags": [SECRET],
        "metadata": {SECRET: SECRET},
        "source": SECRET,
    }
    path = f"/projects/{SECRET}/{SECRET}"
    owner.write(f"/{SECRET}", f"# {SECRET}\n\nOnce {SECRET}.", **marks)
    owner.edit(f"/{SECRET}", "move", to=path)
    owner.write(path, f"# {SECRET}\n\nSee [[{SECRET}]] [[a|{SECRET}]].", source=SECRET)
    owner.call("delete", path=owner.write(f"/trashed-{SECRET}", SECRET)["path"])
    owner.call("delete", path=owner.write(f"/purged-{SECRET}", SECRET)["path"], permanent=True)
    owner.call("save_attachment", path=f"{path}.txt", content=SECRET.encode())
    entities = [{"name": f"{SECRET} {n}", "entityType": SECRET, "observations": [SECRET]} for n in "ab"]
    relation = {"from": f"{SECRET} a", "to": f"{SECRET} b", "relationType": SECRET}
    owner.call("graph_update", entities=entities, relations=[relation])
    owner.call("delete", path=f"/entities/{SECRET} b")

    fields = ("name", "problem", "solution", "action", "cause", "session", "model", "diff", "createdByAgent")
    lists = ("tags", "files", "techStack", "causeIds", "effectIds")
    log = dict.fromkeys(fields, SECRET) | {name: [SECRET] for name in lists}
    owner.call("log", id=f"{SECRET}-log", lastCommitShortSha=SECRET, **log)
    owner.call("remember", content=SECRET, role=SECRET, userId=SECRET)
    owner.call("delete", path=owner.call("add_turn", id=SECRET, role="user", content=SECRET)["path"])
    owner.call("delete", path=owner.call("log", id=f"{SECRET}-purged", name="x")["path"], permanent=True)

    named = [f"{path}#{SECRET}", f"entry:{SECRET}-log"]
    owner.write("/successor", f"---\nsupersedes: {SECRET}-to-come\n---\nNew.", supersedes=named)
    limited = Agent(owner.access.space, "limited", folder=f"/{SECRET}-folder")
    limited.write(f"/{SECRET}-folder/successor", "---\nsupersedes: later\n---\nNew.")
    Token.objects.filter(actor=limited.access.actor).delete()

    folder = add_identity(owner.access, IdentityKind.FOLDER, f"/src/{SECRET}", project="earlier")
    note_repository(owner.access, folder, remote=f"example.com/{SECRET.lower()}", cloned_at=1)
    move_identities(owner.access, old="earlier", new=SECRET.lower())

    # What only imports and other ways in can set.
    Entry.objects.update(capability=SECRET, extra={SECRET: SECRET}, project=SECRET.lower())
    Version.objects.update(label=SECRET)
    Document.objects.update(updated_by=SECRET)
    AttachmentVersion.objects.update(label=SECRET)
    Attachment.objects.update(updated_by=SECRET)
    Item.objects.exclude(shelf=Shelf.ENTRIES).update(actor=SECRET)
    Relation.objects.update(created_label=SECRET, deleted_label=SECRET)
    for name in (f"/{SECRET.lower()}", "memory.json"):
        spelled = {"text": json.dumps([SECRET]), "path": f"/{SECRET}", "file": f"{SECRET}.md"}
        SeenFile.objects.create(space=owner.access.space, name=name, **spelled)
    document = Document.objects.get(path=path)
    apps.get_model("admin.LogEntry").objects.create(
        user_id=person.session["_auth_user_id"],
        object_id=document.pk,
        object_repr=path,
        change_message=SECRET,
        action_flag=2,
    )
    person.post(f"/delete/{owner.write(f'/noticed-{SECRET}', 'x')['path'][1:]}")


def assert_index_agrees(agent):
    assert [*misindexed_documents(agent.access), *misindexed_entries(agent.access)] == []


def test_no_column_of_any_table_keeps_the_text(transactional_db, owner, person):
    plant(owner, person)
    expected = {
        f"{table}.{column}"
        for table, column in text_columns()
        if not any(fnmatch(f"{table}.{column}", pattern) for pattern in WITHOUT_USERS_TEXT)
    }
    assert expected - columns_holding(SECRET) == set()

    reply = owner.call("redact", text=SECRET)
    assert columns_holding(SECRET) == set()
    assert [bytes(chunk.data) for chunk in Chunk.objects.all()] == [b"[redacted]"]
    assert SECRET.lower() not in json.dumps(reply).lower()
    assert engine().find(owner.access.space.pk, [Lookup(Match.PREFIX, ["zq7x"])]) == [""]
    assert_index_agrees(owner)
    assert person.get("/").status_code == 200


def test_a_dry_run_says_what_the_redaction_then_does_and_changes_nothing(owner, person):
    plant(owner, person)
    owner.write("/trashed-[redacted]", "In the way.")
    before = columns_holding(SECRET)
    preview = owner.call("redact", text=SECRET, dryRun=True)
    assert columns_holding(SECRET) == before
    done = owner.call("redact", text=SECRET)
    assert (preview["occurrences"], preview["paths"]) == (done["occurrences"], done["paths"])
    assert owner.call("redact", text=SECRET)["occurrences"] == 0


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from([SECRET[:6], SECRET[6:], SECRET, "a long line of text\n"])), max_size=8)
)
def test_every_version_reads_as_before_but_for_the_text(owner, monkeypatch, drafts):
    for module in (reversals, versions):
        monkeypatch.setattr(module, "CHECKPOINT_EVERY", 3)
    path = f"/note-{Document.objects.count()}"
    written = {owner.write(path, text := "x" + "".join(draft))["version"]: text for draft in [[], *drafts]}
    changes = owner.call("history", path=path)["changes"]

    reply = owner.call("redact", text=SECRET)
    assert reply["occurrences"] == sum(text.count(SECRET) for text in written.values())
    for version, text in written.items():
        assert owner.read(path, version=version)["content"] == text.replace(SECRET, "[redacted]")
    assert owner.call("history", path=path)["changes"] == changes


def test_undo_and_the_trash_still_work(owner, teammate):
    owner.write("/plan", f"The key is {SECRET}.\n")
    relation = {"from": SECRET, "to": "db", "relationType": "opens"}
    owner.call("graph_update", entities=[{"name": SECRET}, {"name": "db"}], relations=[relation])
    entry = owner.call("log", id=SECRET, name="Rotate")
    teammate.write("/plan", "Nothing.\n")
    teammate.edit("/plan", "move", to=f"/{SECRET}")
    teammate.call("delete", path=f"/entities/{SECRET}")
    teammate.call("delete", path=entry["path"])

    owner.call("redact", text=SECRET)
    assert {item["path"] for item in owner.call("trash")["items"]} == {
        "/entities/[redacted]",
        "entry:redacted",
    }
    assert owner.call("undo", actor="teammate", since="1h")["skipped"] == []
    assert owner.read("/plan")["content"] == "The key is [redacted].\n"
    assert owner.call("graph")["relations"] == [relation | {"from": "[redacted]"}]
    assert owner.call("read_log", id="redacted")["entry"]["name"] == "Rotate"


def test_things_that_would_get_the_same_name_stay_apart(owner):
    for name, content in (("[redacted]", "first"), (SECRET, "second")):
        owner.write(f"/{name}", content)
        owner.call("graph_update", relations=[{"from": "a", "to": "b", "relationType": name}])
        owner.call("log", id=name.strip("[]"), name=content)
        owner.call("remember", content=content, userId=name)
    owner.call("log", id="effect", name="third", causeIds=[SECRET])

    owner.call("redact", text=SECRET)
    assert [owner.read(path)["content"] for path in ("/[redacted]", "/[redacted] (2)")] == ["first", "second"]
    assert {row.type for row in Relation.objects.all()} == {"[redacted]", "[redacted] (2)"}
    assert [link["entry"]["name"] for link in owner.call("read_log", id="effect")["causes"]] == ["second"]
    assert [one["content"] for one in owner.call("list_memories", userId="[redacted]")["memories"]] == [
        "first"
    ]


def test_links_lead_to_a_document_whose_path_was_redacted(owner):
    owner.write(f"/keys/{SECRET}", "x")
    owner.write("/index", f"[the key](</keys/{SECRET}>)")
    owner.call("redact", text=SECRET)
    assert owner.read("/index")["links"] == ["/keys/[redacted]"]


@pytest.mark.parametrize("text", ["#wJalr/K7MDENG&#10;bPx", "-----BEGIN KEY-----\nwJalr  \n\n- MDENG"])
def test_the_spellings_of_an_entity_are_found(owner, text):
    owner.call("graph_update", entities=[{"name": text, "observations": [text, f"is {text}"]}])
    owner.call("redact", text=text)
    [entity] = owner.call("graph")["entities"]
    assert (entity["name"], entity["observations"]) == ("[redacted]", ["[redacted]", "is [redacted]"])
    assert owner.listed() == ["/entities/[redacted]"]


def test_a_path_that_starts_with_the_text_stays_a_path(owner):
    owner.write("/entities/shop", "# Shop")
    assert owner.call("redact", text="/entities")["paths"] == ["/[redacted]/shop"]
    assert owner.call("graph")["entities"] == []
    assert_index_agrees(owner)


def test_a_write_between_the_search_and_the_lock_is_kept_and_redacted_too(owner, teammate, monkeypatch):
    owner.write("/plan", SECRET)
    lock = document_redaction.writing

    def after_a_write(space):
        monkeypatch.undo()
        teammate.write("/plan", f"again {SECRET}", mergeStrategy="append")
        teammate.write("/copy", SECRET)
        return lock(space)

    monkeypatch.setattr(document_redaction, "writing", after_a_write)
    assert owner.call("redact", text=SECRET)["paths"] == ["/copy", "/plan"]
    assert owner.read("/plan")["content"] == "[redacted]\n\nagain [redacted]"
    assert owner.read("/plan", version=1)["content"] == "[redacted]"


def test_the_reply_warns_of_what_is_left(owner):
    Agent(owner.access.space, SECRET).write("/bold", f"{SECRET[:5]}**{SECRET[5:]}**")
    warnings = " ".join(owner.call("redact", text=SECRET)["warnings"])
    assert "/bold still shows the text" in warnings
    assert "name of an actor" in warnings
    assert "Backups and exports" in warnings
    assert SECRET not in warnings


def test_only_a_token_that_may_purge_the_whole_space_redacts_and_only_there(owner, teammate, outsider):
    owner.write("/public/key", SECRET)
    guest = Agent(owner.access.space, "guest", folder="/public", allow_purge=True)
    local = Agent(owner.access.space, "local", project="shop", allow_purge=True)
    for agent in (teammate, guest, local):
        for dry_run in (True, False):
            assert agent.post("/api/redact", {"text": SECRET, "dryRun": dry_run}).status_code == 403
    assert outsider.post("/api/redact", {"text": SECRET}).json()["occurrences"] == 0
    assert owner.read("/public/key")["content"] == SECRET


@pytest.mark.parametrize("text", ["hunter2", "hunter2    ", "[redacted]", "hunter2" * 2000, "hunter2\0xyz"])
def test_an_unfit_text_is_refused_without_being_repeated(owner, text):
    answer = owner.post("/api/redact", {"text": text})
    assert answer.status_code == 400
    assert text[:7] not in answer.text


@pytest.mark.engine("sqlite", "libsql")
def test_the_checksums_of_destroyed_words_go_and_the_others_stay(transactional_db, owner):
    engine().clear(owner.access.space.pk)  # No model describes these tables, so earlier tests leave rows.
    owner.write("/kept", "heron")
    engine().compact()
    kept = run_sql("SELECT checksum FROM search_seen")
    owner.write("/secret", "kestrel")
    assert run_sql("SELECT checksum FROM search_seen") != kept
    owner.call("delete", path="/secret", permanent=True)
    assert run_sql("SELECT checksum FROM search_seen") == kept


@pytest.mark.parametrize("text", [SECRET, f"{SECRET}+a=B!", SECRET * 4 + "Zq7xKes"])
def test_no_name_that_was_derived_from_a_project_or_an_agent_keeps_the_text(owner, text):
    for name in ("Began", "Ended"):
        session = owner.call("log", name=name, project=text)["session"]
    owner.call("log", name="Joined", session=session)
    owner.call("log", name="Other", createdByAgent=text)
    owner.call("task", activeTask="Ship", project=text)
    reply = owner.call("redact", text=text)
    assert columns_holding(SECRET) == set()
    assert "/projects/[redacted]/current-task" in reply["paths"]
    sessions = list(Entry.objects.order_by("pk").values_list("session", flat=True))
    assert [sessions.count(session) for session in sessions] == [3, 3, 3, 1]
    assert_index_agrees(owner)
