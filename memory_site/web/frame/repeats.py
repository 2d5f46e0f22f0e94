"""The guard against a form that is sent twice: the second sending does nothing, and gets the first's answer.

A browser shows the answer to its last request, so that one must not be an error such as "exists already".
Each login's latest form is kept in Django's table of sessions, which all workers share and no backup holds.
The answer may hold a new token, so it is encrypted with a key that only the same request can give again.
"""

import hashlib
import json
import time
from base64 import urlsafe_b64encode
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone

from base.database_errors import database_errors
from base.errors import Conflict, Refusal
from memory_site.web.frame.errors import refusal_page
from memory_site.web.frame.security import Handler

ONCE_FIELD = "once"  # A random value for each form that a page shows. Forms without it are not guarded.

# Later than this, or after another form, a person who sends a form again means to do the thing again.
REPEAT_SECONDS = 10
WAIT_SECONDS = 20  # For the first sending's answer.
WORKING_SECONDS = 120  # After this, a form without an answer counts as lost with its worker.


class SentForm:
    """One sending of a form. Its row holds a digest of the form, followed later by the answer."""

    def __init__(self, request: HttpRequest) -> None:
        login = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
        files = [(file.name, file.size) for _, some in request.FILES.lists() for file in some]
        form = json.dumps([login, request.get_full_path(), list(request.POST.lists()), files])
        digest = hashlib.sha512(form.encode()).digest()
        self._digest, self._cipher = digest[:32].hex(), Fernet(urlsafe_b64encode(digest[32:]))
        self._key = f"form-{hashlib.sha256(login.encode()).hexdigest()[:32]}"
        self._row = Session.objects.filter(pk=self._key)

    def earlier_answer(self) -> HttpResponse | None:
        """Return the answer that this form has just had, and wait for it if it is still being made."""
        deadline = time.monotonic() + WAIT_SECONDS
        while kept := self._row.filter(**self._is_this_form()).first():
            if sealed := kept.session_data.removeprefix(self._digest):
                return _unpacked(json.loads(self._cipher.decrypt(sealed)))
            if time.monotonic() > deadline:
                raise Conflict("This form has been sent already, and Memory is still working on it.")
            time.sleep(0.05)
        return None

    def claim(self) -> bool:
        """Note that this form is being worked on. It is False if another sending got there first."""
        working = {"session_data": self._digest, "expire_date": _in(WORKING_SECONDS)}
        if self._row.exclude(**self._is_this_form()).update(**working):
            return True
        return Session.objects.get_or_create(pk=self._key, defaults=working)[1]

    def keep(self, response: HttpResponseBase) -> None:
        """Keep the answer. After a refusal nothing has been done, so the form may be tried again at once."""
        claimed = self._row.filter(session_data=self._digest)
        if isinstance(response, HttpResponse) and response.status_code < 400:
            sealed = self._cipher.encrypt(json.dumps(_packed(response)).encode()).decode()
            claimed.update(session_data=self._digest + sealed, expire_date=_in(REPEAT_SECONDS))
        else:
            claimed.delete()

    def _is_this_form(self) -> dict[str, Any]:
        return {"session_data__startswith": self._digest, "expire_date__gt": timezone.now()}


class AnswerOnce:
    """The middleware. It stands outside the sessions' own, so that it keeps an answer with its cookies."""

    def __init__(self, answer: Handler) -> None:
        self._answer = answer

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._answer(request)
        if form := getattr(request, "sent_form", None):
            with suppress(Refusal), database_errors():  # The work is done, so its answer must still go out.
                form.keep(response)
        return response

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        if request.method != "POST" or ONCE_FIELD not in request.POST:
            return None
        form = SentForm(request)
        try:
            with database_errors():
                # The first sending may have ended the login, as a change of password does.
                while not (answer := form.earlier_answer()) and request.user.is_authenticated:
                    if form.claim():
                        vars(request)["sent_form"] = form
                        break
        except Refusal as refusal:
            return refusal_page(request, refusal)
        return answer


def _in(seconds: int) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)


def _packed(response: HttpResponse) -> list[Any]:
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    return [response.status_code, dict(response.headers), cookies, response.text]


def _unpacked(packed: list[Any]) -> HttpResponse:
    status, headers, cookies, text = packed
    response = HttpResponse(text, status=status, headers=headers)
    for cookie in cookies:
        response.cookies.load(cookie)
    return response
