"""Every kind of page, full of long names, on a phone. A later page is found by following the links."""

import subprocess
import sys

from tests.support.crawling import crawl, in_demo
from tests.support.installation import REPOSITORY

LONG = "Donaudampfschifffahrtsgesellschaftskapitaensmuetzenband"
FILL = """
import sys, django
django.setup()
from spaces.tenancy import get_space
from tests.support.filling import fill_with
fill_with(sys.argv[1], get_space(sys.argv[2]))
"""


def test_every_page_fits_a_phone_and_axe_finds_nothing(tab, server, owner_session):
    environment = server.installation.environment | {"DJANGO_SETTINGS_MODULE": "memory_site.settings"}
    space = tab.at().rpartition("/")[2]
    subprocess.run([sys.executable, "-c", FILL, LONG, space], env=environment, cwd=REPOSITORY, check=True)
    answers = crawl(
        owner_session,
        [tab.at(), tab.at(f"/search?q={LONG}"), tab.at(f"/recall?prompt={LONG}"), tab.at("/nowhere")],
        within=lambda address: not in_demo(address) and address.startswith((tab.at(), "/admin/")),
    )
    pages = [address for address, answer in answers.items() if answer.text.lower().startswith("<!doctype")]
    assert len(pages) > 50
    tab.page.set_viewport_size({"width": 375, "height": 700})
    faults = {}

    for number, address in enumerate(pages):
        tab.page.emulate_media(color_scheme="dark" if number % 2 else "light")
        tab.page.goto(address)
        tab.page.wait_for_function("() => !document.querySelector('.htmx-request')")
        if (width := tab.page.evaluate("document.documentElement.scrollWidth")) > 375:
            faults[address, "width"] = width
        if violations := tab.violations():
            faults[address, "axe"] = violations
    assert faults == {}
    tab.problems[:] = [problem for problem in tab.problems if "/nowhere" not in problem]
