"""A call of each tool that declares no output schema, so that its reply shows which fields it has.

The calls run in this order on one store. Released records depend on them, so add calls and change none.
"""

_NOTE = {"path": "/shop/decisions"}
_ENTITIES = [{"name": name, "entityType": "service", "observations": ["Runs"]} for name in ("shop", "till")]
_RELATIONS = [{"from": "shop", "to": "till", "relationType": "calls"}]
_TASK = {"activeTask": "Ship the shop", "status": "IN_PROGRESS", "nextSteps": ["Test it"]}

TOOL_CALLS = {
    "default": [
        ("memory_write", _NOTE | {"content": "---\ntags: [db]\n---\n# Decisions\n\nBackups run nightly."}),
        ("memory_edit", _NOTE | {"operation": "append", "content": "See [[plans]]."}),
        ("memory_read", _NOTE),
        ("memory_search", {"query": "backups"}),
        ("memory_index", {}),
        ("memory_list", {"recursive": True}),
        ("memory_history", _NOTE),
        ("memory_history", _NOTE | {"version": 2}),
        ("memory_delete", _NOTE),
        ("memory_restore", _NOTE),
        ("memory_graph_update", {"entities": _ENTITIES, "relations": _RELATIONS}),
        ("memory_graph", {"names": ["shop"], "depth": 1}),
        ("memory_task", _TASK),
        ("memory_log", {"name": "Fix the build", "solution": "Pin the compiler.", "session": "monday"}),
        ("memory_context", {"query": "backups"}),
    ],
    "knowledge": [
        ("memory_add", {"title": "Refunds", "content": "Refunds take a week.", "category": "howto"}),
        ("memory_query", {"query": "refunds"}),
    ],
    "project": [
        ("n2n_add_entities", {"entities": _ENTITIES}),
        ("n2n_add_observations", {"observations": [{"entityName": "shop", "contents": ["Sells"]}]}),
        ("n2n_create_relations", {"relations": _RELATIONS}),
        ("n2n_update_context", _TASK),
        ("n2n_read_graph", {}),
        ("n2n_get_graph_summary", {}),
        ("n2n_search", {"query": "shop"}),
        ("n2n_open_nodes", {"names": ["shop", "till"]}),
        ("n2n_export_markdown", {}),
        ("n2n_delete_observations", {"deletions": [{"entityName": "shop", "observations": ["Sells"]}]}),
        ("n2n_delete_relations", {"relations": _RELATIONS}),
        ("n2n_delete_entities", {"entityNames": ["till"]}),
    ],
    "worklog": [
        ("search_memory", {"query": "compiler"}),
        ("get_task_history", {"task_name": "Fix the build"}),
        ("read_session", {"session_id": "monday"}),
    ],
}
