import json
from urllib.parse import quote

import pytest

from base.redaction import Redactor

TEXT = "pä\"ss\\w/o'rd &#38; 😀\nnext line"


@pytest.mark.parametrize(
    "spelled",
    [
        TEXT,
        TEXT.replace("\n", "\r\n  "),
        TEXT.replace("\n", " "),
        "&#112;" + TEXT[1:].replace("&", "&#38;").replace("\n", "&#10;"),
        json.dumps(TEXT)[1:-1],
        json.dumps(TEXT, ensure_ascii=False)[1:-1].replace("/", "\\/"),
        quote(TEXT),
    ],
)
def test_every_spelling_that_storage_gives_a_text_is_replaced(spelled):
    assert Redactor(TEXT).redact(f"a {spelled} b") == "a [redacted] b"


@pytest.mark.parametrize("other", ["Open.Sesame", "open-sesame", "open.sesam", "open. sesame"])
def test_a_similar_text_is_left(other):
    assert Redactor("open.sesame").redact(other) == other


def test_keys_stay_distinct_and_a_number_becomes_a_string():
    value = {"[redacted]": 1, "41114111": [941114111, 7, None, True]}
    assert Redactor("41114111").occurrences(value) == 2
    assert Redactor("41114111").redact(value) == {
        "[redacted]": 1,
        "[redacted]-2": ["9[redacted]", 7, None, True],
    }


def test_a_run_of_characters_with_several_spellings_is_not_tried_in_every_combination():
    assert Redactor("'" * 60 + "!").occurrences("'" * 200) == 0
