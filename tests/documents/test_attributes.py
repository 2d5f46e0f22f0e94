import pytest

from base.limits import MAX_TAGS
from documents.models import Document


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("The **new** [plan](x.md) `v2`", "The new plan v2"),
        ("_Why_ ~~not~~ ==now== [[a/b|this]] and [[that]] %%draft%% ^b7", "Why not now this and that"),
        ("Shop [![CI](ci.svg)](ci) <img src=a.png> <!-- x --> ![[logo.png]] {#top}", "Shop"),
        ("![Shop](logo.png)", "Shop"),
        ("R&amp;D \\*one\\* <kbd>K</kbd>", "R&D *one* K"),
        (
            "Vec<T>, snake_case_name, 2 * 3 == 6 and [draft]",
            "Vec<T>, snake_case_name, 2 * 3 == 6 and [draft]",
        ),
        ("`__init__` and `[[x]]`", "__init__ and [[x]]"),
        ("![](logo.png)", "launch"),
    ],
)
def test_a_title_has_the_words_of_its_heading_without_the_markup(owner, heading, title):
    owner.write("/launch", f"# {heading}\n\nx")
    assert owner.read("/launch")["title"] == title


@pytest.mark.parametrize(
    ("above", "title"),
    [
        ("We met on Monday.\n\nAll agreed.", "minutes"),
        ("- Kim\n- Sam", "minutes"),
        ("![](a.png) 我们周一见面", "minutes"),
        ("[![CI](ci.svg)](ci) [![Docs][d]][e]\n![Logo](logo.png) ![[banner.png]]", "Actions"),
        (
            '<p align="center">\n<img src="a.png">\n</p>\n\n<img src="b.png"> &nbsp; <a href="c">Docs</a>',
            "Actions",
        ),
        ("<!-- generated -->\n\n%% one\n\ntwo %%", "Actions"),
        ("[[Home]] | [Deutsch](de.md)\n#meeting", "Actions"),
        ("status:: open\nowner:: Kim", "Actions"),
        ("> This page is outdated.", "Actions"),
        ("import Tabs from '@theme/Tabs';", "Actions"),
    ],
)
def test_a_heading_below_prose_is_not_the_title(owner, above, title):
    owner.write("/minutes.md", f"{above}\n\n# Actions\n\nx")
    assert owner.read("/minutes")["title"] == title


def test_a_result_spells_the_titles_heading_as_the_title_and_that_names_the_section(owner):
    owner.write("/a", "# The **new** plan\n\nKestrel.")
    [result] = owner.call("search", query="kestrel")["results"]
    assert result["title"] == result["heading"] == "The new plan"
    assert owner.read("/a", section=result["heading"])["content"].endswith("Kestrel.")


def test_an_entity_keeps_its_name_to_the_letter(owner):
    owner.write("/entities/init", "A remark.\n\n# __init__\n")
    assert owner.read("/entities/init")["title"] == "__init__"


@pytest.mark.parametrize("start", ["", "- "])
def test_logseqs_properties_are_fields(owner, start):
    lines = ["tags:: ops, [[cold storage]], #db #aws", "type:: howto", "keep-days:: 30", "owner:: [[Kim]]"]
    owner.write(
        "/ops___backups.md", start + ("\r\n" + " " * len(start)).join(lines) + "\n\n- Nightly.\n  id:: 65a1"
    )
    note = owner.read("/ops___backups")
    assert (note["title"], note["type"]) == ("ops/backups", "howto")
    assert note["tags"] == ["ops", "cold storage", "db", "aws"]
    assert note["metadata"] == {"keep-days": 30, "owner": "[[Kim]]"}
    assert Document.objects.get().excerpt == "Nightly."


@pytest.mark.parametrize("text", ["std::vector is fast", "Intro\n\nowner:: Kim"])
def test_other_double_colons_are_no_fields(owner, text):
    owner.write("/a", text)
    assert owner.read("/a")["metadata"] == {}


def test_tags_in_the_text_follow_those_of_the_front_matter(owner):
    owner.write("/a", "---\ntags: [ops]\n---\nRotate the keys #security/keys #OPS #12 `#code` #Security/Keys")
    assert owner.read("/a")["tags"] == ["ops", "security/keys"]


def test_a_text_with_too_many_tags_keeps_the_first_with_a_warning(owner):
    tags = [f"t{n}" for n in range(MAX_TAGS + 1)]
    assert f"first {MAX_TAGS}" in owner.write("/a", " ".join(f"#{tag}" for tag in tags))["warnings"][0]
    assert owner.read("/a")["tags"] == tags[:-1]


def test_a_filter_for_a_tag_finds_the_tags_below_it(owner):
    for n, tag in enumerate(["area", "Area/ops", "area/ops/db", "areas", "area-51", "area 51", "my/area"]):
        owner.write(f"/{n}", "kestrel", tags=[tag])
    assert (
        sorted(owner.listed(tags="area")) == sorted(owner.found("kestrel", tags="area")) == ["/0", "/1", "/2"]
    )
    assert sorted(owner.listed(tags="area/ops")) == ["/1", "/2"]
