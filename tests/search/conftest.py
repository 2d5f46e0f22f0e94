from contextlib import closing
from itertools import count

import pytest
from django.utils import timezone

from search.embedding.loading import _loader
from search.indexing import index
from search.indexing.records import IndexRecord, Section
from search.models import Shelf
from spaces.locking import writing
from tests.support.chat_service import KEY
from tests.support.embedding_service import MODEL, EmbeddingService
from tests.support.model import model_folder


@pytest.fixture
def entry():
    """Hand the index an entry as a store would, and get its path."""
    refs = count(1_000_000)

    def put(agent, text, *, kind="memory", **fields):
        ref = next(refs)
        fields = {"updated_at": timezone.now(), "title": "", "sections": [Section(text)]} | fields
        record = IndexRecord(shelf=Shelf.ENTRIES, ref=ref, path=f"entry:{ref}", key="", kind=kind, **fields)
        with writing(agent.access.space):
            index.put(agent.access.space, [record])
        return record.path

    return put


@pytest.fixture
def notes():
    """Hand the index many documents at once, as `{path: text}`. No store knows them."""
    refs = count(1_000_000)

    def put(agent, texts):
        same = {"shelf": Shelf.DOCUMENTS, "kind": "note", "title": "", "updated_at": timezone.now()}
        records = [
            IndexRecord(ref=next(refs), path=path, key=path, sections=[Section(text)], **same)
            for path, text in texts.items()
        ]
        with writing(agent.access.space):
            index.put(agent.access.space, records)

    return put


@pytest.fixture
def service(configure):
    """Vectors come from a stand-in service, when the test calls `embed_pending`."""
    with closing(EmbeddingService()) as started:
        configure(embedding_url=started.url, embedding_key=KEY, embedding_model=MODEL)
        yield started
    _loader.cache_clear()  # A later service may get the same port.


@pytest.fixture
def real_model(configure):
    configure(embedding_model=str(model_folder()))
