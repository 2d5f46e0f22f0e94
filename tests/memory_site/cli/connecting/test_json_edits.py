import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_site.cli.connecting.json_edits import remove_value, set_value
from memory_site.cli.connecting.parsing import parse

TEXTS = st.text('ab"\\/*,:{}] \né\u2028', max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.dictionaries(TEXTS, VALUES, max_size=3)


@given(OBJECTS, st.none() | OBJECTS, TEXTS, VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_one_value_changes_and_no_other(outer, servers, name, value, indent):
    before = outer if servers is None else {"servers": servers} | outer
    after = set_value(json.dumps(before, indent=indent, ensure_ascii=False), ["servers", name], value)
    assert json.loads(after) == before | {"servers": (servers or {}) | {name: value}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}\n", '{\n  "s": {\n    "m": 1\n  }\n}\n'),
        ('{\n\t"s": {}\n}', '{\n\t"s": {\n\t\t"m": 1\n\t}\n}'),
        ('{\r\n  "n": 1.50\r\n}\r\n', '{\r\n  "n": 1.50,\r\n  "s": {\r\n    "m": 1\r\n  }\r\n}\r\n'),
        ('{"s": {\n  "a": 0 // why, }\n}}', '{"s": {\n  "a": 0, // why, }\n  "m": 1\n}}'),
        ('{"s": {\n  "a": 0, /* "m": 2 */\n}}', '{"s": {\n  "a": 0, /* "m": 2 */\n  "m": 1,\n}}'),
        ('// {\n{"s": {"m": /* old */ [0,], "u": "h://x"}}', '// {\n{"s": {"m": /* old */ 1, "u": "h://x"}}'),
        ('{"s": {"m": 0}, "s": {"m": 0}}', '{"s": {"m": 0}, "s": {"m": 1}}'),
    ],
)
def test_layout_and_comments_stay(before, after):
    assert set_value(before, ["s", "m"], 1) == after
    assert parse(after, "JSON with comments")["s"]["m"] == 1


@given(OBJECTS, st.lists(VALUES, max_size=3), VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_removing_what_was_added_gives_the_text_back(outer, listed, value, indent):
    before = json.dumps({"listed": listed} | outer, indent=indent)
    for keys in (["listed", len(listed)], ["new"]):
        assert remove_value(set_value(before, keys, value), keys) == before
    assert json.loads(set_value(before, ["listed", len(listed)], value))["listed"] == [*listed, value]


@given(st.lists(VALUES, min_size=1, max_size=4), st.data(), st.sampled_from([None, 2]))
def test_one_value_goes_and_no_other(listed, data, indent):
    place = data.draw(st.integers(0, len(listed) - 1))
    after = remove_value(json.dumps({"l": listed}, indent=indent), ["l", place])
    assert json.loads(after) == {"l": listed[:place] + listed[place + 1 :]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n  "a": 0, // why, }\n  "m": 1\n}', '{\n  "a": 0 // why, }\n}'),
        ('{\n  "m": 1,\n  // why\n  "a": 0,\n}', '{\n  // why\n  "a": 0,\n}'),
        ('{\n  // why\n  "m": 1, "a": 0\n}', '{\n  // why\n   "a": 0\n}'),
        ('{ // why\n  "m": 1}', "{ // why\n  }"),
        ('{"m": 1,}', "{}"),
    ],
)
def test_comments_stay_when_a_value_goes(before, after):
    assert remove_value(before, ["m"]) == after
