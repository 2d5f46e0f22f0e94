import pytest


def test_what_was_not_recorded_is_not_zero(owner, teammate):
    owner.call("log", name="Free", inputTokens=0, cost=0, createdAt="2026-03-01T10:00:00Z", tags=["a"])
    teammate.call("log", name="Unknown", createdAt="2026-03-02T10:00:00Z", tags=["A", "b"])
    for _ in range(3):
        owner.call("log", name="Paid", inputTokens=10, cost=0.1, createdAt="2026-03-03T10:00:00Z")
    stats = owner.get("/api/log/stats").json()
    assert (stats["entries"], stats["inputTokens"], stats["outputTokens"], stats["cost"]) == (
        5,
        30,
        None,
        0.3,
    )
    assert [(day["day"], day["cost"]) for day in stats["days"]] == [
        ("2026-03-01", 0),
        ("2026-03-02", None),
        ("2026-03-03", 0.3),
    ]
    assert [(agent["name"], agent["inputTokens"]) for agent in stats["agents"]] == [
        ("owner", 30),
        ("teammate", None),
    ]
    assert [tag["count"] for tag in stats["tags"]] == [2, 1]
    assert owner.call("log_stats", agent="owner")["tags"] == [{"name": "a", "count": 1}]
    assert owner.call("log_stats", tags="b")["entries"] == 1


def test_a_summary_tells_one_day_in_the_time_zone_asked_for(owner):
    owner.call("log", name="Login bug", solution="Reset the clock", createdAt="2026-03-01T23:30:00Z")
    owner.call("log", name="Debug mode", createdAt="2026-03-02T01:00:00Z")
    summary = owner.get("/api/log/summary?day=2026-03-01").json()
    assert summary["total"] == 1
    assert "## Bugs and failures\n\n- 23:30 Login bug: Reset the clock" in summary["text"]
    assert "Cost: not recorded" in summary["text"]
    tokyo = owner.call("log_summary", day="2026-03-02", timeZone="Asia/Tokyo")
    assert tokyo["total"] == 2
    assert "## Other work\n\n- 10:00 Debug mode" in tokyo["text"]
    assert "Nothing was logged" in owner.call("log_summary")["text"]


@pytest.mark.parametrize("wrong", ["day=March", "day=9999-12-31", "timeZone=Mars/Olympus", "timeZone=Asia"])
def test_a_summary_refuses_an_unknown_day_or_zone(owner, wrong):
    assert owner.get(f"/api/log/summary?{wrong}").status_code == 400
