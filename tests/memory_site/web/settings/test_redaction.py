from playwright.sync_api import expect

SECRET = "Zq7xKestrel9Wv"


def test_the_page_redacts_only_what_it_has_previewed_and_never_repeats_the_text(tab):
    page, addresses = tab.page, []
    tab.api.put(f"/api/documents/keys/{SECRET}", json={"content": f"{SECRET} and another-secret"})
    tab.api.put(f"/api/documents/{'long' * 60}", json={"content": SECRET})
    page.goto("/settings/redact")
    page.on("request", lambda request: addresses.append(request.url))
    confirm = page.get_by_role("button", name="Redact for good")

    page.get_by_label("The text").fill("another-secret")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_contain_text("1 occurrence in 1 item")
    page.get_by_label("The text").fill(SECRET)
    confirm.click()
    expect(page.locator("#preview")).to_contain_text("/keys/[redacted]")
    assert tab.api.get(f"/api/documents/keys/{SECRET}").status_code == 200
    assert SECRET not in page.locator("#preview").inner_html()
    assert page.locator("#preview").evaluate("part => part.scrollWidth <= part.clientWidth")
    tab.check_accessibility()

    confirm.click()
    expect(page.get_by_text("Redacted 3 occurrences.")).to_be_visible()
    expect(page.get_by_text("Backups and exports")).to_be_visible()
    expect(page.get_by_label("The text")).to_have_value("")
    assert SECRET not in page.content() + " ".join(addresses)
    assert tab.api.get("/api/documents/keys/[redacted]").json()["content"] == "[redacted] and another-secret"
