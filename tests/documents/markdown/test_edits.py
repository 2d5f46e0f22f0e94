import pytest

PLAN = """\
# Plan

## Risks

Late parts.

### Suppliers

```sh
# fetch deps
```

## Dates

Friday.
"""


def edited(agent, before, operation, **arguments):
    agent.write("/note", before)
    agent.edit("/note", operation, **arguments)
    return agent.read("/note")["content"]


def test_editing_a_missing_document_suggests_and_never_guesses(owner):
    owner.write("/deploy-staging", "x")
    refusal = owner.refused("edit", path="/deploy-prod", operation="append", content="y")
    assert (refusal.code, refusal.details["suggestions"]) == ("NOT_FOUND", ["/deploy-staging"])
    assert owner.read("/deploy-staging")["content"] == "x"


@pytest.mark.parametrize("section", ["Risks", "## Risks", "risks"])
@pytest.mark.parametrize("content", ["None left.", "## Risks\n\nNone left.\n"])
def test_a_section_is_replaced_whole_up_to_the_next_heading_of_its_level(owner, section, content):
    assert (
        edited(owner, PLAN, "replace_section", section=section, content=content)
        == "# Plan\n\n## Risks\n\nNone left.\n\n## Dates\n\nFriday.\n"
    )


def test_a_section_that_is_read_and_written_back_changes_nothing(owner):
    owner.write("/plan", PLAN)
    section = owner.read("/plan", section="Dates")["content"]
    assert section == "## Dates\n\nFriday.\n"
    assert owner.edit("/plan", "replace_section", section="Dates", content=section)["action"] == "unchanged"


def test_a_missing_section_is_an_error_that_lists_the_headings(owner):
    owner.write("/plan", PLAN)
    refusal = owner.refused("edit", path="/plan", operation="replace_section", section="Riks", content="x")
    assert "# Plan, ## Risks, ### Suppliers, ## Dates." in refusal.message


def test_a_heading_that_occurs_twice_is_an_error(owner):
    owner.write("/plan", PLAN + "\n## Risks\n")
    refusal = owner.refused("edit", path="/plan", operation="replace_section", section="Risks", content="x")
    assert "occurs 2 times" in refusal.message


@pytest.mark.parametrize(("find", "said"), [("b", "matches nothing"), ("x", "2 times"), ("aa", "2 times")])
def test_replace_text_says_whether_it_matched_nothing_or_twice(owner, find, said):
    owner.write("/note", "x aaa x")
    refusal = owner.refused("edit", path="/note", operation="replace_text", find=find, content="y")
    assert said in refusal.message


def test_empty_content_deletes_the_text_but_missing_content_does_not(owner):
    assert edited(owner, "keep drop", "replace_text", find=" drop", content="") == "keep"
    assert "`content`" in owner.refused("edit", path="/note", operation="replace_text", find="k").message


def test_replace_text_follows_the_notes_line_endings(owner):
    assert edited(owner, "a\r\nb\r\nc", "replace_text", find="a\nb", content="x\ny") == "x\r\ny\r\nc"


@pytest.mark.parametrize(
    ("before", "addition", "after"),
    [
        ("A sentence.", "---", "A sentence.\n\n---"),
        ("A sentence.\n", "---", "A sentence.\n\n---"),
        ("The limit is 100", "The limit is 500", "The limit is 100\n\nThe limit is 500"),
        ("same", "same", "same\n\nsame"),
        ("- one\n", "- two\n", "- one\n- two\n"),
        ("- one", "- **two**", "- one\n- **two**"),
        ("- one", "- - -", "- one\n\n- - -"),
        ("| a |\n|---|", "| 1 |", "| a |\n|---|\n| 1 |"),
        ("one\r\n", "two", "one\r\n\r\ntwo"),
    ],
)
def test_an_append_keeps_blocks_apart_and_lists_together(owner, before, addition, after):
    assert edited(owner, before, "append", content=addition) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\na: 1\n---\nOld", "---\na: 1\n---\nNew\n\nOld"),
        ("---\na: 1\n---", "---\na: 1\n---\nNew"),
        ("---\na: b: c\n---\nOld", "---\na: b: c\n---\nNew\n\nOld"),
        ("\ufeffOld", "\ufeffNew\n\nOld"),
    ],
)
def test_a_prepend_goes_below_front_matter(owner, before, after):
    assert edited(owner, before, "prepend", content="New") == after


MANUAL = "# API\n\n## Errors\n\napi\n\n# CLI\n\n## Errors\n\ncli\n\n"
MANUAL += "# C#\n\n## Use\n\n### Errors\n\nsharp\n\n# a > b\n\nab\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, "cli") for name in ("CLI > Errors", "CLI#Errors", "cli>errors", "# CLI > ## Errors")),
        *((name, "sharp") for name in ("C# > Use > Errors", "C##Errors", "Use#Errors", "### Errors")),
        ("API > Errors", "api"),
        ("a > b", "ab"),
    ],
)
def test_a_heading_is_named_by_those_above_it(owner, name, text):
    owner.write("/a", MANUAL)
    assert owner.read("/a", section=name)["content"].split()[-1] == text
    owner.edit("/a", "replace_section", section=name, content="new")
    assert owner.read("/a")["content"] == MANUAL.replace(f"\n{text}\n", "\nnew\n")


def test_a_name_that_fits_several_headings_is_refused_with_names_that_fit_one(owner):
    owner.write("/a", MANUAL)
    assert (
        "'API > ## Errors' or 'CLI > ## Errors'" in owner.refused("read", path="/a", section="Errors").message
    )
    assert owner.refused("read", path="/a", section="API > Use").code == "NOT_FOUND"


CITING = (
    "# A\n\nSee [it][Docs] and this.[^n]\n\n# B\n\nOld [own].\n\n[own]: own.md\n[docs]: d.md\n[deep]: e.md\n"
)
FOOTNOTE = "[^n]: From [deep].\n\n    More.\n"


@pytest.mark.parametrize(
    ("replacement", "below"),
    [
        ("New.", "[docs]: d.md\n[deep]: e.md\n\n" + FOOTNOTE),
        ("New [own].", "[own]: own.md\n[docs]: d.md\n[deep]: e.md\n\n" + FOOTNOTE),
        ("New.\n\n[^n]: Mine.", "[docs]: d.md\n"),
    ],
)
@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_replacing_a_section_keeps_the_definitions_that_are_in_use(owner, replacement, below, line_break):
    owner.write("/a", (CITING + FOOTNOTE).replace("\n", line_break))
    for _ in range(2):
        owner.edit("/a", "replace_section", section="B", content=replacement.replace("\n", line_break))
        expected = f"{CITING.partition('Old')[0]}{replacement}\n\n{below}"
        assert owner.read("/a")["content"] == expected.replace("\n", line_break)
