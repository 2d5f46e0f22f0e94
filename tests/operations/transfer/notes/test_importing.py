import codecs
import os

import pytest

from base.errors import Forbidden, InvalidArgument
from base.limits import MAX_DOCUMENT_BYTES
from documents.markdown.front_matter import TEMPLATE_WARNING
from operations.transfer import job
from operations.transfer.notes import intake
from operations.transfer.report import MAX_WARNINGS
from tests.support.agent import Agent
from tests.support.files import (
    counts,
    everything_in,
    export_folder,
    folder_contents,
    import_path,
    make_folder,
)

NOTE = "---\r\ntitle: Café – “menu”\r\ntags: ops, db\r\nowner: José\r\n---\r\nCrème brûlée costs 5 €.\r\n"


def test_a_folder_becomes_documents_and_a_second_import_changes_nothing(owner, tmp_path):
    make_folder(tmp_path, {"notes/a.md": "See [[B]].", "B.MD": "# Bee", "long.markdown": "Text"})
    assert counts(import_path(owner, tmp_path)) == {"created": 3}
    assert owner.listed() == ["/B", "/long", "/notes/a"]
    assert owner.read("/B")["backlinks"] == ["/notes/a"]
    before = everything_in(owner)
    assert counts(import_path(owner, tmp_path)) == {"unchanged": 3}
    assert everything_in(owner) == before


def test_a_changed_file_is_a_new_version_that_keeps_what_calls_gave(owner, tmp_path):
    owner.write("/Docs/Plan", "Old", tags=["kept"])
    reply = import_path(owner, make_folder(tmp_path, {"plan.md": "New"}), folder="docs")
    assert counts(reply) == {"updated": 1}
    read = owner.read("/docs/plan")
    assert (read["path"], read["content"], read["tags"], read["version"]) == (
        "/Docs/Plan",
        "New",
        ["kept"],
        2,
    )


def test_an_import_can_be_undone(owner, teammate, tmp_path):
    owner.write("/a", "Mine")
    import_path(teammate, make_folder(tmp_path, {"a.md": "Theirs", "b.md": "More"}))
    owner.call("undo", actor="teammate", since="1h")
    assert (owner.listed(), owner.read("/a")["content"]) == (["/a"], "Mine")


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + NOTE.encode(),
        NOTE.encode("utf-16"),
        codecs.BOM_UTF16_BE + NOTE.encode("utf-16-be"),
        NOTE.encode("utf-16-le"),
        NOTE.encode("utf-16-be"),
        NOTE.encode("utf-32"),
        NOTE.encode("cp1252"),
    ],
    ids=["BOM", "UTF-16", "UTF-16BE", "bare UTF-16LE", "bare UTF-16BE", "UTF-32", "Windows-1252"],
)
def test_files_from_windows_are_read_correctly(owner, tmp_path, data):
    reply = import_path(owner, make_folder(tmp_path, {"menu.md": data}))
    read = owner.read("/menu")
    assert read["content"].removeprefix("\ufeff") == NOTE
    assert (read["title"], read["tags"], read["metadata"]) == (
        "Café – “menu”",
        ["ops", "db"],
        {"owner": "José"},
    )
    assert ("warnings" in reply) != data.startswith(codecs.BOM_UTF8)


def test_utf8_notes_are_exported_byte_for_byte(owner, tmp_path):
    files = {
        "bom.md": codecs.BOM_UTF8 + NOTE.encode(),
        "Deep/er/no newline.md": "日本語 🚀".encode(),
        "cafe\u0301 100%.md": b"old\rMac\r  \n\n",
        "a.md.md": b"twice",
        f"{'n' * 252}.md": b"The longest name.",
    }
    import_path(owner, make_folder(tmp_path / "in", files))
    exported = folder_contents(export_folder(owner, tmp_path / "out"))
    assert exported.pop("memory-manifest.jsonl")
    assert exported == files


def test_front_matter_is_kept_as_written_and_a_broken_one_is_named(owner, tmp_path):
    values = '---\nrev: 1.10 # draft\ncountry: NO\nzip: 01234\nday: 2026-03-01\ntags: ["#ops"]\n---\nBody'
    broken = "---\ntitle: Plan: phase two\n---\nMigrate the zeppelin."
    code = "```sh\n[[ -f x ]]\n```\n- [x] shipped"
    reply = import_path(
        owner, make_folder(tmp_path, {"broken.md": broken, "values.md": values, "x.md": code})
    )
    assert counts(reply) == {"created": 3}
    assert [warning.split(":")[0] for warning in reply["warnings"]] == ["broken.md"]
    assert (owner.read("/broken")["content"], owner.found("zeppelin")) == (broken, ["/broken"])
    read = owner.read("/values")
    assert (read["content"], read["tags"]) == (values, ["ops"])
    assert read["metadata"] == {"rev": "1.10", "country": "NO", "zip": "01234", "day": "2026-03-01"}
    assert owner.read("/x")["links"] == []


def test_front_matter_with_line_endings_that_hide_it_is_named(owner, tmp_path):
    reply = import_path(owner, make_folder(tmp_path, {"old.md": "---\rtitle: Old\r---\rText"}))
    assert "lines end in CR" in reply["warnings"][0]


def test_files_that_would_be_one_document_are_both_kept_with_a_warning(owner, tmp_path):
    files = {"Plan.md": "upper", "plan.md": "lower", "plan (2).md": "its own", "plan.markdown": "long"}
    reply = import_path(owner, make_folder(tmp_path, files))
    contents = {path: owner.read(path)["content"] for path in owner.listed()}
    assert contents == {"/Plan": "upper", "/plan (2)": "its own", "/plan (3)": "long", "/plan (4)": "lower"}
    assert len(reply["warnings"]) == 2
    assert counts(import_path(owner, tmp_path)) == {"unchanged": 4}


def test_what_is_not_a_note_is_skipped_and_counted(owner, tmp_path):
    vault = make_folder(
        tmp_path / "vault",
        {
            "a.md": "Note",
            "blank.md": "\ufeff \n",
            ".git/x.md": "x",
            ".obsidian/y.md": "y",
            "node_modules/z.md": "z",
            "photo.png": b"\x89PNG\0",
            "table.csv": "name,problem\nx,y",
        },
    )
    make_folder(tmp_path, {"outside/secret.md": "Secret"})
    (vault / "leaves.md").symlink_to(tmp_path / "outside/secret.md")
    (vault / "elsewhere").symlink_to(tmp_path / "outside")
    (vault / "loop").symlink_to(vault)
    (vault / "dangling.md").symlink_to("nowhere")
    (vault / "inside.md").symlink_to("a.md")
    os.mkfifo(vault / "pipe.md")
    reply = import_path(owner, vault)
    assert counts(reply) == {"created": 2, "skipped": 11}
    assert sum(reply["skippedBecause"].values()) == 11
    assert owner.listed() == ["/a", "/inside"]


def test_ignore_files_and_patterns_work_as_in_git(owner, tmp_path):
    names = ["a.md", "a.tmp.md", "keep.tmp.md", "private/b.md", "sub/c.md", "sub/d.md", "c.md", "drafts/e.md"]
    rules = {
        ".gitignore": "private/\r\n*.tmp.md\r\n",
        ".memoryignore": "!keep.tmp.md",
        "sub/.gitignore": "/c.md",
    }
    import_path(owner, make_folder(tmp_path, dict.fromkeys(names, "x") | rules), ignore=["drafts"])
    assert owner.listed() == ["/a", "/c", "/keep.tmp", "/sub/d"]


def test_a_bad_file_is_counted_and_named_and_the_rest_come_in(owner, tmp_path):
    bad = {
        "binary.md": b"text\0\x01\x02 and more",
        "huge.md": b"x" * (MAX_DOCUMENT_BYTES + 1),
        "grows.md": b"\xe9" * (MAX_DOCUMENT_BYTES // 2 + 1),
        "damaged.md": "é é é\n".encode() + b"\xff",
        "back\\slash.md": "x",
        "d/" * 33 + "deep.md": "x",
    }
    make_folder(tmp_path, bad | {"zebra.md": "Fine", "\x1b[2J.md": "x", os.fsdecode(b"caf\xe9.md"): "x"})
    reply = import_path(owner, tmp_path)
    assert counts(reply) == {"created": 1, "refused": 8}
    assert all(
        any(warning.startswith(f"{name} was refused") for warning in reply["warnings"]) for name in bad
    )
    assert all(warning.isprintable() for warning in reply["warnings"])
    assert "Line 2 is not valid UTF-8" in " ".join(reply["warnings"])


def test_a_flood_of_warnings_hides_no_refusal(owner, tmp_path):
    files = {f"{number}.md": b"caf\xe9" for number in range(MAX_WARNINGS + 5)}
    warnings = import_path(owner, make_folder(tmp_path, files | {"z.md": b"text\0 and more"}))["warnings"]
    assert warnings[0].startswith("z.md was refused")
    assert warnings[MAX_WARNINGS + 1 :] == ["There are 5 more warnings."]


def test_the_templates_of_a_vault_share_one_warning(owner, tmp_path):
    files = {f"{n}.md": f"---\nday: {{{{date}}}}\nn: {n}\n---\nText" for n in range(8)}
    warnings = import_path(owner, make_folder(tmp_path, files))["warnings"]
    assert warnings == [f"0.md, 1.md, 2.md and 5 more: {TEMPLATE_WARNING}"]


def test_cursor_rules_and_mdx_pages_are_notes(owner, tmp_path):
    rule = "---\ndescription: How to test\nglobs: *.py\nalwaysApply: false\n---\nUse pytest."
    rules = make_folder(tmp_path / ".cursor/rules", {"tests.mdc": rule, "Intro.MDX": "# Hi\n\n<Tabs />"})
    assert counts(import_path(owner, rules)) == {"created": 2}
    assert (owner.listed(), owner.read("/tests")["content"]) == (["/Intro", "/tests"], rule)


def test_a_single_file_is_a_note_unless_it_claims_to_be_data(owner, tmp_path):
    make_folder(
        tmp_path, {"plan.md": "Plan", "todo.txt": "Do", "package.json": '{"a": 1}', "a.png": b"PNG\0\0\0\r"}
    )
    import_path(owner, tmp_path / "plan.md", folder="/inbox")
    import_path(owner, tmp_path / "todo.txt")
    for name in ("package.json", "a.png"):
        with pytest.raises(InvalidArgument, match="none of what Memory imports"):
            import_path(owner, tmp_path / name)
    assert owner.listed() == ["/inbox/plan", "/todo.txt"]


def test_a_folder_token_imports_into_its_folder_alone(owner, tmp_path):
    guest = Agent(owner.access.space, "guest", folder="/public")
    import_path(guest, make_folder(tmp_path, {"a.md": "x"}))
    with pytest.raises(Forbidden):
        import_path(guest, tmp_path, folder="/private")
    assert owner.listed() == ["/public/a"]


def test_an_import_takes_short_transactions_and_few_queries(
    owner, tmp_path, monkeypatch, django_assert_max_num_queries
):
    sizes, save_changes = [], intake.save_changes
    monkeypatch.setattr(
        intake, "save_changes", lambda *given: sizes.append(len(given[1])) or save_changes(*given)
    )
    make_folder(
        tmp_path, {f"{number}.md": f"Note [[{number + 1}]]" for number in range(job.BATCH_ITEMS + 20)}
    )
    with django_assert_max_num_queries(100):
        import_path(owner, tmp_path)
    assert sizes == [job.BATCH_ITEMS, 20]
