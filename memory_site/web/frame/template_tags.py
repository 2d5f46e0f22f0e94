"""The tags and filters that every template has without loading them."""

import json
import secrets
from datetime import datetime
from pathlib import Path
from typing import Any

from django.template import Context, Library, RequestContext
from django.template.defaulttags import CsrfTokenNode, querystring
from django.templatetags.static import static
from django.utils import timezone
from django.utils.encoding import escape_uri_path
from django.utils.html import format_html
from django.utils.safestring import SafeString

from base.addresses import in_space, without_space
from base.text import format_cost
from base.times import format_time
from memory_site.web.frame.forms import Pager
from memory_site.web.frame.repeats import ONCE_FIELD
from memory_site.web.frame.visits import PastTheEnd

register = Library()
register.simple_tag(static)
register.filter("cost", format_cost)
register.filter("iso", format_time)
register.filter("space_url", in_space)
register.filter(without_space)

# Line icons on a 16 by 16 grid, each the `d` of one SVG path.
ICONS = json.loads(Path(__file__).with_name("icons.json").read_bytes())
BUDGETS_MS = {"read": 10, "search": 15, "index": 20, "write": 100}
_AGES = [(86400, "d"), (3600, "h"), (60, "min")]
_DAYS_SHOWN_AS_AGE = 14


@register.simple_tag(takes_context=True)
def page_url(context: Context, name: str, /, *parts: object, **query: Any) -> str:
    """Give a page's address in this space, which `url` would leave: `{% page_url "search" q=words %}`."""
    return str(context["visit"].url(name, *parts, **query))


@register.simple_tag(takes_context=True)
def found_url(context: Context, found: Any, query: str = "") -> str:
    """Give the address of a search's result, which has a `path` and perhaps a `turn`."""
    return str(context["visit"].path_url(found.path, turn=found.turn, query=query))


@register.simple_tag(takes_context=True)
def form_token(context: Context) -> SafeString:
    """Write the CSRF token, `once_token`, and a field that ties the form to the space that it is shown in."""
    return format_html(
        '{}{}<input type="hidden" name="in_space" value="{}">',
        CsrfTokenNode().render(context),
        once_token(),
        context["visit"].access.space.pk,
    )


@register.simple_tag
def once_token() -> SafeString:
    """Write the field by which repeats.py knows a form that is sent twice."""
    return format_html('<input type="hidden" name="{}" value="{}">', ONCE_FIELD, secrets.token_urlsafe())


@register.simple_tag(takes_context=True)
def require_rows(context: Context, pager: Pager, total: int) -> str:
    """Send the reader to a list's last page if the one that they asked for lies past it."""
    if pager.offset and pager.offset >= total:
        request, last = context["request"], max(0, total - 1) // pager.size * pager.size
        query = querystring(RequestContext(request), offset=last or None)
        raise PastTheEnd(escape_uri_path(request.path) + query.removesuffix("?"))
    return ""


@register.simple_tag
def zone_name() -> str:
    return timezone.get_current_timezone_name()


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>', ICONS[name]
    )


@register.simple_tag(takes_context=True)
def nav_link(
    context: Context, name: str, label: str, symbol: str = "", *, also: str = "", **query: str
) -> SafeString:
    """Write a link that is marked as current on its own page and on the space-separated pages of `also`."""
    here = context["request"].resolver_match.url_name in (name, *also.split())
    return format_html(
        '<a href="{}" aria-current="{}">{}{}</a>',
        context["visit"].url(name, **query),
        "page" if here else "false",
        icon(symbol) if symbol else "",
        label,
    )


@register.simple_tag
def latency(milliseconds: float, operation: str) -> SafeString:
    """Write a latency badge: green within the operation's budget, amber up to twice that, and red beyond."""
    budget = BUDGETS_MS[operation]
    colour = "green" if milliseconds <= budget else "amber" if milliseconds <= 2 * budget else "red"
    return format_html(
        '<span class="latency {}" title="Server time of this {}. Its budget is {} ms.">{} ms</span>',
        colour,
        operation,
        budget,
        f"{milliseconds:.1f}",
    )


@register.filter
def ago(moment: datetime) -> SafeString:
    """Show a recent time as its age, and an older one as its day. Pointing at it shows it in full."""
    seconds = (timezone.now() - moment).total_seconds()
    if -60 < seconds < _DAYS_SHOWN_AS_AGE * 86400:
        ages = (f"{seconds // size:.0f} {unit} ago" for size, unit in _AGES if seconds >= size)
        text = next(ages, "just now")
    else:
        day = timezone.localdate(moment)
        text = f"{day.day} {day:%b %Y}"
    return format_html('<time datetime="{}">{}</time>', format_time(moment), text)


@register.filter
def number(value: float) -> str:
    return f"{value:,}"
