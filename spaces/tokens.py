"""Creates, checks and revokes fixed tokens. They are long and random, so a quick SHA-256 digest is safe."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from base.aside import write_aside
from base.errors import Conflict, InvalidArgument, NotFound
from base.paths import ROOT, clean_folder
from base.prepared import Prepared, Slot
from base.projects import clean_project
from spaces.actors import claim_actor, find_actor
from spaces.locking import writing
from spaces.models import Actor, Grant, Space, Token

PREFIX = "mem_"
LAST_USE_PRECISION = timedelta(minutes=1)

_being_noted: set[Token | Grant] = set()


def create_token(
    space: Space,
    *,
    name: str,
    read_only: bool = False,
    folder: str = "",
    project: str = "",
    allow_purge: bool = False,
) -> str:
    """Create a token and return its secret, which is not stored. A revoked token's name can be used again."""
    if read_only and allow_purge:
        raise InvalidArgument("A read-only token cannot purge. Choose one of the two.")
    if project and clean_folder(folder) != ROOT:
        raise InvalidArgument("A token is limited to a folder or to a project. Choose one of the two.")
    secret = PREFIX + secrets.token_hex(16)
    with writing(space):
        actor = claim_actor(space, kind=Actor.Kind.TOKEN, name=name)
        if list_tokens(space).filter(actor=actor).exists():
            raise Conflict(f"A token named {actor.name} exists already. Revoke it, or choose another name.")
        Token.objects.create(
            actor=actor,
            digest=digest_of(secret),
            read_only=read_only,
            folder=clean_folder(folder),
            project=project and clean_project(project),
            allow_purge=allow_purge,
        )
    return secret


def list_tokens(space: Space) -> QuerySet[Token]:
    return _live_tokens().filter(actor__space=space).order_by("actor__key")


def revoke_token(space: Space, *, name: str, token_id: int | None = None) -> None:
    with writing(space):
        actor = find_actor(space, name) if name.isprintable() else None
        if not (token := actor and list_tokens(space).filter(actor=actor).first()):
            raise NotFound(f"The space {space.name} has no token named {name!r}. See `memory token list`.")
        if token_id not in (None, token.pk):
            raise Conflict(
                f"That token was revoked already, and a new one is named {name}. Reload to see it."
            )
        Token.objects.filter(pk=token.pk).update(revoked_at=timezone.now())


def find_token(secret: str) -> Token | None:
    return _LIVE_TOKEN.first(digest=digest_of(secret))


def use_token(secret: str) -> Token | None:
    """Find the live token with this secret, and record that it was used."""
    if token := find_token(secret):
        note_use(token)
    return token


def note_use(used: Token | Grant) -> None:
    """Record when a token or grant was last used. It writes once a minute at most."""
    now = timezone.now()
    if (used.last_used_at and now - used.last_used_at <= LAST_USE_PRECISION) or used in _being_noted:
        return

    def store() -> None:
        try:
            # Reading must go on when the disk is full.
            with suppress(OperationalError), transaction.atomic():
                type(used).objects.filter(pk=used.pk).update(last_used_at=now)
        finally:
            _being_noted.discard(used)

    _being_noted.add(used)
    write_aside(store)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _live_tokens() -> QuerySet[Token]:
    return Token.objects.filter(revoked_at=None).select_related("actor__space")


_LIVE_TOKEN = Prepared(_live_tokens().filter(digest=Slot("digest")))
