"""Real Chromium on a real server."""

import shutil
from contextlib import contextmanager

import pytest

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# htmx logs these when a page cancels its own request, as search does at each key. A failure adds a third.
_CANCELLED = ("htmx:afterRequest", "htmx:sendAbort")
_REPORT_VIOLATIONS = """
document.addEventListener("securitypolicyviolation", (event) =>
  console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`))
"""


@contextmanager
def open_chromium(*flags):
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no `chromium` on PATH. On Debian, run .ci/install-chromium.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[*_QUIET, *flags])
        yield browser
        browser.close()


class Tab:
    """A Playwright `page` that notes console errors, script errors and CSP violations in `problems`."""

    def __init__(self, browser, url, *, cookies=None, width=1280, scheme="light", **options):
        self.context = browser.new_context(
            base_url=url, viewport={"width": width, "height": 800}, color_scheme=scheme, **options
        )
        self.context.add_cookies([{"name": n, "value": v, "url": url} for n, v in (cookies or {}).items()])
        self.context.add_init_script(_REPORT_VIOLATIONS)
        self.page = self.context.new_page()
        self.problems = []
        self._url = url
        self.page.on("console", self._note)
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))

    def _note(self, line):
        if line.text.startswith(_CANCELLED):
            return
        # The icon of another origin, such as an OAuth client's callback, is not Memory's to serve.
        source = line.location["url"]
        if line.type == "error" and (source.startswith(self._url) or not source.endswith("/favicon.ico")):
            self.problems.append(f"{line.text} {source}")

    def violations(self):
        """What axe finds in the page as it is now."""
        from axe_playwright_python.sync_playwright import Axe

        found = Axe().run(self.page).response["violations"]
        return [(one["id"], [node["html"][:200] for node in one["nodes"][:3]]) for one in found]

    def check_accessibility(self):
        assert not (violations := self.violations()), f"{self.page.url}: {violations}"

    def close(self):
        self.context.close()
        assert not self.problems, self.problems


def log_in(server):
    """An HTTP client with the owner's session, whose forms pass the CSRF check."""
    client = server.client()
    client.get("/login")
    form = {"password": server.settings["MEMORY_UI_PASSWORD"]}
    answer = client.post("/login", data=form, headers={"X-CSRFToken": client.cookies["memory_csrf"]})
    assert answer.status_code == 302, answer.text
    client.headers["X-CSRFToken"] = client.cookies["memory_csrf"]
    return client
