"""The last check of a note's HTML, which holds even if the code that wrote it has a fault."""

import nh3
from django.utils.safestring import SafeString, mark_safe

from memory_site.web.rendering.code import MATH_ATTRIBUTES, MATH_TAGS
from memory_site.web.rendering.html_tags import KEPT_ATTRIBUTES, SHOWN_TAGS

_PLAYER = {"src", "controls", "preload", "aria-label", "width", "height"}
_SANITISER = nh3.Cleaner(
    tags={*SHOWN_TAGS, *MATH_TAGS, "audio", "img", "input", "video"},
    attributes={
        "*": {"class", "id", "tabindex", *KEPT_ATTRIBUTES},
        "a": {"href", "rel"},
        "audio": _PLAYER,
        "img": {"src", "alt", "loading", "width", "height"},
        "input": {"type", "checked", "disabled", "aria-label"},
        "tr": {"hidden"},
        "video": _PLAYER,
        **{tag: set(MATH_ATTRIBUTES) for tag in MATH_TAGS},
    },
    url_schemes={"http", "https", "mailto", "data"},
    link_rel=None,
)


def sanitised(html: str) -> SafeString:
    return mark_safe(_SANITISER.clean(html))
