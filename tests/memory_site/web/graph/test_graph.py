import html
import re
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from operations.graph.maps import NODES_DRAWN
from tests.support.graphs import entity, pairs_in, relation, update


def node_page(client, name, **query):
    return client.get("/graph/node?" + urlencode({"name": name} | query))


def drawn(response):
    return [shape.place.name for shape in response.context["picture"].shapes]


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
    assert sorted(arrow.text for arrow in page.context["picture"].arrows) == ["calls", "links_to", "uses"]
    assert "A fact" in page.text
    assert "far" in drawn(node_page(person, "a", depth=2))
    assert drawn(node_page(person, "/plan")) == ["/plan", "a"]
    assert "no entity has it" in node_page(person, "ghost").text
    assert node_page(person, "nothing").status_code == 404


def test_a_large_graph_is_drawn_in_part_without_overlaps_and_listed_in_full(owner, person):
    names = [f"part {n:03}" for n in range(120)]
    relations = [relation("hub", name) for name in names] + list(map(relation, names, names[1:]))
    update(owner, entity("hub", type="core"), *map(entity, names), relations=relations)
    for address, listed in (("/graph?", 121), ("/graph/node?name=hub&", 120)):
        with CaptureQueriesContext(connection) as queries:
            page = person.get(f"{address}offset=100")
        picture = page.context["picture"]
        boxes = [shape.box for shape in picture.shapes]
        assert (len(boxes), drawn(page)[0], picture.is_partial) == (NODES_DRAWN, "hub", True)
        assert not any(one.overlap(other) for n, one in enumerate(boxes) for other in boxes[:n])
        assert page.text.count('class="row-title"') == listed - 100
        assert len(queries) < 35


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
    assert person.post("/graph/relation?name=a", form).status_code == 400
    assert owner.call("graph")["relations"] == []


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
    assert {shape.place.kind for shape in page.context["picture"].shapes} == {"entity", "note"}
    assert 'href="/graph' not in page.text
    assert "tidetables" in Client().get("/demo/task/panel").text
