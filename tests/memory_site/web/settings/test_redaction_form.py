from tests.support.crawling import values_in


def test_a_text_that_has_spread_since_its_preview_is_previewed_again(owner, person):
    form = {"text": "Zq7xKestrel9Wv"}
    owner.write("/first", form["text"])
    (seal,) = values_in(person.post("/settings/redact", form), "confirmed")
    owner.write("/second", form["text"])
    again = person.post("/settings/redact", form | {"confirmed": seal})
    assert ("Look again" in again.text, "<td>/second</td>" in again.text) == (True, True)
    assert owner.read("/first")["content"] == form["text"]
