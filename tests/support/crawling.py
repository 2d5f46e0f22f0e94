"""Finding every page from the URL patterns and by following links, so that a new one is checked at once."""

import re
from dataclasses import dataclass
from html import unescape
from html.parser import HTMLParser
from urllib.parse import parse_qs, quote, unquote, urljoin, urlsplit

from bs4 import BeautifulSoup
from django.urls import URLResolver, get_resolver, resolve

from memory_site.web.frame.visits import DEMO_NAMESPACE

# These answer programs, which show a token and no cookie.
_NOT_PAGES = re.compile(r"/(api\b|metrics|favicon|static/|\.well-known/|oauth/(register|token|revoke))")
_PLACEHOLDER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")
_TYPED = dict.fromkeys(("name", "new", "to", "tags", "content", "text", "password"), "typed-in-it")
_LINKS = ("href", "hx-get", "data-source")


def routes(patterns=None, *, prefix="/"):
    """The routes of all pages, like `/documents/<path:path>`, with their names."""
    found = {}
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"^\^|\\Z|\$$|\\", "", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            if pattern.namespace == "space":  # These are listed without it, and a `Person` adds it.
                continue
            is_demo = pattern.namespace == DEMO_NAMESPACE
            found |= routes(pattern.url_patterns, prefix=f"/{DEMO_NAMESPACE}/" if is_demo else route)
        elif not _NOT_PAGES.match(route):
            found[route] = pattern.name
    return found


def addresses(**parts):
    """An address for each route. A part that is not named here is `1`."""

    def fill(found):
        return quote(str(parts.get(found[1] or found[2], 1)).removeprefix("/"))

    return [_PLACEHOLDER.sub(fill, route) for route in routes()]


def in_demo(address):
    return bool(re.match(rf"/{DEMO_NAMESPACE}\b", address))


class Elements(HTMLParser):
    """The tags of an answer, each with its attributes."""

    def __init__(self, response):
        super().__init__()
        self.found = []
        if response.headers.get("Content-Type", "").startswith("text/html"):
            self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, {name: value or "" for name, value in attributes}))


def links_in(response, address):
    """Where an answer leads on this server."""
    given = [attributes.get(name) for _, attributes in Elements(response).found for name in _LINKS]
    parts = (urlsplit(urljoin(address, link)) for link in [*given, response.headers.get("Location")] if link)
    return [
        part._replace(fragment="").geturl()
        for part in parts
        if not (part.scheme or part.netloc or _NOT_PAGES.match(part.path))
    ]


@dataclass
class Form:
    """A form that posts, as one of its buttons would send it. All boxes are ticked."""

    address: str
    button: str
    fields: dict

    def filled(self):
        """Its fields, with something typed into those that need it."""
        return {name: value or _TYPED.get(name, "") for name, value in self.fields.items()}


def forms_in(response, address):
    page = BeautifulSoup(response.text if Elements(response).found else "", "html.parser")
    for form in page.select("form[method=post]"):
        controls = form.select("[name], button") + page.select(f"[form='{form.get('id')}']")
        fields = {one["name"]: _value_of(one) for one in controls if not _is_button(one) and one.get("name")}
        for button in filter(_is_button, controls):
            if button.get("type") != "button":
                target = urljoin(address, button.get("formaction") or form.get("action") or "")
                pressed = {button["name"]: button.get("value", "")} if button.get("name") else {}
                yield Form(target, button.get_text(strip=True) or button.get("value"), fields | pressed)


def _is_button(control):
    return control.name == "button" or control.get("type") == "submit"


def _value_of(control):
    if control.name == "select":
        option = control.select_one("[selected]") or control.select_one("option:not([value=''])")
        return option.get("value", option.text) if option else ""
    return control.text if control.name == "textarea" else control.get("value", "")


def crawl(client, starts, *, within=lambda address: True):
    """The answers at `starts` and at one address of each further kind that they lead to."""
    answers, waiting, kinds = {}, list(starts), set()
    while waiting:
        address = waiting.pop(0)
        answers[address] = answer = client.get(address)
        for link in filter(within, links_in(answer, address)):
            if (kind := kind_of(link)) not in kinds and link not in answers and link not in waiting:
                kinds.add(kind)
                waiting.append(link)
    return answers


def row_texts(response):
    """The words of each row in the lists of a page's main part."""
    main = response.text.partition("<main")[2].partition("</main>")[0]
    rows = re.findall(r"<li\b[^>]*>(.*?)</li>", main, re.DOTALL)
    return [" ".join(unescape(re.sub(r"<[^>]+>", " ", row)).split()) for row in rows]


def values_in(response, name):
    """The values of the fields and buttons with this name."""
    return [one["value"] for _, one in Elements(response).found if one.get("name") == name and "value" in one]


def body_of(response):
    return response.getvalue().decode(errors="replace")


def kind_of(address):
    parts = urlsplit(address)
    route = resolve(unquote(parts.path)).route
    # The admin's sorting and filtering links combine without end.
    return route, frozenset(() if route.startswith("admin/") else parse_qs(parts.query))
