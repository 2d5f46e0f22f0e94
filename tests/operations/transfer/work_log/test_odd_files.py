import pytest

from base.errors import InvalidArgument
from operations.transfer.work_log.values import read_cost, read_time, read_tokens

HEADER = "id,name,problem,created-at"
FIRST, SECOND = "a,One,p,2026-03-01", "b,Two,q,2026-03-02"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"# Format\n\n    {HEADER}\n    {FIRST}\n"),
        ("a.md", '{"type":"entity","name":"A"}\n\nThat is how an entity is stored.\n'),
        ("a.txt", "Each entry has an id, name, problem, solution, and a time.\n\nKeep them short.\n"),
    ],
)
def test_a_note_about_another_format_stays_a_note(owner, imported, entries, name, text):
    imported(owner, text, name)
    assert [owner.read(path)["content"] for path in owner.listed()] == [text]
    assert entries(owner) == []


@pytest.mark.parametrize(
    ("start", "row"), [(HEADER, FIRST), ('{"name":"One","problem":"p"}', '{"name":"Two","problem":"q"}')]
)
def test_a_log_with_a_merge_conflict_is_refused_whole(owner, imported, entries, start, row):
    with pytest.raises(InvalidArgument, match="Line 2 holds a merge conflict marker"):
        imported(owner, f"{start}\n<<<<<<< HEAD\n{row}\n=======\n{row}\n>>>>>>> feature\n")
    assert entries(owner) == []


def test_a_conflict_marker_inside_a_cell_is_text(owner, imported, names):
    imported(owner, f'{HEADER}\na,Merge,"It held\n<<<<<<< HEAD\n",2026-03-01\n')
    assert names(owner) == ["Merge"]


@pytest.mark.parametrize(
    "joined", [f"\ufeff{HEADER}\n{SECOND}", "name,tags,problem,created-at,id\nTwo,name,q,2026-03-02,b"]
)
def test_joined_logs_are_each_read_by_their_own_header(owner, imported, entries, joined):
    assert "warnings" not in imported(owner, f"{HEADER}\n{FIRST}\n{joined}\n")
    read = [(entry["id"], entry["name"], entry["problem"]) for entry in entries(owner)]
    assert read == [("a", "One", "p"), ("b", "Two", "q")]


@pytest.mark.parametrize(
    ("read", "text"),
    [(read_tokens, "0.125"), (read_cost, "1_0"), (read_cost, "1,2.5"), (read_time, "2026-03-01 13:00 AM")],
)
def test_a_malformed_number_or_time_is_not_read_as_another(read, text):
    with pytest.raises(ValueError, match=text):
        read(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,problem\na,p\n", "the columns `name`"),
        ("", "It is empty"),
        (f"{HEADER}\na\0", "Line 2 holds a NUL"),
    ],
)
def test_a_refused_file_is_told_why(owner, imported, text, words):
    with pytest.raises(InvalidArgument, match=words):
        imported(owner, text)


def test_a_column_may_be_named_as_a_question(owner, imported, names):
    imported(owner, "name, problem, fixed?\nOne, p, yes\n")
    assert names(owner) == ["One"]
