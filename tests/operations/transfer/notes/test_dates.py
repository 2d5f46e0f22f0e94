import os
from datetime import UTC, datetime

import pytest

from tests.support.files import import_path, make_folder

SAVED = datetime(2022, 5, 6, 7, 8, 9, tzinfo=UTC)


def imported(owner, folder, content, at=SAVED):
    os.utime(make_folder(folder, {"a.md": content}) / "a.md", (at.timestamp(), at.timestamp()))
    import_path(owner, folder)
    read = owner.read("/a")
    return read["createdAt"][:10], read["updatedAt"][:10]


@pytest.mark.parametrize(
    ("front_matter", "dates"),
    [
        ("title: A", ("2022-05-06", "2022-05-06")),
        ("created: 2021-03-04", ("2021-03-04", "2022-05-06")),
        ("Date Created: '[[2021-03-04]]'\nupdated_at: 2021-08-09T10:00:00Z", ("2021-03-04", "2021-08-09")),
        ("created: 1614859200000\nupdated: 1628503200000", ("2021-03-04", "2021-08-09")),
        ("date: 24.12.2020", ("2020-12-24", "2022-05-06")),
        ("created: 01/02/2021", ("2022-05-06", "2022-05-06")),
        ("created: 2999-01-01\nmodified: soon", ("2022-05-06", "2022-05-06")),
    ],
)
def test_dates_come_from_the_front_matter_or_else_from_the_file(owner, tmp_path, front_matter, dates):
    assert imported(owner, tmp_path, f"---\n{front_matter}\n---\nText") == dates


def test_a_document_never_goes_back_in_time(owner, tmp_path):
    imported(owner, tmp_path, "First")
    today = f"{datetime.now(UTC):%Y-%m-%d}"
    assert imported(owner, tmp_path, "Second", at=SAVED.replace(year=2019)) == ("2022-05-06", today)


def test_history_and_undo_go_by_the_time_of_the_import(owner, teammate, tmp_path):
    imported(teammate, tmp_path, "Old")
    assert owner.call("history", path="/a")["changes"][0]["at"][:4] == str(datetime.now(UTC).year)
    owner.call("undo", actor="teammate", since="1h")
    assert owner.listed() == []
