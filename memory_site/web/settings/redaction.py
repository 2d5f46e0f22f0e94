"""The page that previews a redaction and then asks for confirmation.

The text stays in the browser's form, and no answer repeats it. Only the part below the form is replaced.
"""

from django.http import HttpResponse
from django.utils.crypto import salted_hmac

from base.text import counted
from memory_site.web.frame.forms import attempt
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, Visit, page
from operations.redaction import redact

SHOWN_PATHS = 200


@page(methods=GET_AND_POST, writes=True)
def redaction(visit: Visit) -> HttpResponse:
    if visit.request.method != "POST":
        return visit.render("settings/redaction.html")
    text = visit.request.POST.get("text", "")
    preview, problem = attempt(visit.run, redact, text=text, dry_run=True)
    # The button confirms one text in the places that were shown. If either has changed, it previews again.
    shown = f"{visit.access.space.pk} {text} {preview and preview.paths}"
    seal, confirmed = (
        salted_hmac("redaction", shown, algorithm="sha256").hexdigest(),
        visit.request.POST.get("confirmed"),
    )
    if preview and confirmed == seal:
        reply = visit.run(redact, text=text)
        announce(visit, f"Redacted {counted(reply.occurrences, 'occurrence')}.", reply=reply)
        return visit.redirect("redaction")
    if preview and confirmed:
        problem = "The text or the places that hold it have changed, so nothing was done. Look again."
    template = "settings/redaction_preview.html" if visit.wants_fragment else "settings/redaction.html"
    return visit.render(template, preview=preview, problem=problem, seal=seal, shown=f":{SHOWN_PATHS}")
