import pytest

from tests.support.graphs import entity, names_in, pairs_in, relation, update


def test_an_update_merges_and_counts_and_a_second_one_changes_nothing(owner):
    update(owner, entity("a", "port 80"))
    given = {
        "entities": [{"name": "a", "observations": ["port 80", "port 8080", "port 8080"]}, entity("b")],
        "relations": [relation("a", "b"), relation("a", "b")],
    }
    first, second = (owner.call("graph_update", **given) | {"latencyMs": 0} for _ in range(2))
    assert {name: count for name, count in first.items() if count} == dict.fromkeys(
        ["createdEntities", "updatedEntities", "addedObservations", "createdRelations"], 1
    )
    assert not any(second.values())
    assert owner.call("graph")["entities"] == [entity("a", "port 80", "port 8080"), entity("b")]


def test_an_update_is_all_or_nothing(owner):
    update(owner, entity("a"))
    refusal = owner.refused(
        "graph_update", deleteEntities=["a"], entities=[entity("b")], relations=[relation("b", "c" * 2000)]
    )
    assert "1,024" in refusal.message
    assert names_in(owner.call("graph")) == ["a"]


def test_names_that_look_alike_are_different_entities_with_their_titles_intact(owner):
    names = ["apple", "Apple", "C++", "C#", "CI/CD: basics", "CI-CD: basics", "README", "README.md", "..", ""]
    update(owner, *map(entity, names[:1]))
    update(owner, *(entity(name, f"I am {name}.") for name in names))
    assert owner.call("graph")["entities"] == [entity(name, f"I am {name}.") for name in names]
    documents = owner.call("list", folder="/entities")["documents"]
    assert sorted(document["title"] for document in documents) == sorted(names)
    assert owner.read("/entities/Apple (2)")["title"] == "Apple"


def test_entities_are_searched_like_any_document(owner):
    update(owner, entity("checkout", "Retries failed payments twice"))
    assert owner.found("payment retry", kind="entity") == ["/entities/checkout"]


def test_an_observation_that_looks_like_a_secret_is_stored_with_a_warning(owner):
    assert "AWS" in update(owner, entity("a", "AKIA" + "A" * 16))["warnings"][0]


@pytest.mark.parametrize(
    ("depth", "names", "pairs"),
    [(0, "b", "ab bc"), (1, "bac", "ab bc"), (2, "bacd", "ab bc cd"), (99, "bacd", "ab bc cd dx")],
)
def test_depth_adds_neighbours_in_both_directions(owner, depth, names, pairs):
    update(owner, *map(entity, "abcdz"), relations=[relation(*pair) for pair in ("ab", "bc", "cd", "dx")])
    graph = owner.call("graph", names=["b"], depth=depth)
    assert (names_in(graph), pairs_in(graph)) == (list(names), list(map(tuple, pairs.split())))


def test_an_unknown_name_gets_a_warning(owner):
    update(owner, entity("apple"))
    graph = owner.call("graph", names=["Apple"])
    assert (graph["entities"], "'Apple'" in graph["warnings"][0]) == ([], True)


def test_a_query_finds_pieces_of_text_first_and_ranked_hits_after_them(owner):
    update(owner, entity("ranked", "Runs the backup"), entity("exact", "All BACKUPS RUNning"), entity("no"))
    graph = owner.call("graph", query="backups run", summary=True)
    assert graph["entities"] == [entity("exact"), entity("ranked")]


def test_links_between_notes_are_edges_of_the_same_graph(owner):
    update(owner, entity("CI/CD", "See [[plan]]"))
    owner.write("/notes/plan", "# The plan\n\n[[risks]] [[nowhere]] [[plan]]")
    owner.write("/notes/risks", "Owned by [[CI/CD]]")
    owner.write("/notes/alone", "No links")
    graph = owner.call("graph")
    assert names_in(graph) == ["CI/CD", "/notes/plan", "/notes/risks"]
    assert graph["relations"] == [
        relation(*pair, "links_to")
        for pair in [("/notes/plan", "/notes/risks"), ("/notes/risks", "CI/CD"), ("CI/CD", "/notes/plan")]
    ]
    for name in ("/Notes/plan.md", "The plan"):
        assert names_in(owner.call("graph", names=[name], depth=1)) == [
            "/notes/plan",
            "/notes/risks",
            "CI/CD",
        ]


@pytest.mark.parametrize("hub_first", [True, False])
def test_pages_add_up_to_the_whole_even_around_a_hub(owner, mcp_client, hub_first):
    spokes = [entity(f"spoke {n}", "A fact. " * 10) for n in range(400)]
    entities = [entity("hub"), *spokes] if hub_first else [*spokes, entity("hub")]
    relations = [relation("hub", spoke["name"], "contains the component") for spoke in spokes]
    relations += [relation("spoke 0", "spoke 399"), relation("gone", "spoke 7"), relation("gone", "lost")]
    update(owner, *entities, relations=relations)
    pages = mcp_client(owner).pages("memory_graph", limit=1000)
    assert len(pages) > 2
    assert [one for page in pages for one in page["entities"]] == entities
    assert sorted(str(one) for page in pages for one in page["relations"]) == sorted(map(str, relations))


def test_the_graph_and_the_task_are_served_over_rest(owner):
    assert (
        owner.post("/api/graph", {"entities": [entity("a, b"), entity("c")]}).json()["createdEntities"] == 2
    )
    assert names_in(owner.get("/api/graph?names=a,%20b&names=c").json()) == ["a, b", "c"]
    assert owner.patch("/api/task", {"activeTask": "Ship"}).status_code == 200
    assert owner.get("/api/task").json()["activeTask"] == "Ship"


@pytest.mark.parametrize("given", [{"entities": [entity(" ")]}, {"relations": [relation("a", "")]}])
def test_a_blank_name_is_stored_with_a_warning(owner, given):
    assert "blank name" in owner.call("graph_update", **given)["warnings"][0]


def test_pages_of_entities_and_linked_notes_add_up_to_the_whole(owner):
    relations = [relation("a", "/n/Z"), relation("ghost", "/n/b"), relation("ghost", "/n/alone")]
    update(owner, entity("b", "See [[Z]]"), entity("a"), entity("/n/é"), relations=relations)
    for name, text in {"Z": "[[/n/b]]", "b": "[[é]]", "é": "[[c d]]", "c d": "", "alone": ""}.items():
        owner.write(f"/n/{name}", f"Text {text}")
    whole = owner.call("graph")
    assert names_in(whole) == ["b", "a", "/n/é", "/n/Z", "/n/b", "/n/c d"]
    pages = [owner.call("graph", offset=offset, limit=2) for offset in (0, 2, 4)]
    assert [name for page in pages for name in names_in(page)] == names_in(whole)
    assert sorted(pair for page in pages for pair in pairs_in(page)) == sorted(pairs_in(whole))
    assert len(pairs_in(whole)) == 7
