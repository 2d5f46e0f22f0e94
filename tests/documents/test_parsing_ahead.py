"""A write parses its text before it takes the write lock, and a deletion does not parse it at all."""

import pytest
from django.db import connection

from documents import writing
from documents.markdown import structure

TEXT = "# Plan\n\n## Steps\n\nShip on Friday."


@pytest.fixture
def parsed(owner, monkeypatch):
    """Lists the texts that are parsed, each with whether the call's transaction is open by then."""
    owner.write("/plan", TEXT)
    texts, outside, parse = [], len(connection.atomic_blocks), structure._parse

    def note(content):
        texts.append((content, len(connection.atomic_blocks) > outside))
        return parse(content)

    monkeypatch.setattr(structure, "_parse", note)
    return texts


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("write", {}),
        ("write", {"mergeStrategy": "append"}),
        ("edit", {"operation": "prepend"}),
        ("edit", {"operation": "replace_section", "section": "Steps"}),
    ],
)
def test_nothing_is_parsed_under_the_lock(owner, parsed, operation, arguments):
    owner.call(operation, path="/plan", content="Ship on Monday.", **arguments)
    assert {is_locked for _, is_locked in parsed} == {False}


def test_a_deletion_leaves_the_text_unparsed(owner, parsed):
    owner.call("delete", path="/plan")
    assert [text for text, _ in parsed if text] == []


def test_an_append_keeps_what_another_writer_has_added_since_it_parsed(owner, monkeypatch):
    owner.write("/plan", "First")
    foresee = writing.edited_text

    def be_overtaken(*given):
        text = foresee(*given)
        owner.write("/plan", "First\n\nSecond")
        return text

    monkeypatch.setattr(writing, "edited_text", be_overtaken)
    owner.edit("/plan", "append", content="Third")
    assert owner.read("/plan")["content"] == "First\n\nSecond\n\nThird"
