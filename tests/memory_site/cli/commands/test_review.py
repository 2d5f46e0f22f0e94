"""`memory review`."""

import json


def test_an_item_is_listed_dismissed_and_brought_back(actor, memory):
    def ids():
        reply = json.loads(memory("review", "--kind", "broken-link", "--limit", 200, "--json").out)
        return [item["id"] for item in reply["items"] if item["target"] == "/reviewed/gone"]

    memory("write", "/reviewed/index", stdin=b"See \x1b[2J [[/reviewed/gone]].")
    [id] = ids()
    shown = memory("review", "--kind", "broken-link", "--limit", 200).out
    assert f"{id}  /reviewed/gone (wrong-path)\n  /reviewed/index\n" in shown
    assert "\x1b" not in shown
    advice = memory("review", "dismiss", id).out.splitlines()[-1]
    assert "not in the review" in memory("review", "dismiss", id, status=1).err
    memory(*advice.partition("memory ")[2].split())
    assert ids() == [id]


def test_an_action_needs_an_id(here, memory):
    assert memory("review").out == "There is nothing to review.\n"
    assert "Say which item" in memory("review", "merge", status=1).err
