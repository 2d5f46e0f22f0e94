"""One call names the same entity many times."""

from operations.graph import drafts


def test_each_item_reports_what_it_added_and_the_entity_is_edited_once(owner, monkeypatch):
    owner.call("graph_update", entities=[{"name": "shop", "observations": [text]} for text in "aba"])
    edits = []
    monkeypatch.setattr(drafts, "check_node", edits.append)
    items = [{"entityName": "shop", "observations": list(texts)} for texts in ("bc", "cd", "a")]
    results = owner.call("add_observations", observations=items)["results"]
    assert [result["addedObservations"] for result in results] == [["c"], ["d"], []]
    assert owner.call("graph_update", deleteObservations=items[:2])["deletedObservations"] == 3
    assert [node.observations for node in edits] == [list("abcd"), ["a"]]
