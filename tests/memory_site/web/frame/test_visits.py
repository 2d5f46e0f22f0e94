"""What a page tells the request's log line."""

import pytest

from memory_site.server.exchange import CURRENT, Exchange, note_call


@pytest.mark.parametrize(
    ("address", "error"), [("/documents/plan", None), ("/documents/nothing", "NOT_FOUND")]
)
def test_the_log_names_a_pages_main_operation_and_not_the_sidebars(
    owner, person, monkeypatch, address, error
):
    owner.write("/plan", "See [[index]].")
    owner.write("/index", "See [[plan]].")
    monkeypatch.setattr("operations.core.operation.observers", [note_call])
    outer = CURRENT.set(exchange := Exchange())
    try:
        person.get(address)
    finally:
        CURRENT.reset(outer)
    assert ([call.operation for call in exchange.calls], exchange.error_code) == (["read"], error)
