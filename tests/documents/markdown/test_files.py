import subprocess
import sys

import pytest

from documents.markdown.files import FileResolver, file_references


@pytest.mark.parametrize(
    ("text", "references"),
    [
        ("![](img/a.png) ![again](img/a.png)", ["img/a.png"]),
        ("![[a.png|300]] [[a.pdf#page=3|the paper]]", ["a.png", "a.pdf"]),
        ("| ![[a.png\\|300]] |", ["a.png"]),
        ('[x](a.pdf "The title") ![](b.png =100x20)', ["a.pdf", "b.png"]),
        (
            "![](my%20caf%C3%A9.png) ![](my shot (1).png) ![](<a b.png>)",
            ["my café.png", "my shot (1).png", "a b.png"],
        ),
        ("![](a\\_b.png?raw=true) [![badge](c.svg)](d.pdf)", ["a_b.png", "c.svg", "d.pdf"]),
        ("<p>\n<IMG width=3 src='a&amp;b.png'>\n</p>\n\nText <video src=c.mp4>", ["a&b.png", "c.mp4"]),
        ("![plan][p]\n\n[p]: img/the%20plan.png", ["img/the plan.png"]),
        ('---\ncover: "[[a.png]]"\nfiles:\n  - "[[b.pdf]]"\n---\n', ["a.png", "b.pdf"]),
        ("[terms](LICENSE) [[note.md]] [n](note.MD)", ["LICENSE"]),
        ("`![[a.png]]`\n\n```\n![](b.png)\n```\n\n    <img src=c.png>", []),
        ("![](https://example.com/a.png) ![](data:image/png;base64,AA) [top](#top)", []),
    ],
)
def test_the_files_that_a_note_refers_to_are_found(text, references):
    assert file_references(text) == references


@pytest.mark.parametrize("piece", ["](", "](a(b)", "](<", '](a "', "<img ", '<img src="', "](   "])
def test_a_long_run_of_unfinished_links_refers_to_nothing(piece):
    assert file_references(piece * 100_000) == []


PATHS = ["/a.png", "/v/img/a.png", "/v/notes/img/a.png", "/v/x/y/b.png", "/w/b.png", "/v/Café.PNG"]


@pytest.mark.parametrize(
    ("reference", "note", "path"),
    [
        ("img/a.png", "/v/notes/plan", "/v/notes/img/a.png"),
        ("../img/a.png", "/v/notes/plan", "/v/img/a.png"),
        ("/img/a.png", "/v/notes/plan", "/v/img/a.png"),
        ("img/a.png", "/v/other/plan", "/v/img/a.png"),
        ("a.png", "/v/notes/plan", "/a.png"),
        ("b.png", "/v/notes/plan", "/v/x/y/b.png"),
        ("b.png", "/plan", "/w/b.png"),
        ("y/b.png", "/w/plan", "/v/x/y/b.png"),
        ("cafe\u0301.png", "/plan", "/v/Café.PNG"),
        ("mg/a.png", "/plan", None),
        ("..", "/plan", None),
    ],
)
def test_a_reference_leads_beside_the_note_then_from_the_top_then_to_the_nearest(reference, note, path):
    assert FileResolver(PATHS).resolve(reference, note) == path


def test_paths_without_a_leading_slash_come_back_as_they_were_given():
    assert FileResolver(["img/A.png"]).resolve("../img/a.png", "notes/plan.md") == "img/A.png"


def test_the_module_loads_no_django():
    code = "import sys, documents.markdown.files; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
