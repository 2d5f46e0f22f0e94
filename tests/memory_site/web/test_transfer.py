from tests.support.crawling import Elements


def encoding_shown(page):
    return next(fields["value"] for _, fields in Elements(page).found if fields.get("name") == "encoding")


def test_the_import_form_names_no_encoding_until_one_is_typed(person):
    assert encoding_shown(person.get("/settings/import")) == ""
    assert encoding_shown(person.post("/settings/import", {"encoding": "cp1252"})) == "cp1252"
