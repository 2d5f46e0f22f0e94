"""Carries out a deed on one record or on those ticked in a list, and asks first where it must."""

import hashlib
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from base.errors import Conflict, Refusal
from base.text import first_of
from memory_site.web.admin.deeds import Deed
from memory_site.web.admin.kinds import Kind
from memory_site.web.frame.notices import announce

MOST_AT_ONCE = 200  # Other writers wait for all of them.


def act(kind: Kind, deed: Deed, request: HttpRequest, records: Sequence[Any], *, back: str) -> HttpResponse:
    """Answer with the confirmation page, or do the deed and return to `back`."""
    if len(records) > MOST_AT_ONCE:
        messages.error(request, f"Choose {MOST_AT_ONCE} at most. Nothing was changed.")
        return HttpResponseRedirect(back)
    chosen = [record for record in records if deed.applies(record)]
    fates = {record.pk: deed.fate(record) for record in chosen}
    if chosen and (question := _question(kind, deed, request, chosen, fates, back=back)):
        return question
    if left := [kind.name_of(record) for record in records if record not in chosen]:
        verb = "is" if len(left) == 1 else "are"
        messages.warning(request, f"{first_of(left)} {verb} {deed.why_not}, and stayed unchanged.")
    chosen.sort(key=lambda record: kind.space_of(record).pk)
    by_space = [list(records) for _, records in groupby(chosen, kind.space_of)]
    for of_one_space in by_space:
        _carry_out(kind, deed, request, of_one_space, fates, names_space=len(by_space) > 1)
    return HttpResponseRedirect(back)


def _question(
    kind: Kind, deed: Deed, request: HttpRequest, chosen: list[Any], fates: dict[Any, str], *, back: str
) -> HttpResponse | None:
    """Give the confirmation page, unless the deed needs none or the person has confirmed these very words."""
    promise = hashlib.sha256(repr(sorted(fates.items())).encode()).hexdigest()
    promised, to_type = request.POST.get("promised"), deed.to_type(chosen[0]) if deed.to_type else ""
    if promised is None:
        if request.method == "POST" and not deed.asks_first:
            return None
        problem = ""
    elif promised != promise:
        problem = (
            "Something has changed since you were asked, so nothing was done. This is what would happen now."
        )
    elif request.POST.get("typed", "").strip() != to_type:
        problem = "That is not its name, so nothing was done."
    else:
        return None
    return kind.show(
        request,
        "confirm",
        status=409 if problem else 200,
        title=f"{deed.label}?",
        deed=deed,
        fates=[(record.pk, fates[record.pk], kind.space_of(record)) for record in chosen],
        promised=promise,
        to_type=to_type,
        problem=problem,
        back=back,
    )


def _carry_out(
    kind: Kind,
    deed: Deed,
    request: HttpRequest,
    records: list[Any],
    fates: dict[Any, str],
    *,
    names_space: bool,
) -> None:
    """Do the deed in one space. For what the ledger records, that is one change: all of it or none."""
    visit, done = kind.visit(request, kind.space_of(records[0])), []
    try:
        with kind.calls(visit) as calls:
            current = [kind.get_object(request, record.pk) for record in records]
            if any(
                not (one and deed.applies(one) and deed.fate(one) == fates.get(one.pk)) for one in current
            ):
                raise Conflict("Someone has just changed what you chose. Look again, and repeat this.")
            for record in current:
                deed.perform(calls, record)
                done.append(record)
    except Refusal as refusal:
        done = [] if kind.is_in_ledger else done
        nothing = "" if done else f" Nothing was changed in the space {visit.access.space}."
        messages.error(request, refusal.message + nothing)
    if done and kind.is_in_ledger and not calls.outcome.recorded_as:
        announce(visit, "It is like that already.")
    elif done:
        many = f"{len(done)} {kind.opts.verbose_name_plural}"
        # A notice is stored until it is shown, so it must not quote what has just been destroyed.
        one = f"the {kind.opts.verbose_name}" if deed.warning and kind.is_in_ledger else kind.name_of(done[0])
        said = deed.done.format(many if len(done) > 1 else one)
        if names_space:
            said += f" That was in the space {visit.access.space}, which is a change of its own."
        announce(visit, said, reply=calls.outcome, can_undo=not deed.warning)
