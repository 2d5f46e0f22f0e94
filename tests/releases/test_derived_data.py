"""An upgrade reads stored notes by today's rules, and makes no version of them."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.installation import REPOSITORY

CONTENT = (
    "---\r\ntags: #ops\r\nowner: core\r\n---\r\n# The **new** limits\r\n\r\n"
    f"Kestrel #area/db [[Why|decisions]] <a href='cache.md'>c</a> ![](data:image/png;base64,{'QUJD' * 300})"
)

# The first start is cut off after its migrations, as it can be on a libSQL server.
UPGRADE = """
import sys
from pathlib import Path
from memory_site.startup import configure_django, open_store
configure_django()
from django.core.management import call_command
from documents.models import Document, StaleDocument, Version
from memory_site.storage.backups.restoring import Space, load_as_released, read_header, refill_full_text
from memory_site.storage.databases.upkeep import database
from search.models import Passage, Vector

def history():
    documents = Document.objects.order_by("pk").values_list("version", "updated_at", "updated_by", "content")
    return list(documents), Version.objects.count()

def vectors():
    return set(Vector.objects.exclude(passage__item__path="/shop/limits").values_list("pk", flat=True))

load_as_released(backup := Path(sys.argv[1]), read_header(backup))
Document.objects.filter(path="/shop/limits").update(content=sys.argv[2])
before = history(), vectors()
with database().migrating():
    call_command("migrate", verbosity=0, skip_checks=True)
for space in Space.objects.all():
    refill_full_text(space)
open_store()
assert before[1] and (history(), vectors()) == before
assert not StaleDocument.objects.exists()
assert not Passage.objects.filter(text__contains="QUJD").exists()
"""


def test_a_released_note_gets_its_title_tags_links_and_passages(installation):
    command = [sys.executable, "-c", UPGRADE, Path(__file__).parent / "0.1.0/memory.backup", CONTENT]
    done = subprocess.run(command, cwd=REPOSITORY, env=installation.environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    note = json.loads(installation.run("read", "/shop/limits", "--json"))
    assert (note["version"], note["title"], note["tags"]) == (1, "The new limits", ["ops", "area/db"])
    assert list(note["metadata"]) == ["owner", "zeta", "a"]
    assert note["links"] == ["/shop/cache", "/shop/decisions"]
    assert "/shop/limits" in installation.run("search", "kestrel")
    assert "agrees with every document" in installation.run("doctor")
