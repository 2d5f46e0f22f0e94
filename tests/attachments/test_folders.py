from tests.support.attachments import attach, attached


def test_a_merge_of_projects_carries_attachments_keeps_namesakes_and_can_be_undone(owner):
    attach(owner, "/projects/shop/img/plan.png", b"shop")
    attach(owner, "/projects/shop/img/plan (from shop).png", b"named so")
    attach(owner, "/projects/store/img/plan.png", b"store")
    attach(owner, "/projects/shopping/list.txt", b"other")
    owner.call("delete_attachment", path=attach(owner, "/projects/shop/old.png", b"old")["path"])
    before = attached(owner)
    reply = owner.call("merge_projects", old="shop", new="store")
    assert attached(owner) == {
        "/projects/shopping/list.txt": b"other",
        "/projects/store/img/plan.png": b"store",
        "/projects/store/img/plan (from shop).png": b"named so",
        "/projects/store/img/plan (from shop) (2).png": b"shop",
    }
    assert reply["attachments"] == 3
    assert reply["clashes"][0]["keptAt"] == "/projects/store/img/plan (from shop) (2).png"
    assert "old name" in reply["warnings"][1]
    assert [item["path"] for item in owner.call("trash")["items"]] == ["/projects/store/old.png"]
    owner.call("undo", changeIds=[reply["changeId"]])
    assert attached(owner) == before
    assert [item["path"] for item in owner.call("trash")["items"]] == ["/projects/shop/old.png"]


def test_the_memory_tool_renames_a_folder_with_its_attachments(owner):
    owner.write("/memories/trip/plan.md", "![](img/map.png)")
    attach(owner, "/memories/trip/img/map.png", b"map")
    owner.call("change_files", command="rename", old_path="/memories/trip", new_path="/memories/2026/rome")
    assert attached(owner) == {"/memories/2026/rome/img/map.png": b"map"}
