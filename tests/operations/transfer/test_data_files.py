"""Graph files and work logs as people save them."""

import json

import pytest

from base.errors import InvalidArgument
from tests.support.files import counts, import_bytes, make_zip
from tests.support.transcripts import chatgpt, claude_chat

ENTITIES = [{"type": "entity", "name": name, "observations": ["# Not a comment"]} for name in ("a", "b")]
ENTRIES = [{"name": name, "problem": "It broke", "created-at": "2026-03-14"} for name in ("a", "b")]
GRAPH_LINES, LOG_LINES = ("\n".join(map(json.dumps, items)) for items in (ENTITIES, ENTRIES))
GRAPH = json.dumps({"entities": ENTITIES}, indent=2)
TABLE = 'name,created-at,problem\na,2026-03-14,"See\n```\n# code\n```\nabove"\nb,2026-03-14,It broke'

JSON_LINES = pytest.mark.parametrize("text", [GRAPH_LINES, LOG_LINES], ids=["graph", "log"])


def load(agent, text, name="data.json"):
    return import_bytes(agent, text.encode(), name)


@pytest.mark.parametrize("text", [GRAPH_LINES, LOG_LINES, GRAPH], ids=["graph", "log", "object"])
@pytest.mark.parametrize("comment", ["// Mine", "# Mine", "/* Mine */"])
def test_a_comment_is_left_out_and_named(owner, text, comment):
    reply = load(owner, f"{comment}\n{text}")
    assert counts(reply) == {"created": 2}
    assert reply["warnings"] == ["data.json, line 1: A comment or code fence was left out."]


@pytest.mark.parametrize(
    "text", [GRAPH_LINES, LOG_LINES, GRAPH, TABLE], ids=["graph", "log", "object", "csv"]
)
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_a_code_fence_is_left_out_and_named(owner, text, line_break):
    reply = load(owner, f"```json\n{text}\n```\n".replace("\n", line_break))
    assert counts(reply) == {"created": 2}
    assert f"line 1, {len(text.splitlines()) + 2}: A comment or code fence" in reply["warnings"][0]
    assert counts(load(owner, text.replace("\n", line_break))) == {"unchanged": 2}


@JSON_LINES
@pytest.mark.parametrize("damaged", ['me": "cut"}', '{"na', "Here it is:", "[]"])
def test_a_damaged_first_line_costs_only_itself(owner, text, damaged):
    reply = load(owner, f"{damaged}\n{text}")
    assert counts(reply) == {"created": 2, "refused": 1}
    assert "line 1" in reply["warnings"][0].lower()


@JSON_LINES
@pytest.mark.parametrize("ending", [",}", "},", ', "more": [1, ]}'])
def test_a_trailing_comma_is_named_as_the_cause(owner, text, ending):
    reply = load(owner, text[:-1] + ending)
    assert counts(reply) == {"created": 1, "refused": 1}
    assert "Line 2 is not valid JSON (a trailing comma, column" in reply["warnings"][0]


@pytest.mark.parametrize("text", ['{"entities": [\n{"name": "a"},\n]}', f"[\n{json.dumps(ENTITIES[0])},\n]"])
def test_a_trailing_comma_in_one_value_is_found_on_its_own_line(owner, text):
    with pytest.raises(InvalidArgument, match="a trailing comma at the end of line 2"):
        load(owner, text)


@JSON_LINES
def test_a_line_that_is_cut_after_a_comma_has_no_trailing_comma(owner, text):
    assert "comma" not in load(owner, text + '\n{"name": "c",')["warnings"][0]


@pytest.mark.parametrize("items", [ENTITIES, ENTRIES], ids=["graph", "log"])
def test_an_array_is_read_like_lines(owner, items):
    assert counts(load(owner, json.dumps(items))) == {"created": 2}
    text = json.dumps([*items, 7], indent=2)
    reply = load(owner, text)
    assert counts(reply) == {"unchanged": 2, "refused": 1}
    assert f"line {len(text.splitlines()) - 1}" in reply["warnings"][0].lower()


@JSON_LINES
def test_a_text_file_that_quotes_such_lines_is_a_note(owner, text):
    load(owner, f"# Formats\n```\n{text}\n```", "formats.txt")
    assert owner.listed() == ["/formats.txt"]


@JSON_LINES
def test_a_guessed_encoding_is_named(owner, text):
    reply = import_bytes(owner, text.replace('"a"', '"План"').encode("cp1251"), "data.json")
    assert "name another with --encoding" in reply["warnings"][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "It is empty."),
        ("id;Problem;Solution\n1;a;b", "but not `name`."),
        ('{"id": 1, "problem": "a"}', "but not `name`."),
        ("id,name,tags\n1,a,b", "but not `problem` or `solution`."),
        ("// Mine\n" + json.dumps([chatgpt("c", ("user", ["Hi"], {}))]), "Line 1 is a comment"),
        (f"[{claude_chat('Hi').strip()}]", "It is a JSON array"),
    ],
)
def test_a_file_in_no_format_is_told_the_cause_even_inside_an_archive(owner, text, cause):
    with pytest.raises(InvalidArgument, match=cause):
        load(owner, text)
    reply = import_bytes(owner, make_zip({"data.json": text}))
    assert (counts(reply), cause in reply["warnings"][0]) == ({"skipped": 1}, True)
