"""Saving from the editor changes what the person changed, and nothing else."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memory_site.web.documents.drafts import as_stored


class Form(HTMLParser):
    """The editor's fields as a browser would send them."""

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
        elif tag == "input":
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
