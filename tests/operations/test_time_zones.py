"""Days and times are in UTC, unless a call gives `timeZone`."""

from datetime import UTC, datetime

import pytest

from base.errors import InvalidArgument
from journal import calls
from journal.models import CallCount
from operations.core.arguments import parameters_of
from operations.core.operation import REGISTERED


def log_at(agent, *times):
    for time in times:
        agent.call("log", name=time, createdAt=time, cost=1)


def test_every_operation_that_takes_a_time_takes_a_zone():
    taking = [
        (name, "timeZone" in parameters_of(operation.arguments))
        for name, operation in REGISTERED.items()
        if any(one.kind is datetime for one in parameters_of(operation.arguments).values())
    ]
    assert len(taking) >= 10
    assert [name for name, has_zone in taking if not has_zone] == []


@pytest.mark.parametrize(
    ("zone", "day", "before", "first", "last", "after"),
    [
        ("UTC", "2026-03-02", "03-01T23:59", "03-02T00:00", "03-02T23:59", "03-03T00:00"),
        ("Asia/Kathmandu", "2026-03-02", "03-01T18:14", "03-01T18:15", "03-02T18:14", "03-02T18:15"),
        ("America/New_York", "2026-03-08", "03-08T04:59", "03-08T05:00", "03-09T03:59", "03-09T04:00"),
        ("Australia/Lord_Howe", "2026-04-05", "04-04T12:59", "04-04T13:00", "04-05T13:29", "04-05T13:30"),
        # Its clocks go back at midnight, so that the day's last hour is there twice.
        ("America/Santiago", "2026-04-04", "04-04T02:59", "04-04T03:00", "04-05T03:59", "04-05T04:00"),
    ],
)
def test_filters_totals_and_summaries_agree_on_a_day(owner, zone, day, before, first, last, after):
    times = [f"2026-{time}:30Z" for time in (before, first, last, after)]
    log_at(owner, *times)
    listed = owner.call("list_log", since=day, until=day, timeZone=zone, oldestFirst=True)
    summary = owner.call("log_summary", day=day, timeZone=zone)
    assert [one["name"] for one in listed["entries"]] == times[1:3]
    assert summary["entries"] == listed["entries"]
    days = owner.call("log_stats", timeZone=zone)["days"]
    assert [(one["entries"], one["cost"]) for one in days] == [(1, 1), (2, 2), (1, 1)]
    assert days[1]["day"] == day


@pytest.mark.parametrize("is_saved", [False, True])
def test_calls_count_for_the_day_of_the_zone(owner, monkeypatch, is_saved):
    for minute in (29, 30, 31):
        with monkeypatch.context() as patch:
            patch.setattr(calls.timezone, "now", lambda at=minute: datetime(2026, 3, 1, 18, at, tzinfo=UTC))
            calls.count_call(owner.access, "read", failed=False)
    if is_saved:
        calls.save_counts()

    def by_day(**asked):
        return {one["day"]: one["calls"] for one in owner.call("log_stats", **asked)["days"]}

    found = [
        by_day(),
        *(by_day(timeZone="Asia/Kolkata", **{edge: "2026-03-02"}) for edge in ("until", "since")),
    ]
    calls.save_counts()
    assert found == [{"2026-03-01": 3}, {"2026-03-01": 1, "2026-03-02": 2}, {"2026-03-02": 2}]
    assert CallCount.objects.filter(actor=owner.access.actor).count() == 2


def test_a_time_without_an_offset_is_in_the_zone_and_replies_stay_in_utc(owner):
    tokyo = {"timeZone": "Asia/Tokyo"}
    owner.call("log", id="a", name="Tides", createdAt="2026-03-02T01:00", **tokyo)
    assert owner.call("read_log", id="a")["entry"]["createdAt"] == "2026-03-01T16:00:00Z"
    assert owner.call("search", query="tides", since="2026-03-02")["total"] == 0
    assert owner.call("search", query="tides", since="2026-03-02", **tokyo)["total"] == 1
    assert owner.call("list_log", since="2026-03-02T00:00Z", **tokyo)["total"] == 0
    expiry = owner.call("remember", content="Tea", expiresAt="2099-01-01", **tokyo)["expiresAt"]
    assert expiry == "2099-01-01T14:59:59.999999Z"


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Europe", "../../etc/passwd", "+02:00", "x" * 300])
def test_an_unknown_zone_is_refused(owner, zone):
    with pytest.raises(InvalidArgument, match=r"`timeZone` is not valid: there is no time zone"):
        owner.call("list_log", since="2026-03-01", timeZone=zone)


def test_the_first_and_last_days_of_the_calendar_are_no_trouble(owner):
    log_at(owner, "2026-03-01T00:00Z")
    assert owner.call("log_stats", since="0001-01-01", until="9999-12-31")["entries"] == 1
    assert owner.call("log_stats", until="9999-12-31T23:00Z", timeZone="Asia/Tokyo")["entries"] == 1


def test_commands_take_the_zone_as_a_flag(installation, tmp_path):
    (file := tmp_path / "log.csv").write_text("id,name,problem,created-at\na,Tides,p,2026-03-01T16:00:00Z\n")
    installation.run("import", file)
    search = ["search", "tides", "--since", "2026-03-02"]
    assert "entry:a" not in installation.run(*search)
    assert "entry:a" in installation.run(*search, "--time-zone", "Asia/Tokyo")
    for words in (
        ["read", "entry:a"],
        ["undo", "--change-ids", "1"],
        ["sessions", "list"],
        ["sessions", "import"],
    ):
        assert (
            "no time zone 'Mars'"
            in installation.attempt(*words, "--time-zone", "Mars", HOME=str(tmp_path)).stderr
        )
