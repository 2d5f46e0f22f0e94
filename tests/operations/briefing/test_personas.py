import pytest


def test_a_persona_is_a_document_and_its_prompt_has_no_front_matter(owner, outsider):
    owner.write("/personas/Reviewer.md", "---\ntags: [team]\n---\nYou review code.\n")
    assert [persona["id"] for persona in owner.get("/api/personas").json()["personas"]] == ["Reviewer"]
    assert owner.get("/api/personas/reviewer").json()["systemPrompt"] == "You review code."
    assert outsider.get("/api/personas/reviewer").status_code == 404


@pytest.mark.parametrize(
    "name",
    ["missing", "team/lead", "a%5Cb", "..%2Fplans", "%20", "%01", "x" * 2000],
    ids=lambda name: name[:12],
)
def test_a_persona_that_is_missing_or_no_plain_name_is_an_unknown_agent(owner, name):
    for path in ("/plans", "/personas", "/personas/team/lead"):
        owner.write(path, "Not a persona")
    response = owner.get(f"/api/personas/{name}")
    assert (response.status_code, response.json()["error"]["code"]) == (404, "UNKNOWN_AGENT")
