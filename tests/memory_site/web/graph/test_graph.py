import html
import re
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from operations.graph.drawings import NODES_DRAWN
from tests.support.graphs import entity, pairs_in, relation, update


def node_page(client, name, **query):
    return client.get("/graph/node?" + urlencode({"name": name} | query))


def drawn(response):
    return [dot.place.name for dot in response.context["picture"].dots]


def button_value(response, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', response.text)[1])


def test_an_empty_graph_says_how_to_fill_it(person):
    assert "memory_graph_update" in person.get("/graph").text


def test_a_neighbourhood_shows_relations_links_and_names_without_an_entity(owner, person):
    relations = [relation("a", "b", "calls"), relation("b", "far"), relation("ghost", "a")]
    update(owner, entity("a", "A fact"), entity("b"), entity("far"), relations=relations)
    owner.write("/plan", "About [[a]]")
    page = node_page(person, "a")
    assert sorted(drawn(page)) == ["/plan", "a", "b", "ghost"]
    assert sorted(arrow.types for arrow in page.context["picture"].arrows) == ["calls", "links_to", "uses"]
    assert "A fact" in page.text
    assert "far" in drawn(node_page(person, "a", depth=2))
    assert drawn(node_page(person, "/plan")) == ["/plan", "a"]
    assert "no entity has it" in node_page(person, "ghost").text
    assert node_page(person, "nothing").status_code == 404


def listed(response):
    return [(place.name, degree) for place, degree in response.context["reply"].places]


def test_a_large_graph_is_drawn_in_part_and_listed_in_full(owner, person):
    names = [f"part {n:03}" for n in range(NODES_DRAWN + 20)]
    relations = [relation("hub", name) for name in names] + list(map(relation, names, names[1:]))
    update(owner, entity("hub", type="core"), *map(entity, names[:20]), relations=relations)
    for address, total in (("/graph?", len(names) + 1), ("/graph/node?name=hub&", len(names))):
        with CaptureQueriesContext(connection) as queries:
            page = person.get(f"{address}offset={NODES_DRAWN}")
        assert page.text.count('class="row-title"') == total - NODES_DRAWN
        assert "The picture shows a part" in page.text
        assert len(queries) < 40
        first = person.get(address)
        assert (len(drawn(first)), drawn(first)[0]) == (NODES_DRAWN, "hub")
        assert len({(dot.x, dot.y) for dot in first.context["picture"].dots}) == NODES_DRAWN
    pages = [person.get(f"/graph?offset={offset}") for offset in range(0, len(names), 50)]
    assert sorted(name for page in pages for name, _ in listed(page)) == ["hub", *names]
    assert all({name for name, _ in listed(page)} <= set(drawn(page)) for page in pages)


def test_the_overview_counts_every_kind_of_node_once(owner, person):
    pairs = [("a", "a"), ("a", "ghost"), ("ghost", "lost"), ("a", "/plan"), ("/quiet", "b")]
    update(owner, entity("a"), entity("b"), entity("alone"), relations=[relation(*pair) for pair in pairs])
    owner.write("/entities/twin", "# a", type="other")
    owner.write("/quiet", "No links")
    owner.write("/apart", "No links")
    owner.write("/risks", "No links")
    owner.write("/plan", "[[b]], [[risks]], [[/risks]], [[plan]] and [[nowhere]]")
    owner.call("task", activeTask="See [[risks]]")
    page = person.get("/graph")
    degrees = {"/plan": 3, "a": 3, "b": 2, "ghost": 2, "/quiet": 1, "lost": 1, "/risks": 1, "alone": 0}
    assert dict(listed(page)) == degrees
    assert [degree for _, degree in listed(page)] == list(degrees.values())
    assert sorted(drawn(page)) == sorted(degrees)
    assert "8 nodes and 7 connections" in page.text
    assert len(page.context["picture"].arrows) == 7
    assert page.context["reply"].types == [("note", 3), ("thing", 3)]
    assert sorted(dict(listed(person.get("/graph?type=note")))) == ["/plan", "/quiet", "/risks"]


def test_a_match_is_drawn_with_the_other_ends_of_its_relations(owner, person):
    update(owner, entity("checkout"), entity("far"), relations=[relation("checkout", "ghost")])
    assert drawn(person.get("/graph?query=checkout")) == ["checkout", "ghost"]
    assert listed(person.get("/graph?query=GHO")) == [("ghost", 1)]


def test_a_name_never_opens_a_note_that_only_shares_its_title(owner, person):
    for path in ("/recipes/orders", "/recipes/cards", "/recipes/soup"):
        owner.write(path, "Unrelated")
    update(owner, entity("checkout"), entity("cards"), relations=[relation("checkout", "orders")])
    update(owner, deleteEntities=["cards"])
    assert drawn(node_page(person, "orders")) == ["orders", "checkout"]
    assert "No entity has this name any more" in node_page(person, "cards").text
    assert "Nothing in the graph is named “soup”" in node_page(person, "soup").text


def test_a_new_relation_is_completed_with_the_names_and_types_in_use(owner, outsider, person):
    relations = [
        relation("Ärger", "old orders", "reads"),
        relation("a", "b", "needs"),
        relation("b", "a", "needs"),
    ]
    update(owner, entity("back orders"), entity("Orders"), entity("Ärger", "orders"), relations=relations)
    update(outsider, entity("orders abroad"), relations=[relation("orders far", "b", "hides")])

    def offered(**typed):
        return person.get("/graph/complete", typed).context["choices"]

    assert offered(to="ord") == ["Orders", "back orders", "old orders"]
    assert offered(to="är") == ["Ärger"]
    assert offered(to="%") == []
    assert offered(type="") == ["needs", "reads"]
    assert offered(type="REA") == ["reads"]


def test_a_relation_to_a_name_without_an_entity_is_pointed_out(owner, person):
    update(owner, entity("a"), entity("b"))
    for name, is_pointed_out in (("b", False), ("B", True)):
        page = person.post("/graph/relation?name=a", {"type": "needs", "to": name}, follow=True)
        assert ("No entity is named" in page.text) == is_pointed_out


def test_the_overview_is_filtered_by_text_and_by_type(owner, person):
    update(
        owner,
        entity("orders", type="table"),
        entity("order form", type="page"),
        entity("users", type="table"),
    )
    assert drawn(person.get("/graph?query=order")) == ["orders", "order form"]
    assert drawn(person.get("/graph?query=order&type=table")) == ["orders"]
    assert "Nothing matches" in person.get("/graph?type=view").text


def test_a_person_adds_removes_and_restores_a_relation(owner, person):
    name = "two\nlines"
    update(owner, entity(name), entity("b"))
    address = "/graph/relation?" + urlencode({"name": name})
    page = person.post(address, {"type": " needs ", "to": "b"}, follow=True)
    assert owner.call("graph")["relations"] == [relation(name, "b", "needs")]
    page = person.post(address, {"deleteRelations": button_value(page, "deleteRelations")}, follow=True)
    assert owner.call("graph")["relations"] == []
    person.post(address, {"relations": button_value(page, "relations")})
    assert pairs_in(owner.call("graph")) == [(name, "b")]


@pytest.mark.parametrize(
    "form", [{"type": " ", "to": "b"}, {"relations": "{"}, {"type": "x" * 2000, "to": "b"}]
)
def test_a_relation_that_makes_no_sense_is_refused(owner, person, form):
    update(owner, entity("a"))
    page = person.post("/graph/relation?name=a", form)
    assert page.status_code == 400
    assert ('name="to" value="b"' in page.text) == ("to" in form)
    assert owner.call("graph")["relations"] == []


def test_removing_a_relation_that_an_agent_has_renamed_says_so(owner, person):
    update(owner, entity("a"), entity("b"), relations=[relation("a", "b")])
    button = button_value(node_page(person, "a"), "deleteRelations")
    owner.call("edit", path="/entities/a", operation="set", title="c")
    page = person.post("/graph/relation?name=a", {"deleteRelations": button}, follow=True)
    assert "one of its ends was renamed" in page.text
    assert pairs_in(owner.call("graph")) == [("c", "b")]


def test_a_reader_is_offered_no_change(owner, reader):
    update(owner, entity("a"), relations=[relation("a", "b")])
    assert "/graph/relation" not in node_page(reader, "a").text


def test_what_agents_write_stays_text(owner, person):
    text = """"'></title></svg><x-injected>"""
    update(owner, entity(text, text, type=text), relations=[relation(text, text, text)])
    owner.call("task", activeTask=text, reason=text, nextSteps=[text])
    panel = "/graph/panel?" + urlencode({"path": text})
    for page in (node_page(person, text), *map(person.get, ("/graph", "/task/panel", panel))):
        assert "&lt;x-injected&gt;" in page.text
        assert "<x-" not in page.text


def test_another_spaces_graph_and_task_are_on_no_page(outsider, person):
    update(outsider, entity("zanzibar"), relations=[relation("zanzibar", "a")])
    outsider.call("task", activeTask="zanzibar")
    for address in ("/graph", "/graph/node?name=a", "/graph/panel?path=a", "/task/panel"):
        assert "zanzibar" not in person.get(address).text


def test_a_document_shows_its_place_in_the_graph_if_it_has_one(owner, person):
    update(owner, entity("a"), relations=[relation("a", "b", "calls")])
    owner.write("/alone", "No links")
    assert "/graph/panel?path=" in person.get("/documents/entities/a").text
    assert "calls" in person.get("/graph/panel?path=/entities/a").text
    for path in ("/alone", "/gone"):
        assert not person.get(f"/graph/panel?path={path}").text.strip()


def test_the_home_page_shows_the_current_task(owner, person):
    assert not person.get("/task/panel").text.strip()
    owner.call("task", activeTask="Ship", status="BLOCKED", reason="Review", nextSteps=["Ask again"])
    assert "/task/panel" in person.get("/").text
    assert all(text in person.get("/task/panel").text for text in ("Ship", "Blocked", "Review", "Ask again"))


def test_the_demo_has_a_graph_of_entities_and_notes_and_a_task(db):
    page = Client().get("/demo/graph")
    assert {dot.place.kind for dot in page.context["picture"].dots} == {"entity", "note"}
    assert 'href="/graph' not in page.text
    assert "tidetables" in Client().get("/demo/task/panel").text
