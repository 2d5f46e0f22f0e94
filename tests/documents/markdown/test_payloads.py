import base64
import random
import textwrap

import pytest

from documents.models import Document
from search.models import Passage

DATA = base64.b64encode(random.Random(1).randbytes(60_000)).decode()
WRAPPED = "\n".join(textwrap.wrap(DATA, 76))


@pytest.mark.parametrize(
    "payload",
    [
        f"![chart](data:image/png;base64,{DATA})",
        f"[image1]: <data:image/png;base64,{DATA}>",
        f'<img src="data:image/png;base64,{WRAPPED}">',
        f"![](data:image/svg+xml;charset=utf-8,{'%3Cpath%20d=%27M0%27/%3E' * 999})",
        f"%%\n## Drawing\n```compressed-json\n{WRAPPED}\n```\n%%",
        '```json\n{\n\t"type": "excalidraw",\n\t"elements": [' + '{"x": 1, "angle": 0},\n' * 999 + "]}\n```",
        f"```json !!!_START_OF_TLDRAW_DATA__DO_NOT_CHANGE_THIS_PHRASE_!!!\n{WRAPPED}\n```",
    ],
    ids=["picture", "definition", "wrapped", "svg", "compressed", "excalidraw", "tldraw"],
)
def test_pictures_and_drawings_are_stored_but_not_indexed(owner, payload):
    content = f"Kestrel above.\n\n{payload}\n\nOsprey below."
    owner.write("/a", content)
    assert sum(map(len, Passage.objects.values_list("text", flat=True))) < 100
    assert len(Document.objects.get().excerpt) < 100
    assert owner.found("kestrel") == owner.found("osprey") == ["/a"]
    assert owner.get("/api/documents/a").json()["content"] == content


def test_other_json_and_short_addresses_are_indexed(owner):
    owner.write("/a", '```json\n{"type": "kestrel"}\n```\n\nTry `data:text/plain,osprey`.')
    assert owner.found("kestrel") == owner.found("osprey") == ["/a"]
