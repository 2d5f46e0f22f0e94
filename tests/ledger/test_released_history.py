"""The history that 0.1.0 stored is in the feed and the trash, and can be undone."""

import json

from tests.support.installation import REPOSITORY

RELEASE = REPOSITORY / "tests" / "releases" / "0.1.0"

ASK = """
import json
from operations.core.operation import run
from spaces.access import token_access
from tests.support.operations import all_operations

def call(name, **arguments):
    return run(all_operations()[name], token_access({token!r}), arguments).as_json()

changes = call("changes", limit=100)["changes"][::-1]
facts = dict(
    feed=[[f"{{item['action']}} {{item['path']}}" for item in change["items"]] for change in changes],
    trash=[item["path"] for item in call("trash")["items"]],
)
undone = call("undo", changeIds=[changes[number]["id"] for number in (2, 4)])
facts["undone"] = [undone["reverted"], "nightly" in call("read", path="/shop/decisions")["content"]]
everything = call("undo", actor="agent", since="2000-01-01")
facts["skipped"] = [one["path"] for one in everything["skipped"]]
facts["left"] = [
    [one["path"] for one in call("list", recursive=True)["documents"]],
    call("graph")["relations"] + call("list_log")["entries"] + call("list_memories")["memories"],
]
print(json.dumps(facts))
"""


def test_what_an_agent_did_in_the_stored_release_is_listed_and_undone(installation):
    installation.run("restore-backup", RELEASE / "memory.backup")
    token = json.loads((RELEASE / "expected.json").read_text())["tokens"][0]
    code = f"import sys; sys.path.insert(0, {str(REPOSITORY)!r})\n" + ASK.format(token=token)
    facts = json.loads(installation.run("shell", "--no-imports", "--command", code))

    assert facts["feed"][3:5] == [["created /drafts/cache"], ["moved /shop/cache"]]
    assert ["purged /leaked"] in facts["feed"]
    assert ["deleted relation:C++ -[links]-> Rust"] in facts["feed"]
    assert facts["trash"] == ["relation:C++ -[links]-> Rust", "/old"]
    assert facts["undone"] == [["/drafts/cache", "/shop/decisions"], True]
    assert facts["skipped"] == ["/leaked"]
    assert facts["left"] == [["/knowledge/faq"], []]
