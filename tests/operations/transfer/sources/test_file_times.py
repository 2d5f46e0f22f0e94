import io
import os
import struct
import time
import zipfile
from datetime import UTC, datetime

import pytest

from operations.transfer.report import ImportReport
from operations.transfer.sources.archives import pack, upload_source
from operations.transfer.sources.disk import walk_folder
from tests.support.files import make_folder, make_zip

ODD_SECOND = datetime(2020, 7, 4, 23, 59, 59, tzinfo=UTC)


@pytest.fixture
def set_zone():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


@pytest.mark.parametrize(
    ("seconds", "expected"), [(ODD_SECOND.timestamp() + 0.9, ODD_SECOND), (0, None), (2**32 - 1, None)]
)
def test_a_files_time_reaches_a_server_in_another_time_zone(tmp_path, set_zone, seconds, expected):
    os.utime(make_folder(tmp_path, {"a.md": "A"}) / "a.md", (seconds, seconds))
    set_zone("JST-9")
    [file] = walk_folder(tmp_path, (), ImportReport())
    pack([file], archive := io.BytesIO(), ImportReport())
    set_zone("PST8")
    assert file.modified == upload_source(archive, "a.md").single.modified == expected


WINDOWS_TIME = struct.pack("<HHIHH3Q", 10, 32, 0, 1, 24, 132383807990000000, 0, 0)


@pytest.mark.parametrize(
    ("date_time", "extra", "expected"),
    [
        ((2020, 7, 4, 12, 30, 2), b"", datetime(2020, 7, 4, 12, 30, 2, tzinfo=UTC)),
        ((2020, 7, 5, 8, 59, 58), WINDOWS_TIME, ODD_SECOND),
        ((1980, 1, 1, 0, 0, 0), b"", None),
        ((1980, 0, 0, 0, 0, 0), b"", None),
        ((2107, 1, 1, 0, 0, 0), b"", None),
    ],
)
def test_the_time_in_another_programs_archive_is_read(date_time, extra, expected):
    entry = zipfile.ZipInfo("a.md", date_time)
    entry.extra = extra
    assert upload_source(io.BytesIO(make_zip({entry: "A"}))).files["a.md"].modified == expected
