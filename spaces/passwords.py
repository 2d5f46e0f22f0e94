"""Checks passwords and the set-up link, and limits guessing. The limits hold across workers and servers."""

import hmac
import math
import unicodedata

import bcrypt
from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import salted_hmac

from base.errors import Conflict, Forbidden, InvalidArgument, RateLimited, Unauthorized
from spaces import quotas
from spaces.tokens import digest_of
from spaces.users import find_user, get_owner, user_key

MIN_PASSWORD_CHARACTERS = 8
MAX_PASSWORD_CHARACTERS = 4096
ATTEMPTS_FOR_ONE_PERSON = 10
ATTEMPTS_FOR_MANY = 60
ATTEMPT_WINDOW_SECONDS = 600
_BCRYPT_BYTES = 72


class Logins(ModelBackend):
    """Finds a session's user. Sessions end when a password changes, even one set in the environment."""

    def get_user(self, user_id: int) -> User | None:
        user = super().get_user(user_id)
        return user and _as_sessions_see(user)


def hash_password(password: str) -> str:
    """Check a password's length and hash it. This is slow on purpose, so call it outside a transaction."""
    if not MIN_PASSWORD_CHARACTERS <= len(password) <= MAX_PASSWORD_CHARACTERS:
        raise InvalidArgument(
            f"A password has {MIN_PASSWORD_CHARACTERS} to {MAX_PASSWORD_CHARACTERS:,} characters."
        )
    return make_password(_composed(password))


def set_password(user: User, password: str) -> None:
    if has_configured_password(user):
        raise Conflict(
            "The owner's password comes from MEMORY_UI_PASSWORD or MEMORY_UI_PASSWORD_HASH. Change it there."
        )
    user.password = hash_password(password)
    with transaction.atomic():
        user.save(update_fields=["password"])


def has_configured_password(user: User) -> bool:
    return user.is_superuser and bool(settings.MEMORY.ui_password or settings.MEMORY.ui_password_hash)


def check_login(name: str, password: str, *, address: str) -> User:
    """Check a name and password, counting the attempt against `address`. A blank name means the owner."""
    user = find_user(name) if name.strip() else get_owner()
    who = user.username if user else user_key(name)
    # One guesser is stopped early; many are stopped before they can lock someone out cheaply.
    own, *shared = (
        "login:" + digest_of(key) for key in (f"both {address} {who}", f"from {address}", f"as {who}")
    )
    _spend_attempt(own, ATTEMPTS_FOR_ONE_PERSON)
    for key in shared:
        _spend_attempt(key, ATTEMPTS_FOR_MANY)
    if user is None:
        make_password("")  # Takes as long as a check, so the time does not tell which names exist.
    if user is None or not user.is_active or not _matches(user, password):
        raise Unauthorized("That name or password is wrong." if name.strip() else "That password is wrong.")
    quotas.forgive(own)
    for key in shared:  # Forgiving these would let one login buy new guesses at other people's passwords.
        quotas.refund(key)
    return _as_sessions_see(user)


def setup_secret() -> str | None:
    """Return the secret in the set-up link, or None once the owner has a password."""
    owner = get_owner()
    if owner.has_usable_password() or has_configured_password(owner):
        return None
    # An unusable password is random text, so the database alone settles which link is the right one.
    return salted_hmac("set-up", owner.password, algorithm="sha256").hexdigest()[:32]


def check_setup_secret(secret: str) -> None:
    expected = setup_secret()
    if expected is None or not _same(secret, expected):
        raise _spent_link()


def finish_setup(secret: str, *, password: str) -> User:
    owner = get_owner()
    check_setup_secret(secret)
    password_hash = hash_password(password)
    with transaction.atomic():
        if not User.objects.filter(pk=owner.pk, password=owner.password).update(password=password_hash):
            raise _spent_link()
    return get_owner()


def _spent_link() -> Forbidden:
    return Forbidden(
        "This set-up link is wrong or has been used. Log in, or run `memory password` on the server."
    )


def _spend_attempt(key: str, limit: int) -> None:
    allowance = quotas.spend(key, limit=limit, window_seconds=ATTEMPT_WINDOW_SECONDS)
    if not allowance.granted:
        refusal = RateLimited(f"Too many attempts. Try again in {math.ceil(allowance.retry_after / 60)} min.")
        refusal.headers["Retry-After"] = str(allowance.retry_after)
        raise refusal


def _matches(user: User, password: str) -> bool:
    if not has_configured_password(user):
        return user.check_password(_composed(password))
    if password_hash := settings.MEMORY.ui_password_hash:
        # Other tools cut a long password before hashing it, where this library would refuse it.
        spellings = {text.encode()[:_BCRYPT_BYTES] for text in (password, _composed(password))}
        return any(bcrypt.checkpw(spelling, password_hash.encode()) for spelling in spellings)
    return _same(_composed(password), _composed(settings.MEMORY.ui_password))


def _as_sessions_see(user: User) -> User:
    """Put a stand-in for a configured password in the field that Django ties sessions to. It is not saved."""
    if has_configured_password(user):
        user.password = "!" + digest_of(settings.MEMORY.ui_password_hash or settings.MEMORY.ui_password)
    return user


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(digest_of(one), digest_of(other))


def _composed(password: str) -> str:
    """Normalise a password to NFC, because keyboards differ in whether é is one character or two."""
    return unicodedata.normalize("NFC", password)
