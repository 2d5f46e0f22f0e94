from django.forms.models import model_to_dict

from base.prepared import Prepared, Slot
from documents.models import Document
from spaces.models import Token
from spaces.tokens import digest_of


def test_a_prepared_query_gives_what_the_queryset_gives_and_sees_later_writes(owner):
    by_key = Prepared(Document.objects.filter(space=Slot("space"), key=Slot("key"), depth=1))
    wanted = {"space": owner.access.space.pk, "key": "/it's 100%s"}
    assert by_key.first(**wanted) is None
    owner.write("/It's 100%s", "Text", tags=["db"], metadata={"rank": 1})
    assert model_to_dict(by_key.first(**wanted)) == model_to_dict(Document.objects.get())


def test_related_objects_come_in_the_same_query(owner, outsider, django_assert_num_queries):
    by_digest = Prepared(Token.objects.filter(digest=Slot("digest")).select_related("actor__space"))
    for agent in (owner, outsider):
        with django_assert_num_queries(1):
            assert by_digest.first(digest=digest_of(agent.token)).actor.space.name == agent.access.space.name


def test_a_slot_takes_a_list_of_any_length(owner):
    paths = Prepared(Document.objects.filter(pk__in=Slot("ids"), depth=1).order_by("pk").values_list("path"))
    for path in ("/a", "/b", "/c"):
        owner.write(path, "Text")
    first, _, last = Document.objects.order_by("pk").values_list("pk", flat=True)
    assert [path for (path,) in paths.rows(ids=[last, first])] == ["/a", "/c"]
    assert paths.rows(ids=[]) == []
