import pytest
from playwright.sync_api import expect

from tests.support.graphs import entity, relation


@pytest.fixture
def page(tab):
    graph = {
        "entities": [entity(name) for name in ("checkout", "orders", "cards")],
        "relations": [relation("checkout", "orders"), relation("checkout", "cards")],
    }
    assert tab.api.post("/api/graph", json=graph).status_code == 200
    tab.page.goto("/graph/node?name=checkout")
    return tab.page


def box_of(page, name):
    return page.locator(".node", has_text=name).locator("rect").bounding_box()


def centre_of(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_dragging_moves_the_picture_and_only_a_click_follows_a_link(page):
    x, y = centre_of(box_of(page, "orders"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 40, steps=4)
    page.mouse.up()
    assert centre_of(box_of(page, "orders")) == pytest.approx((x + 60, y + 40), abs=1)
    assert page.url.endswith("name=checkout")
    page.mouse.click(x + 60, y + 40)
    page.wait_for_url("**/graph/node?name=orders")


def test_the_wheel_zooms_around_the_pointer_and_fit_goes_back(page):
    before = box_of(page, "orders")
    fitted = page.get_attribute(".picture > svg", "viewBox")
    page.mouse.move(*centre_of(before))
    page.mouse.wheel(0, -120)
    expect(page.locator(".picture > svg")).not_to_have_attribute("viewBox", fitted)
    assert box_of(page, "orders")["width"] > 1.2 * before["width"]
    assert centre_of(box_of(page, "orders")) == pytest.approx(centre_of(before), abs=1)
    page.get_by_role("button", name="Fit").click()
    assert box_of(page, "orders") == pytest.approx(before, abs=1)


def test_the_picture_works_without_a_mouse(tab, page):
    before = box_of(page, "orders")
    page.press(".picture > svg", "ArrowRight")
    assert box_of(page, "orders")["x"] == pytest.approx(before["x"] - 40, abs=1)
    page.press(".picture > svg", "-")
    assert box_of(page, "orders")["width"] < before["width"] / 1.2
    tab.check_accessibility()
    page.goto("/graph")
    tab.check_accessibility()
