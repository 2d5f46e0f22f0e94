import pytest

from documents.markdown.front_matter import TEMPLATE_WARNING


def test_values_are_read_as_their_author_wrote_them(owner):
    owner.write(
        "/a",
        "---\nrev: 1.10\ncountry: NO\nzip: 01234\nday: 2026-03-01 # due\n"
        "size: 12\nshare: 0.5\ndone: true\nquoted: '12'\nnone:\nsame: &a [1]\nagain: *a\n---\nx",
    )
    assert owner.read("/a")["metadata"] == {
        "rev": "1.10",
        "country": "NO",
        "zip": "01234",
        "day": "2026-03-01",
        "size": 12,
        "share": 0.5,
        "done": True,
        "quoted": "12",
        "none": None,
        "same": [1],
        "again": [1],
    }


def test_a_bom_and_crlf_leave_nothing_in_the_values(owner):
    owner.write("/a", "\ufeff---\r\ntitle: Plan\r\nwhy: |\r\n  a\r\n  b\r\n---\r\nx")
    assert (owner.read("/a")["title"], owner.read("/a")["metadata"]) == ("Plan", {"why": "a\nb\n"})


@pytest.mark.parametrize("line", ["ops, db", '["#ops", db, OPS]', "ops db", "\n  - ops\n  - db\n  -"])
def test_tags_are_cleaned(owner, line):
    owner.write("/a", f"---\ntags: {line}\n---\nx")
    assert owner.read("/a")["tags"] == ["ops", "db"]


DOUBLING = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("front_matter", "said"),
    [
        ("title: Plan: phase two\n", "invalid YAML in line 2"),
        ("created: {[a]: b}\n", "line 2 has a key that is not text"),
        (DOUBLING, "expands"),
        ("a: " + "[" * 17 + "]" * 17 + "\n", "levels deep"),
        ('a: "\\0"\n', "NUL"),
        ("a: &a [*a]\n", "refers to nothing"),
    ],
    ids=["invalid", "key", "aliases", "nesting", "NUL", "cycle"],
)
def test_front_matter_that_cannot_be_read_is_stored_with_a_warning(owner, front_matter, said):
    content = f"---\n{front_matter}---\n# Body"
    assert said in owner.write("/a", content)["warnings"][0]
    note = owner.read("/a")
    assert (note["content"], note["title"], note["metadata"]) == (content, "Body", {})


def test_invalid_front_matter_can_still_be_searched(owner):
    owner.write("/a", "---\ntitle: Plan: phase two\n---\nBody")
    assert owner.found("phase") == ["/a"]


def test_prose_between_two_rules_is_not_front_matter(owner):
    assert "warnings" not in owner.write("/a", "---\n\n# Title\n\nSome words\n\n---\nMore")
    assert owner.read("/a")["title"] == "Title"


@pytest.mark.parametrize(
    "lines",
    [
        "created: {{date}}",
        "created: {{date:YYYY-MM-DD}} {{time}}",
        "title: {{title}}",
        'created: <% tp.date.now("YYYY: MM") %>',
        "<%*\nconst day = tp.date.now();\n%>",
    ],
)
def test_a_template_gets_one_fixed_warning_and_keeps_its_other_fields(owner, lines):
    reply = owner.write("/a", f"---\ntags: [books]\n{lines}\nrating: 7\n---\nx")
    assert reply["warnings"] == [TEMPLATE_WARNING]
    note = owner.read("/a")
    assert (note["title"], note["tags"], note["metadata"]) == ("a", ["books"], {"rating": 7})


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "value",
    ["#ops #db", "#ops, #db", "[#ops, #db]", "\n  - #ops\n  - #db", "#why\n- ops\n- db", "[ops, db] #why"],
)
def test_tags_with_an_unquoted_hash_are_no_comment(owner, value, line_break):
    owner.write("/a", f"---\ntags: {value}\ncolor: #fff\n---\nx".replace("\n", line_break))
    assert (owner.read("/a")["tags"], owner.read("/a")["metadata"]) == (["ops", "db"], {"color": None})
