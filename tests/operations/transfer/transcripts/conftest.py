import pytest

from tests.support.files import make_folder
from tests.support.transcripts import read_path


@pytest.fixture
def read(tmp_path):
    def read(content, name="chat.jsonl"):
        return read_path(make_folder(tmp_path, {name: content}) / name)

    return read
