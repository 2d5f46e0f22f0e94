import pytest

from tests.support.attachments import attach, attached


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("edit", {"operation": "append", "content": "b"}), ("delete", {}), ("history", {})],
)
def test_an_operation_on_documents_says_that_a_path_is_an_attachments(owner, name, arguments):
    attach(owner, "/data.csv", b"a")
    assert "/data.csv is an attachment" in owner.refused(name, path="/data.csv", **arguments).message


def test_a_write_at_an_attachments_path_says_that_it_made_a_note(owner):
    attach(owner, "/data.csv", b"a")
    (warning,) = owner.write("/data.csv", "b")["warnings"]
    assert "The attachment /data.csv is unchanged" in warning
    owner.call("delete", path="/data.csv")
    assert attached(owner) == {"/data.csv": b"a"}
