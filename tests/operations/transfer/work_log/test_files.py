import codecs
import csv
import io
import json
import subprocess

import pytest

from base.errors import InvalidArgument, Refusal
from base.times import format_time
from operations.transfer.sources.disk import disk_source
from operations.transfer.work_log.values import read_cost, read_time, read_tokens
from tests.support.installation import MEMORY
from tests.support.mcp_tools import installed, node
from tests.support.server import wait_until

HEADER = (
    "id,name,tags,problem,solution,action,files,tech-stack,cause,causeIds,effectIds,"
    "last-commit-short-sha,created-at,updated-at,model,created-by-agent"
)
FIRST = (
    'a1,Café menu,"ui,bug",Accents broke,"Use UTF-8,\nalways",,"a.py,b.py",python,,,b2,ab12,'
    "2026-03-01T09:00:00.000Z,,m1,cursor"
)
SECOND = 'b2,Añadir tests,test,"No ""real"" tests",Added,,,,Haste,a1,,,2026-03-13T09:30:00.000Z,,,cursor'
LOG = f"{HEADER}\n{FIRST}\n{SECOND}"


def counts(reply):
    return {name: reply[name] for name in ("created", "updated", "unchanged", "refused") if reply[name]}


def test_a_log_comes_out_as_it_went_in_and_a_second_import_adds_nothing(owner, imported, exported):
    assert counts(imported(owner, LOG)) == {"created": 2}
    assert counts(imported(owner, LOG)) == {"unchanged": 2}
    assert exported(owner).decode() == LOG
    assert owner.found("accents") == ["entry:a1"]


@pytest.mark.parametrize(
    "header",
    [
        "name,tags,problem,solution,action,created-at,updated-at,model,log-created-modal",
        "name,tags,problem,solution,action,files,tech-stack,created-at,updated-at,model,log-created-modal",
        "id,name,tags,problem,solution,action,files,tech-stack,causeIds,effectIds,created-at,updated-at,model,log-created-agent",
        "Created By Agent,created_at,PROBLEM,Name",
    ],
)
def test_every_header_version_is_read_by_name(owner, imported, entries, header):
    cells = {"name": "Work", "problem": "Trouble", "created-at": "2026-03-01", "created_at": "2026-03-01"}
    row = [
        "cursor" if "agent" in name or "modal" in name else cells.get(name, "")
        for name in header.lower().split(",")
    ]
    text = f"{header}\n{','.join(row)}\n"
    assert counts(imported(owner, text)) == {"created": 1}
    assert counts(imported(owner, text)) == {"unchanged": 1}
    [entry] = entries(owner)
    assert (entry["name"], entry["problem"], entry["createdByAgent"]) == ("Work", "Trouble", "cursor")
    assert entry["createdAt"] == "2026-03-01T00:00:00Z"


def resaved(delimiter=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **options).writerows(csv.reader(io.StringIO(LOG)))
    return out.getvalue()


def with_dates(first, second):
    return LOG.replace("2026-03-01T09:00:00.000Z", first).replace("2026-03-13T09:30:00.000Z", second)


SAVED = {
    "semicolons": resaved(";"),
    "tabs": resaved("\t"),
    "every cell quoted": resaved(quoting=csv.QUOTE_ALL),
    "title rows": f"sep=;\r\nOur work log;;\r\n\r\n{resaved(';')}",
    "header case": LOG.replace(HEADER, HEADER.upper()),
    "empty rows": f"{HEADER}\n\n{FIRST}\n{',' * 15}\n{SECOND}\n,,\n",
    "header twice": f"{HEADER}\n{FIRST}\n{HEADER}\n{SECOND}",
    "spaces in lists": LOG.replace("ui,bug", "ui, bug"),
    "BOM and CRLF": codecs.BOM_UTF8 + LOG.replace("\n", "\r\n").encode(),
    "UTF-16": resaved("\t").encode("utf-16"),
    "Windows-1252": LOG.encode("cp1252"),
    "month first": with_dates("3/1/2026 9:00 AM", "3/13/2026 9:30 AM"),
    "day first": with_dates("01/03/26 09:00", "13/03/26 09:30"),
    "dots": with_dates("01.03.2026 09:00", "13.03.2026 09:30"),
    "JSON Lines": "\n".join(json.dumps(row) for row in csv.DictReader(io.StringIO(LOG))),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_log_that_another_program_saved_gives_the_same_entries(owner, imported, exported, form):
    reply = imported(owner, SAVED[form])
    guesses = ["chat.csv: It was read as Windows-1252"] if form == "Windows-1252" else []
    assert [warning.partition(",")[0] for warning in reply.get("warnings", [])] == guesses
    assert exported(owner).decode() == LOG


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("01/03/2026", "02/03/2026", "ambiguous in 01/03/2026 in line 2"),
        ("13/03/2026", "03/14/2026", "day first"),
    ],
)
def test_where_day_and_month_are_ambiguous_nothing_is_guessed(owner, imported, entries, first, second, words):
    with pytest.raises(InvalidArgument, match=words):
        imported(owner, with_dates(first, second))
    assert entries(owner) == []


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-01 18:00:00+09:00",
        "2026-03-01 09:00:00 UTC",
        "2026/3/1 9:00",
        "1 March 2026 09:00",
        "Mar 1st, 2026 at 9:00 am",
        "01-Mar-26 09:00",
        "Sun, 01 Mar 2026 10:00:00 +0100",
        "46082.375",
        "1772355600",
        "1772355600000",
    ],
)
def test_a_time_is_read_in_its_usual_spellings(text):
    assert format_time(read_time(text)) == "2026-03-01T09:00:00Z"


def test_a_date_that_may_start_or_end_with_its_year_is_not_guessed():
    assert read_time("26-03-2013", day_first=True).year == 2013
    with pytest.raises(ValueError, match="26-03-13"):
        read_time("26-03-13", day_first=True)


def test_numbers_are_read_in_their_usual_spellings_unless_ambiguous():
    assert {read_tokens(text) for text in ("12345", "12,345", "12.345", "12 345", "12345.0")} == {12345}
    assert {read_cost(text) for text in ("0.125", "$0.125", "0,125 €", "1.25e-1", "０．１２５")} == {0.125}
    assert read_cost("1.234,50") == read_cost("1,234.50") == 1234.5
    for text in ("1,234", "nan", "-1", "free"):
        with pytest.raises(ValueError, match=text):
            read_cost(text)


def test_a_row_with_shifted_columns_is_kept_with_a_warning_that_names_the_line(owner, imported, exported):
    shifted = "c3,extra-id,Shifted,ui,Trouble,Mended,,,,,,,Rewrote the zeppelin,a.py,python,"
    reply = imported(owner, f"{LOG}\n{shifted}\n")
    assert counts(reply) == {"created": 3}
    assert reply["warnings"][0].startswith("chat.csv, line 5: created-at holds 'Rewrote the zeppelin'")
    assert owner.found("zeppelin") == ["entry:c3"]
    assert exported(owner).decode() == f"{LOG}\n{shifted}"
    assert counts(imported(owner, exported(owner))) == {"unchanged": 3}


def test_no_odd_row_costs_another(owner, imported, entries):
    rows = [
        'a,"Open quote,p,2026-03-01',
        'b,"Two",p,2026-03-02,spare',
        "b,Again,p,2026-03-03",
        "x/y,,Unnamed,",
    ]
    text = "\n".join(["id,name,problem,created-at", *rows, ""])
    reply = imported(owner, text)
    assert [warning.split(":")[0] for warning in reply["warnings"]] == [
        f"chat.csv, line {n}" for n in (2, 3, 4, 5)
    ]
    assert [entry["name"] for entry in entries(owner)] == ['"Open quote', "Two", "Again", "Unnamed"]
    assert entries(owner)[1]["extra"] == {"column 5": "spare"}
    assert counts(imported(owner, text)) == {"unchanged": 4}


def test_rows_without_ids_keep_theirs_when_the_file_grows_or_a_solution_is_added(owner, imported, entries):
    imported(owner, "name,problem,solution\nSame,p,\nSame,p,\n")
    reply = imported(owner, "name,problem,solution\nNew,p,\nSame,p,Done\nSame,p,\n")
    assert counts(reply) == {"created": 1, "updated": 1, "unchanged": 1}


def test_a_row_without_an_id_stays_the_same_entry_when_an_editor_respells_it(owner, imported):
    imported(owner, "name,problem\nCaf\u00e9 menu,p\n")
    assert counts(imported(owner, "name,problem\nCafe\u0301\u00a0menu,p\n")) == {"updated": 1}


def test_a_row_of_totals_or_units_is_no_entry(owner, imported):
    reply = imported(owner, "name,problem,cost\n,,$\nTotal,The sum was wrong,2\nB,p,3\nTotal,,5\n")
    assert (reply["created"], reply["skipped"], owner.call("log_stats")["cost"]) == (2, 2, 5)
    assert reply["warnings"][1].startswith("chat.csv, line 5: It looks like a row of totals")


def test_further_columns_are_kept_even_when_a_later_file_lacks_them(owner, imported, exported, entries):
    imported(owner, "id,name,problem,session,input-tokens,cost,ticket\na,Work,p,s1,1200,0.00005,OPS-1\n")
    assert counts(imported(owner, "id,name,problem\na,Work,worse\n")) == {"updated": 1}
    [entry] = entries(owner)
    assert (entry["session"], entry["inputTokens"], entry["outputTokens"]) == ("s1", 1200, None)
    header, row = exported(owner).decode().split("\n")
    assert header == f"{HEADER},session,input-tokens,cost,ticket"
    assert row.endswith(",s1,1200,0.00005,OPS-1")


def test_sessions_go_on_across_imports(owner, imported, entries):
    imported(owner, f"{HEADER}\n{FIRST}")
    imported(owner, LOG.replace("03-13", "03-01"))
    assert {entry["session"] for entry in entries(owner)} == {"cursor-20260301-090000"}


def test_an_entry_without_a_problem_gets_its_name_as_one_in_an_export(owner, imported, exported):
    owner.call("log", name="Release", solution="Line\r\nbreak", files=["a,b.py"])
    [row] = csv.DictReader(io.StringIO(exported(owner).decode()))
    assert row["problem"] == "Release"
    assert counts(imported(owner, exported(owner))) == {"unchanged": 1}


def test_a_diff_beside_the_log_comes_along_and_stays(owner, imported, tmp_path):
    (tmp_path / "diff").mkdir()
    (tmp_path / "diff/a1.diff").write_text("-old\n+new\n")
    (tmp_path / "chat.csv").write_text(LOG, encoding="utf-8")
    with disk_source(tmp_path / "chat.csv") as source:
        owner.call("import", source=source)
    imported(owner, LOG.replace("Accents", "Letters"))
    assert "```diff\n-old\n+new\n```" in owner.read("entry:a1")["content"]


def test_a_row_cannot_replace_a_memory(owner, imported):
    memory = owner.call("remember", content="Likes tea", userId="u1")
    assert counts(imported(owner, f"id,name,problem\n{memory['id']},Work,p\n")) == {"refused": 1}


def test_other_tables_and_notes_that_quote_a_log_are_not_logs(owner, imported, entries):
    with pytest.raises(InvalidArgument, match="none of what Memory imports"):
        imported(owner, "name,email\nOps,ops@example.com\n")
    imported(owner, f"# Format\n\n```\n{LOG}\n```\n", "format.md")
    assert (owner.listed(), entries(owner)) == (["/format"], [])


@pytest.mark.parametrize(
    "whole",
    [LOG, SAVED["JSON Lines"], "name,problem,created-at\nA,p,2026-03-01\nB,p,2026-03-02"],
    ids=["CSV", "JSON Lines", "no ids"],
)
def test_a_file_that_is_cut_at_any_byte_damages_nothing(owner, imported, exported, whole):
    imported(owner, whole)
    before, data = exported(owner), whole.encode()
    for size in range(1, len(data)):
        try:
            assert counts(imported(owner, data[:size])).keys() <= {"unchanged", "refused"}, data[:size]
        except Refusal as refusal:
            assert refusal.code == "INVALID_ARGUMENT"  # noqa: PT017
    assert exported(owner) == before


def test_a_cut_row_is_known_as_such_below_a_row_that_is_short_too(owner, imported, names):
    start = "id,name,problem,solution,model\nfirst,Short,p,s\n"
    assert counts(imported(owner, f"{start}seco")) == {"created": 1, "refused": 1}
    assert counts(imported(owner, f"{start}second,As short,p,s")) == {"created": 1, "unchanged": 1}
    assert names(owner) == ["Short", "As short"]


def test_a_new_row_that_was_caught_in_its_last_cell_is_mended_by_the_whole_file(owner, imported, exported):
    imported(owner, LOG[:-3])
    assert counts(imported(owner, LOG)) == {"updated": 1, "unchanged": 1}
    assert exported(owner).decode() == LOG


def test_json_lines_go_out_with_the_same_keys_and_come_back(owner, outsider, imported, exported):
    imported(owner, LOG)
    lines = exported(owner, "log-jsonl")
    rows = [{key: text for key, text in row.items() if text} for row in csv.DictReader(io.StringIO(LOG))]
    assert [json.loads(line) for line in lines.splitlines()] == rows
    imported(outsider, lines, "chat.jsonl")
    assert exported(outsider).decode() == LOG


LOAD_AND_ADD = """
const log = await import(require("url").pathToFileURL(process.argv[1]));
const entries = log.csvToLogEntries(require("fs").readFileSync(0, "utf8"));
const saved = log.logEntriesToCSV(log.addLogEntry(entries, { name: "Added there", problem: "p" }));
console.log(JSON.stringify({ entries, saved, causes: log.getAncestors(entries, "b2").map((one) => one.id) }));
"""


def test_llm_lean_log_loads_an_export_and_what_it_saves_comes_back(owner, imported, exported, entries):
    package = installed("node_modules", "llm-lean-log-core", "dist", "index.js")
    imported(owner, LOG)
    owner.call("log", name='Say "hi"; 日本', solution="One,\r\ntwo\rthree", session="s", cost=0.5)
    data = exported(owner)
    words = [node(), "--input-type=commonjs", "-e", f"(async () => {{{LOAD_AND_ADD}}})()", package]
    done = json.loads(subprocess.run(words, input=data, capture_output=True, check=True).stdout)

    rows = csv.DictReader(io.StringIO(data.decode(), newline=""))
    assert done["entries"] == [{key: text for key, text in row.items() if text} for row in rows]
    assert (len(done["entries"]), done["causes"]) == (3, ["a1"])
    assert counts(imported(owner, done["saved"])) == {"created": 1, "unchanged": 3}
    assert entries(owner, session="s")[0]["cost"] == 0.5


def test_a_watched_log_is_followed_through_a_rewrite(installation):
    log = installation.folder / "chat.csv"
    log.write_text(f"{HEADER}\n{FIRST}", encoding="utf-8")
    output = installation.folder / "watch.out"
    with output.open("wb") as stream:
        watcher = subprocess.Popen(
            [*MEMORY, "import", str(log), "--watch"],
            env=installation.environment,
            stdout=stream,
            stderr=stream,
        )
    try:
        wait_until(lambda: "Watching" in output.read_text(), seconds=120)
        log.write_text(LOG[:-40], encoding="utf-8")
        wait_until(lambda: "ends in the middle" in output.read_text())
        log.write_text(LOG, encoding="utf-8")
        wait_until(lambda: "1 created, 0 updated, 1 unchanged" in output.read_text())
    finally:
        watcher.terminate()
        watcher.wait(60)
    assert "Cause: Haste" in installation.run("context", "haste")
