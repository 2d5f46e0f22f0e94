"""The template tags that every page has."""

import re

import pytest

from memory_site.web.frame.template_tags import latency


@pytest.mark.parametrize(
    ("operation", "budget"), [("read", 10), ("search", 15), ("index", 20), ("write", 100)]
)
def test_a_badge_is_green_within_the_budget_and_red_beyond_twice_that(operation, budget):
    times = (budget, budget + 0.1, 2 * budget, 2 * budget + 0.1)
    colours = [re.search(r"latency (\w+)", latency(time, operation))[1] for time in times]
    assert colours == ["green", "amber", "amber", "red"]
