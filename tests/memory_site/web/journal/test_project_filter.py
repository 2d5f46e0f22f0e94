"""The project filter on the tabs of the work log."""

import pytest
from bs4 import BeautifulSoup


@pytest.mark.parametrize("start", ["/log", "/log/sessions", "/log/activity"])
def test_every_tab_keeps_and_applies_the_project(owner, person, start):
    for project in ("shop", "blog"):
        name = f"worked-on-{project}"
        owner.call("log", name=name, tags=[name], session=name, project=project)
    tabs = BeautifulSoup(person.get(start, {"project": "shop"}).text, "html.parser").select(".tabs a")
    assert len(tabs) == 3
    for tab in tabs:
        main = BeautifulSoup(person.get(tab["href"]).text, "html.parser").main
        assert ("worked-on-shop" in main.text, "worked-on-blog" in main.text) == (True, False)
        assert main.select_one("[name=project] [selected]").text == "shop"
