import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.graphs import entity, relation

LONG_NAME = "The service that takes payments by card and by invoice"

# The labels that are shown, once the picture has been drawn.
LABELS = """async () => {
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const frame = document.querySelector(".stage").getBoundingClientRect();
  return [...document.querySelectorAll(".named .node-label, .edge-label")].map((label) => {
    const { left, top, right, bottom } = label.getBoundingClientRect();
    const isWhole = left >= frame.left && top >= frame.top && right <= frame.right && bottom <= frame.bottom;
    return { text: label.textContent, left, top, right, bottom, isWhole };
  });
}"""


@pytest.fixture
def page(tab):
    graph = {
        "entities": [entity(name) for name in ("checkout", "orders", "cards")],
        "relations": [relation("checkout", "orders"), relation("checkout", "cards")],
    }
    assert tab.api.post("/api/graph", json=graph).status_code == 200
    tab.page.goto("/graph/node?name=checkout")
    return tab.page


@pytest.fixture
def phone(tab, chromium, server):
    names = [LONG_NAME, *(f"Part {number}" for number in range(1, 200))]
    relations = [relation(name, names[number // 4]) for number, name in enumerate(names[1:])]
    relations += [relation(LONG_NAME, "ghost"), relation("ghost", LONG_NAME)]
    graph = {"entities": list(map(entity, names)), "relations": relations}
    assert tab.api.post("/api/graph", json=graph).status_code == 200
    tab.page.goto("/graph")
    cookies = {cookie["name"]: cookie["value"] for cookie in tab.context.cookies()}
    opened = Tab(chromium, server.url, cookies=cookies, width=375, has_touch=True, is_mobile=True)
    opened.page.goto(tab.page.url)
    yield opened
    opened.close()


def readable_labels(page):
    """Return the texts of the labels, none of which may be small, cut by the frame, or under another."""
    page.wait_for_selector(".picture.drawn")
    labels = page.evaluate(LABELS)
    for number, one in enumerate(labels):
        assert one["isWhole"], one
        assert one["bottom"] - one["top"] >= 14, one
        for other in labels[:number]:
            across = one["left"] < other["right"] and other["left"] < one["right"]
            assert not (across and one["top"] < other["bottom"] and other["top"] < one["bottom"]), (
                one,
                other,
            )
    return [label["text"] for label in labels]


def dot_of(page, name):
    readable_labels(page)
    dot = page.locator(".node", has=page.get_by_text(name, exact=True))
    return tuple(dot.evaluate("(dot) => ['x', 'y'].map((axis) => dot.getBoundingClientRect()[axis])"))


def span(page, one="orders", other="cards"):
    return abs(complex(*dot_of(page, one)) - complex(*dot_of(page, other)))


def test_dragging_moves_the_picture_and_only_a_click_follows_a_link(page):
    x, y = dot_of(page, "checkout")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 40, steps=4)
    page.mouse.up()
    assert dot_of(page, "checkout") == pytest.approx((x + 60, y + 40), abs=1)
    page.get_by_role("button", name="Fit").click()
    assert dot_of(page, "checkout") == (x, y)
    page.mouse.click(*dot_of(page, "orders"))
    page.wait_for_url("**/graph/node?name=orders")


def test_the_wheel_zooms_around_the_pointer(page):
    before, dot = span(page), dot_of(page, "orders")
    page.mouse.move(*dot)
    style = page.locator(".node", has_text="cards").get_attribute("style")
    page.mouse.wheel(0, -120)
    expect(page.locator(".node", has_text="cards")).not_to_have_attribute("style", style)
    assert span(page) > 1.2 * before
    assert dot_of(page, "orders") == pytest.approx(dot, abs=1)


def test_the_picture_works_without_a_mouse(tab, page):
    assert sorted(readable_labels(page)) == ["cards", "checkout", "orders", "uses", "uses"]
    before, (x, y) = span(page), dot_of(page, "orders")
    page.press(".stage", "ArrowRight")
    assert dot_of(page, "orders") == pytest.approx((x - 60, y), abs=1)
    page.press(".stage", "-")
    assert span(page) < before / 1.2
    tab.check_accessibility()


def test_200_entities_can_be_read_and_explored_by_touch(phone):
    page = phone.page
    assert page.locator(".node").count() == 201
    assert len(readable_labels(page)) > 10
    assert LONG_NAME in readable_labels(page)
    phone.check_accessibility()

    before, (x, y) = span(page, LONG_NAME, "ghost"), dot_of(page, LONG_NAME)
    screen = phone.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 15), ("touchMove", 35), ("touchMove", 60), ("touchEnd", None)):
        fingers = [{"id": n, "x": x, "y": y + sign * apart} for n, sign in enumerate((-1, 1)) if apart]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert span(page, LONG_NAME, "ghost") == pytest.approx(4 * before, rel=0.2)

    label = page.locator(".node-label", has_text=LONG_NAME)
    label.tap()
    expect(page.locator(".node:not(.faded)")).to_have_count(6)
    assert LONG_NAME in readable_labels(page)
    label.tap()
    expect(page.locator("h1")).to_have_text(LONG_NAME)


def test_a_new_relation_offers_names_and_types(page):
    page.get_by_label("New relation").focus()
    expect(page.locator("#relation-types option")).to_have_attribute("value", "uses")
    page.get_by_label("To the entity").fill("ord")
    expect(page.locator("#entity-names option")).to_have_count(1)
    expect(page.locator("#entity-names option")).to_have_attribute("value", "orders")
