import pytest

from search.embedding.worker import embed_pending

# An identifier, and prose that has its words more often.
CASES = {
    "OPS-417": "Ops had 417 alerts, and ops closed all 417. See OPS-4170.",
    "lib/queue.py": "The lib has a queue, a py queue, in lib/queue.pyi",
    "max_retry_count": "Count each retry: the max retry count is the count of the max retry",
    "--no-verify": "No, verify it. There is no verify step but --no-verify-ssl",
    "foo.bar()": "The foo bar downstairs is the best foo bar",
    "C++": "Plain C is what C is",
    "C#": "Plain C is C, and nothing but C",
    "ERR_CONN_RESET": "Err, the conn was reset. A conn reset is an err.",
    "v1.2.3": "Steps 1, 2, 3 of v1 and v1.2.3.4",
    ".env": "The env of each env",
}
SHAPES = ["OPS-{}", "ERR_CONN_{}", "lib/queue_{}.py", "--retry-{}", "getToken{}()", "10.0.{}.1"]
FILLER = "We talked this through at some length on the call and wrote down what was agreed."


@pytest.mark.parametrize("embeddings", ["off", "on"])
def test_the_very_text_comes_before_prose_with_its_words(owner, request, embeddings):
    if embeddings == "on":
        request.getfixturevalue("real_model")
    for number, (identifier, prose) in enumerate(CASES.items()):
        owner.write(f"/prose-{number}", prose, title=prose)
        owner.write(f"/literal-{number}", f"{FILLER} It came down to {identifier}, in the end. {FILLER}")
    assert embed_pending() == ""
    for number, identifier in enumerate(CASES):
        for query in (identifier, f"`{identifier}`", f"what about {identifier}?"):
            assert owner.found(query)[0] == f"/literal-{number}", query


@pytest.mark.parametrize("embeddings", ["off", "on"])
def test_each_of_30_identifiers_is_first_among_1000_notes(owner, notes, request, embeddings):
    if embeddings == "on":
        request.getfixturevalue("service")
    identifiers = {f"/n{number}": SHAPES[number % 6].format(number // 6) for number in range(1000)}
    notes(
        owner,
        {path: f"Ops saw {each} in the queue, and a retry got a token" for path, each in identifiers.items()},
    )
    assert embed_pending() == ""
    for path in list(identifiers)[::31][:30]:
        assert owner.found(identifiers[path])[0] == path


def test_the_same_case_comes_before_another(owner):
    owner.write("/lower", "Set max_size here")
    owner.write("/upper", "Set MAX_SIZE here")
    assert owner.found("MAX_SIZE") == ["/upper", "/lower"]
    assert owner.found("max_size") == ["/lower", "/upper"]
