import pytest


@pytest.fixture
def stocked(owner):
    owner.write(
        "/a", "x", tags=["Ops"], type="plan", metadata={"rank": 10, "rev": "1.10", "by": {"team": "db"}}
    )
    owner.write(
        "/p/b", "x", tags=["ops", "db"], metadata={"rank": 9, "due": "2026-03-01", "os": ["mac", "bsd"]}
    )
    owner.write("/p/q/c", "# Title\n\nSee **[[a|the plan]]**.", metadata={"rank": -1.5, "done": True})
    owner.write("/p/q/d", "x")
    return owner


def test_a_list_shows_one_level_unless_it_is_recursive(stocked):
    reply = stocked.call("list", folder="/p")
    assert ([d["path"] for d in reply["documents"]], reply["total"]) == (["/p/b"], 1)
    assert reply["folders"] == [{"path": "/p/q", "documentCount": 2}]
    assert stocked.listed(folder="/p", limit=2, offset=1) == ["/p/q/c", "/p/q/d"]


@pytest.mark.parametrize(
    ("filters", "paths"),
    [
        ({"tags": ["OPS"]}, ["/a", "/p/b"]),
        ({"tags": ["ops", "db"]}, ["/p/b"]),
        ({"type": "plan"}, ["/a"]),
        ({"metadata": {"rank": 9.0}}, ["/p/b"]),
        ({"metadata": {"rev": "1.1"}}, []),
        ({"metadata": {"done": True}}, ["/p/q/c"]),
        ({"metadata": {"os": "bsd"}}, ["/p/b"]),
        ({"metadata": {"by": {"team": "db"}}}, ["/a"]),
        ({"metadata": {"rank": {"$gt": 0, "$lte": 9}}}, ["/p/b"]),
        ({"metadata": {"rank": {"$in": [10, -1.5]}}}, ["/a", "/p/q/c"]),
        ({"metadata": {"rank": {"$ne": 10}}}, ["/p/b", "/p/q/c", "/p/q/d"]),
        ({"metadata": {"due": {"$lt": "2026-04"}}}, ["/p/b"]),
    ],
)
def test_a_filter_keeps_the_documents_that_pass_it(stocked, filters, paths):
    assert stocked.listed(**filters) == paths


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [
        ({"sort": "metadata.rank"}, ["/p/q/c", "/p/b", "/a", "/p/q/d"]),
        ({"sort": "metadata.rank", "order": "desc"}, ["/a", "/p/b", "/p/q/c", "/p/q/d"]),
        ({"sort": "updatedAt"}, ["/p/q/d", "/p/q/c", "/p/b", "/a"]),
        ({"sort": "createdAt", "order": "asc"}, ["/a", "/p/b", "/p/q/c", "/p/q/d"]),
    ],
)
def test_a_list_sorts_by_time_or_metadata(stocked, arguments, paths):
    assert stocked.listed(**arguments) == paths


@pytest.mark.parametrize(
    "arguments", [{"sort": "size"}, {"metadata": {"a": {"$like": 1}}}, {"metadata": {"a": {"$in": 1}}}]
)
def test_a_filter_or_order_that_means_nothing_is_refused(stocked, arguments):
    assert stocked.refused("list", **arguments).code == "INVALID_ARGUMENT"


def test_fields_choose_what_a_list_carries(stocked):
    assert stocked.call("list", folder="/p/q", fields="snippet,metadata.done", limit=1)["documents"] == [
        {"path": "/p/q/c", "metadata": {"done": True}, "snippet": "See the plan."}
    ]


def test_the_index_counts_documents_folders_and_tags(stocked):
    reply = stocked.call("index", limit=1)
    assert reply["stats"] == {"totalDocuments": 4, "totalFolders": 2, "totalTags": 2}
    assert reply["tags"] == [{"name": "Ops", "count": 2}, {"name": "db", "count": 1}]
    assert reply["folders"] == [{"path": "/p", "documentCount": 3}, {"path": "/p/q", "documentCount": 2}]
    assert list(reply["documents"][0]) == ["path", "title", "tags", "type", "updatedAt"]
    assert reply["nextOffset"] == 1


@pytest.mark.parametrize(
    ("fields", "listed"),
    [
        (["metadata.owner.team"], {"owner": {"team": "core"}}),
        (["owner.team", "metadata.owner.desk.floor"], {"owner": {"team": "core", "desk": {"floor": 0}}}),
        (["metadata.owner.team", "metadata.rank"], {"owner": {"team": "core"}, "rank": 1}),
        (["metadata.hosts.name"], {"hosts": [{"name": "db1"}, {"name": "db2"}]}),
        (["metadata.app.version"], {"app.version": "2"}),
        (["metadata.owner.missing", "metadata.rank.deeper"], {}),
    ],
)
def test_a_field_names_nested_metadata_as_a_filter_does(owner, fields, listed):
    metadata = {
        "owner": {"team": "core", "desk": {"floor": 0, "seat": 4}},
        "hosts": [{"name": "db1", "port": 1}, {"name": "db2"}, "spare"],
        "app.version": "2",
        "rank": 1,
    }
    owner.write("/note", "Text", metadata=metadata)

    assert owner.call("list", fields=fields)["documents"] == [{"path": "/note", "metadata": listed}]
