"""The review page in Chromium."""

from tests.support.review import BACKUPS


def test_a_pair_is_side_by_side_or_stacked_and_is_merged_with_one_click(tab):
    for name in "ab":
        tab.api.put(f"/api/documents/{name}", json={"content": BACKUPS})
    page = tab.page
    page.goto("/review")
    tab.check_accessibility()
    for width, axis in ((1280, "y"), (375, "x")):
        page.set_viewport_size({"width": width, "height": 800})
        assert len({side.bounding_box()[axis] for side in page.locator(".pair > section").all()}) == 1
    page.get_by_role("button", name="Merge into this").first.click()
    page.get_by_role("heading", name="Nothing to review").wait_for()
    page.get_by_role("button", name="Undo").click()
    page.locator(".pair").wait_for()
