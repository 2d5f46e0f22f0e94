"""Finds and creates actors, which are the names under which changes are recorded."""

from django.db.models import Q

from base.errors import Conflict, InvalidArgument, NotFound
from base.paths import fold
from spaces.models import Actor, Space

ENV_ACTOR = "env"
MAX_NAME_CHARACTERS = 160

# A name that starts like this belongs to one kind of actor, whether or not anyone has it yet.
PREFIXES = {
    Actor.Kind.GRANT: "oauth:",
    Actor.Kind.LOCAL: "local:",
    Actor.Kind.SERVER: "server:",
    Actor.Kind.USER: "user:",
}


def claim_actor(space: Space, *, kind: Actor.Kind, name: str) -> Actor:
    """Get the actor of this kind and name, creating it on first use. Refuse a name of another kind."""
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME_CHARACTERS and name.isprintable()):
        raise InvalidArgument(f"A name has 1 to {MAX_NAME_CHARACTERS} printable characters.")
    key = fold(name)
    if (holder := _reserved_for(key)) and holder != kind:
        raise InvalidArgument(f"The name {name} is reserved for {holder} actors. Choose another.")
    actor, _ = Actor.objects.get_or_create(space=space, key=key, defaults={"kind": kind, "name": name})
    if actor.kind != kind:
        raise Conflict(f"The name {name} belongs to a {actor.kind} actor in this space. Choose another.")
    return actor


def find_actor(space: Space, name: str) -> Actor | None:
    return Actor.objects.filter(space=space, key=fold(name.strip())).first()


def get_actor(space: Space, name: str) -> Actor:
    if actor := find_actor(space, name):
        return actor
    raise NotFound(f"No one named {name!r} has acted in this space. The history shows each change's actor.")


def list_callers(space: Space) -> list[str]:
    """List the agents that have called a space. Only a token has an actor before its first call."""
    others = Q(kind__in=[Actor.Kind.LOCAL, Actor.Kind.GRANT]) | Q(key=ENV_ACTOR)
    callers = Actor.objects.filter(others | Q(tokens__last_used_at__isnull=False), space=space)
    return sorted(set(callers.values_list("name", flat=True)))


def _reserved_for(key: str) -> Actor.Kind | None:
    if key == ENV_ACTOR:
        return Actor.Kind.SERVER
    return next((kind for kind, prefix in PREFIXES.items() if key.startswith(prefix)), None)
