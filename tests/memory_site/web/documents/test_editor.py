"""Saving from the editor changes what the person changed, and nothing else."""

import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from documents.markdown.line_endings import as_stored
from tests.memory_site.web.ledger.test_undo import undo_form
from tests.support.agent import Agent
from tests.support.graphs import entity, relation


class Form(HTMLParser):
    """The editor's fields as a browser would send them. Without `once`, a repeat counts as a late one."""

    def __init__(self, page):
        super().__init__()
        self.fields, self._in_text = {"key": [], "value": [], "content": ""}, False
        self.feed(page[page.index('id="editor"') :].partition("</form>")[0])
        self.fields["content"] = as_sent(self.fields["content"]).removeprefix("\r\n")

    def handle_starttag(self, tag, attributes):
        name, value = map(dict(attributes).get, ("name", "value"))
        self._in_text = tag == "textarea"
        if name in ("key", "value"):
            self.fields[name].append(value)
        elif tag == "input" and not name.startswith("keep-") and name != "once":
            self.fields[name] = value

    def handle_endtag(self, tag):
        self._in_text = False

    def handle_data(self, data):
        self.fields["content"] += data * self._in_text


def as_sent(text):
    return re.sub(r"\r\n|\r|\n", "\r\n", text)


def opened(person, path):
    return Form(person.get(f"/edit{path}").text).fields


@pytest.mark.parametrize(
    "content",
    [
        "one\ntwo\n",
        "one\r\ntwo",
        "one\rtwo\r",
        "\n\none\r\ntwo\nthree\r \t",
        "\ufeff---\r\ntags: [a]\r\nrev: 1.10\r\n---\r\n# T\r\n",
        "a\u2028b\x85c\x0cd &amp; </textarea> e\u0301",
    ],
)
def test_saving_an_untouched_note_changes_no_byte(owner, person, content):
    metadata = {"zip": "01234", "n": 1.0, "yes": "true", " padded ": "two\nlines", "deep": {"a": [None]}}
    owner.write("/note", content, tags=["a b"], metadata=metadata)
    before = owner.read("/note")
    assert "Nothing had changed" in person.post("/edit/note", opened(person, "/note"), follow=True).text
    assert owner.read("/note") | {"latencyMs": 0} == before | {"latencyMs": 0}


def test_an_edit_leaves_the_endings_of_other_lines_alone(owner, person):
    owner.write("/note", "\ufeffone\r\ntwo\nthree\r\n")
    form = opened(person, "/note")
    person.post("/edit/note", form | {"content": form["content"] + "four\r\n"})
    assert owner.read("/note")["content"] == "\ufeffone\r\ntwo\nthree\r\nfour\r\n"


TEXTS = st.text("ab\r\n", max_size=12)


@given(stored=TEXTS, typed=TEXTS)
@example(stored="a\rb\nb\n", typed="a\n\nb\nb\n")
def test_what_is_stored_has_the_lines_that_were_typed(stored, typed):
    assert as_stored(as_sent(stored), like=stored) == stored
    assert as_sent(as_stored(as_sent(typed), like=stored)) == as_sent(typed)


def test_the_title_and_tags_go_on_following_the_front_matter(owner, person):
    owner.write("/note", "---\ntags: [old]\n---\n# Old")
    person.post("/edit/note", opened(person, "/note") | {"content": "---\ntags: [new]\n---\n# New"})
    note = owner.read("/note")
    assert (note["title"], note["tags"]) == ("New", ["new"])


def test_metadata_rows_keep_their_types(owner, person):
    owner.write("/note", "Text", metadata={"gone": 1})
    rows = {"key": ["count", "rev", "list", "text"], "value": ["2", "1.10", '["a"]', '"2"']}
    person.post("/edit/note", opened(person, "/note") | rows)
    assert owner.read("/note")["metadata"] == {"count": 2, "rev": "1.10", "list": ["a"], "text": "2"}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"path": "/../out"}, "may not"),
        ({"path": "/taken"}, "at this path already"),
        ({"key": ["a", "a"], "value": ["1", "2"]}, "same name"),
        ({"tags": ",".join(f"t{number}" for number in range(101))}, "100"),
    ],
)
def test_a_refused_save_says_why_and_keeps_the_draft(owner, person, fields, words):
    owner.write("/taken", "Theirs")
    page = person.post("/new", {"path": "/free", "content": "My draft"} | fields).text
    assert words in page
    assert Form(page).fields["content"] == "My draft"
    assert owner.listed() == ["/taken"]
    assert owner.read("/taken")["content"] == "Theirs"


def test_a_form_saves_into_the_space_that_it_was_opened_in(owner, outsider, person):
    form = Form(person.get("/new").text).fields
    person.post("/switch-space", {"in_space": outsider.access.space.pk})
    person.post("/new", form | {"path": "/plan", "content": "Ship"})
    assert (owner.listed(), outsider.listed()) == (["/plan"], [])


PLAN = "# Plan\n\nShip on Friday\n\nAsk Legal\n\nBudget: 10\n"
FIELDS = {"title": "Launch", "tags": ["ops", "q3"], "type": "plan", "metadata": {"owner": "ops", "rank": 1}}


@pytest.fixture
def form(owner, person):
    """The editor on /plan, where Friday has been changed to Monday."""
    owner.write("/plan", PLAN, **FIELDS)
    return opened(person, "/plan") | {"content": as_sent(PLAN.replace("Friday", "Monday"))}


def save(person, form, address="/edit/plan"):
    return person.post(address, form, follow=True)


def places(response):
    return re.findall(r"<legend>(.*?)</legend>", response.text)


def answered(response, *answers):
    names = dict.fromkeys(re.findall(r'name="(keep-\w+)"', response.text))
    return dict(zip(names, answers, strict=True))


def fields_of(note):
    return {name: note[name] for name in FIELDS}


def test_a_save_merges_text_and_fields_and_undo_takes_back_only_the_save(owner, teammate, person, form):
    theirs = {"tags": ["ops", "q3", "late"], "type": "memo", "metadata": {"owner": "ops", "rank": 2}}
    teammate.write("/plan", PLAN + "Agent's line\n", **theirs)
    page = save(person, form | {"title": "Go", "tags": "ops, mine", "value": ["sales", "1", ""]})
    assert "Saved as version 3. Merged with the changes by teammate." in page.text
    note = owner.read("/plan")
    assert note["content"] == PLAN.replace("Friday", "Monday") + "Agent's line\n"
    assert fields_of(note) == {
        "title": "Go",
        "tags": ["ops", "mine", "late"],
        "type": "memo",
        "metadata": {"owner": "sales", "rank": 2},
    }
    person.post("/undo", undo_form(page))
    note = owner.read("/plan")
    assert (note["content"], fields_of(note)) == (PLAN + "Agent's line\n", FIELDS | theirs)


def test_a_merge_keeps_the_line_endings_and_the_byte_order_mark(owner, person):
    owner.write("/plan", "\ufeffone\r\ntwo\rthree\r\n")
    form = opened(person, "/plan")
    owner.write("/plan", "\ufeffone\r\ntwo\rthree\r\nfour\n")
    save(person, form | {"content": form["content"].replace("one", "1")})
    assert owner.read("/plan")["content"] == "\ufeff1\r\ntwo\rthree\r\nfour\n"


def test_a_save_follows_a_move_and_leaves_the_note_at_the_old_path_alone(owner, person, form):
    owner.edit("/plan", "move", to="/done/plan")
    owner.write("/plan", "Another")
    assert "has moved to /done/plan" in save(person, form).text
    moved = owner.read("/done/plan")
    assert ("Monday" in moved["content"], fields_of(moved)) == (True, FIELDS)
    assert owner.read("/plan")["content"] == "Another"


@pytest.mark.parametrize(("permanent", "words"), [(False, "back from the trash"), (True, "been destroyed")])
def test_a_save_brings_a_deleted_note_back_whole(owner, person, form, permanent, words):
    Agent(owner.access.space, "cleaner", allow_purge=True).call("delete", path="/plan", permanent=permanent)
    assert words in save(person, form).text
    note = owner.read("/plan")
    assert (note["content"], fields_of(note)) == (PLAN.replace("Friday", "Monday"), FIELDS)


@pytest.mark.parametrize("permanent", [False, True])
def test_a_note_that_replaced_a_deleted_one_is_not_merged_into_unasked(owner, person, form, permanent):
    Agent(owner.access.space, "cleaner", allow_purge=True).call("delete", path="/plan", permanent=permanent)
    owner.write("/plan", "Another")
    assert "at this path already" in save(person, form).text
    save(person, form | {"path": "/mine"})
    assert (owner.read("/plan")["content"], fields_of(owner.read("/mine"))) == ("Another", FIELDS)


@pytest.mark.parametrize("kept", [None, 1])
def test_a_repeated_save_doubles_no_line_however_few_versions_are_kept(owner, person, form, settings, kept):
    settings.MEMORY = replace(settings.MEMORY, max_versions=kept)
    form["content"] += "Mine\r\n"
    owner.write("/plan", PLAN + "Theirs\n")
    for _ in range(2):
        save(person, form)
    note = owner.read("/plan")
    assert (note["content"], note["version"]) == (PLAN.replace("Friday", "Monday") + "Mine\nTheirs\n", 3)


@pytest.mark.parametrize(
    ("answer", "lines"),
    [("mine", "Ship on Monday"), ("theirs", "Ship on Sunday"), ("both", "Ship on Monday\nShip on Sunday")],
)
def test_only_the_lines_that_both_changed_are_asked_about(owner, person, form, answer, lines):
    owner.write("/plan", PLAN.replace("Friday", "Sunday").replace("10", "20"))
    form["content"] = form["content"].replace("Legal", "Sales")
    question = save(person, form)
    assert (places(question), owner.read("/plan")["version"]) == (["Line 3"], 2)
    for _ in range(2):
        assert not places(save(person, form | answered(question, answer)))
        assert owner.read("/plan")["content"] == f"# Plan\n\n{lines}\n\nAsk Sales\n\nBudget: 20\n"


def test_an_answer_holds_only_for_the_texts_that_were_shown(owner, person, form):
    owner.write("/plan", PLAN.replace("Friday", "Sunday"))
    form |= answered(save(person, form), "mine")
    owner.write("/plan", PLAN.replace("Friday", "Tuesday"))
    question = save(person, form)
    assert ("Tuesday" in question.text, owner.read("/plan")["version"]) == (True, 3)
    owner.edit("/plan", "prepend", content="Elsewhere")
    save(person, form | answered(question, "mine"))
    assert re.fullmatch(r"Elsewhere.*Monday.*", owner.read("/plan")["content"], re.DOTALL)


def test_a_field_that_both_changed_is_asked_about(owner, person, form):
    owner.write("/plan", PLAN, title="Theirs", metadata={"owner": "legal", "rank": 1})
    form |= {"title": "Mine", "value": ["sales", "5", ""]}
    question = save(person, form)
    assert places(question) == ["Title", "Metadata: owner"]
    save(person, form | answered(question, "mine", "theirs"))
    note = owner.read("/plan")
    assert (note["title"], note["metadata"]) == ("Mine", {"owner": "legal", "rank": 5})


def test_a_new_note_at_a_taken_path_is_asked_about_until_the_other_holds_still(owner, person):
    form = {"path": "/plan", "content": "# Plan\r\nMine"}
    owner.write("/plan", "# Plan\nTheirs", tags=["ops"])
    form |= answered(save(person, form, "/new"), "mine")
    owner.write("/plan", "# Plan\nTheirs, again")
    save(person, form | answered(save(person, form, "/new"), "both"), "/new")
    note = owner.read("/plan")
    assert (note["content"], note["tags"]) == ("# Plan\nMine\nTheirs, again", ["ops"])


def test_more_places_than_a_form_can_hold_are_asked_about_as_one(owner, person):
    old, mine, theirs = ("".join(f"{word} {n}\nsame {n}\n" for n in range(201)) for word in "abc")
    owner.write("/plan", old)
    form = opened(person, "/plan") | {"content": mine}
    owner.write("/plan", theirs + "End\n")
    save(person, form | answered(save(person, form), "mine"))
    assert owner.read("/plan")["content"] == mine + "End\n"


def test_a_draft_cannot_reach_a_document_in_another_space(owner, outsider, person, form):
    start = json.loads(form["start"])
    start = {"document": start["document"], "version": 1, "values": {"content": PLAN}}
    outsider.call("save_draft", path="/plan", draft={"content": "Theirs"}, start=start)
    assert (owner.read("/plan")["content"], outsider.read("/plan")["content"]) == (PLAN, "Theirs")


def test_saving_a_deleted_entity_brings_its_relations_back(owner, person):
    owner.call("graph_update", entities=[entity("shop"), entity("pg")], relations=[relation("shop", "pg")])
    form, before = opened(person, "/entities/pg"), owner.get("/api/graph").json()["relations"]
    owner.call("delete", path="/entities/pg")
    assert owner.get("/api/graph").json()["relations"] != before
    save(person, form, "/edit/entities/pg")
    assert owner.get("/api/graph").json()["relations"] == before


def test_an_open_editor_brings_back_no_redacted_text_unasked(owner, person):
    owner.write("/note", "Key: hunter2hunter2\nEnd\n")
    form = opened(person, "/note")
    owner.call("redact", text="hunter2hunter2")
    assert "Not saved yet" in person.post("/edit/note", form | {"content": "Old: hunter2hunter2\nEnd\n"}).text
    person.post("/edit/note", form | {"content": form["content"] + "Mine\n"})
    assert owner.read("/note")["content"] == "Key: [redacted]\nEnd\nMine\n"


def test_a_task_that_is_corrected_in_its_metadata_rows_is_the_one_that_agents_get(owner, person):
    owner.call("task", project="van", activeTask="Paint the van", status="IN_PROGRESS")
    form = opened(person, "/projects/van/current-task")
    rows = dict(zip(form["key"], form["value"], strict=True)) | {"activeTask": "Stop", "colour": "red"}
    person.post("/edit/projects/van/current-task", form | {"key": list(rows), "value": list(rows.values())})
    assert "Task: Stop" in owner.call("context", project="van")["text"]

    assert owner.call("task", project="van", status="BLOCKED")["activeTask"] == "Stop"
    assert owner.call("task", project="van", activeTask="Paint the van")["activeTask"] == "Paint the van"
    metadata = owner.read("/projects/van/current-task")["metadata"]
    assert metadata == {"activeTask": "Paint the van", "status": "BLOCKED", "colour": "red"}
