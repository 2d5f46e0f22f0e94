"""Uses the admin as a person does: by its links, and by its forms with the values that the page put there."""

import re
from html import unescape
from html.parser import HTMLParser
from urllib.parse import urljoin


class _Forms(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found, self._inside, self._name = [], None, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.found.append({"action": given.get("action", ""), "fields": {}, "buttons": []})
        elif tag in ("textarea", "select", "button"):
            self._inside, self._name = tag, given.get("name")
        elif tag == "input" and given.get("type") not in ("checkbox", "submit", "file") and "name" in given:
            self.found[-1]["fields"].setdefault(given["name"], []).append(given.get("value") or "")
        elif tag == "option" and ("selected" in given or self._name not in self.found[-1]["fields"]):
            self.found[-1]["fields"][self._name] = [given["value"]]

    def handle_data(self, text):
        if self._inside == "textarea":
            self.found[-1]["fields"][self._name] = [re.sub(r"\r\n|\r|\n", "\r\n", text.removeprefix("\n"))]
        elif self._inside == "button" and self.found:
            self.found[-1]["buttons"].append(text.strip())

    def handle_endtag(self, tag):
        self._inside = None if tag == self._inside else self._inside


class AdminPage:
    """A page as it was when it was opened. Keep one, and it is a stale tab."""

    def __init__(self, client, address=None, response=None):
        self.client, self.response = client, response or client.get(address, follow=True)
        self.address = self.response.wsgi_request.get_full_path()
        self.html = self.response.text.partition("<main")[2].partition("</main>")[0]
        self.text = _words(self.html)

    @property
    def notices(self):
        listed = "".join(re.findall(r'<ul class="messagelist">(.*?)</ul>', self.html, re.DOTALL))
        return [_words(one) for one in re.findall(r"<span[^>]*>(.*?)</span>", listed, re.DOTALL)]

    @property
    def rows(self):
        """The words of each row's link in a list."""
        return [_words(one) for one in re.findall(r'<th class="field-[^>]*>(.*?)</th>', self.html, re.DOTALL)]

    @property
    def events(self):
        """What was done and by whom, for each row of a history."""
        found = re.findall(r'<div class="quiet">(.*?)</div>', self.html, re.DOTALL)
        return [tuple(_words(one).split(" · ")[:2]) for one in found]

    def follow(self, words):
        links = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', self.html, re.DOTALL)
        address = next(address for address, text in links if _words(text) == words)
        return AdminPage(self.client, urljoin(self.address, unescape(address)))

    def value(self, name):
        return self._form("Save")["fields"][name][0]

    def press(self, button, /, **typed):
        form = self._form(button)
        address = urljoin(self.address, form["action"])
        return AdminPage(self.client, response=self.client.post(address, form["fields"] | typed, follow=True))

    def act_on_all(self, action):
        ticked = re.findall(r'name="_selected_action" value="([^"]*)"', self.html)
        return self.press("Go", action=action, index=0, _selected_action=ticked)

    def offers(self, button):
        return any(button in form["buttons"] for form in _Forms(self.html).found)

    def _form(self, button):
        return next(form for form in _Forms(self.html).found if button in form["buttons"])


def _words(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


def add_one_of_each_kind(call, text):
    """Give every list of a space's content a row that says `text`."""
    for content in (text, f"{text} again"):
        call("write", path=f"/projects/{text}/{text}", content=content, title=text, tags=[text])
    call("save_attachment", path=f"/{text}.txt", content=b"text")
    call("graph_update", relations=[{"from": text, "to": text, "relationType": text}])
    call("log", name=text, problem=text, project=text)
    call("remember", content=text, userId=text)
    call("add_turn", id=text, role="user", content=text, project=text)
