"""Combining two notes into one."""

import pytest

from documents.markdown.combining import combine

HEAD = '---\naliases: ["/b"]\n---\n'


@pytest.mark.parametrize(
    ("kept", "other", "body"),
    [
        ("One.\nTwo.\n", "One.\nThree.\n", "One.\nTwo.\n\nThree.\n"),
        ("A wrapped\nline.\n", "A wrapped line.", "A wrapped\nline.\n"),
        ("A wrapped\nline.\n", "A wrapped\nrow.\n", "A wrapped\nline.\n\nA wrapped\nrow.\n"),
        ("# T\n\n- a\n\n## S\n\nx\n", "# T\n- a\n- b\n## S\ny", "# T\n\n- a\n- b\n\n## S\n\nx\n\ny\n"),
        ("# T\n\n- a\n", "# U\n\n- a\n", "# T\n\n- a\n"),
        ("# T\n\n- a\n", "# U\n\n- a\n- b\n\n## Empty\n", "# T\n\n- a\n\n## U\n\n- b\n\n## Empty\n"),
        ("# T\n\na\n\n## S\n\nx\n", "a\n\nb\n", "# T\n\na\n\nb\n\n## S\n\nx\n"),
        ("```\na.\nb.\n```\n", "```\na.\n\n# c\n```\n", "```\na.\nb.\n```\n\n```\na.\n\n# c\n```\n"),
        ("See [x].\n", "See [x].\n\n[x]: /plan\n", "See [x].\n\n[x]: /plan\n"),
        ("- a\n", "- a\n  - b\n", "- a\n- a\n  - b\n"),
    ],
)
def test_what_the_other_adds_goes_under_its_heading(kept, other, body):
    assert combine(kept, other, aliases=["/b"]) == HEAD + body


def test_fields_are_united_and_those_that_differ_are_kept_in_the_text():
    kept = "---\n# Ours\ntags: db\nrev: 1.10\nowner:\n---\nText.\n"
    other = "---\ntags:\n- ops\n- db\nrev: 2\nowner: Kim\nsize: 3\n---\nText.\n"
    head, body = combine(kept, other, aliases=["/b"]).split("---\n")[1:]
    assert head == '# Ours\ntags: ["db", "ops"]\nrev: 1.10\nowner: Kim\nsize: 3\naliases: ["/b"]\n'
    assert "yaml\nrev: 2\n" in body


def test_the_kept_notes_line_endings_and_byte_order_mark_stay():
    combined = combine("\ufeffOne.\r\n", "\ufeffOne.\nTwo.\n", aliases=["/b"])
    assert combined == "\ufeff" + f"{HEAD}One.\n\nTwo.\n".replace("\n", "\r\n")
