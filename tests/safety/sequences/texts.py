"""The texts of the model's documents. Each is a form with fixed lines, so merging two needs no diff."""

WORDS = ["harbour", "lantern", "pebble"]
NAMES = ["pg", "redis", "shop"]
LAST_LINE = "- lantern"

# What may stand in each place. A place with one choice keeps its neighbours apart.
PLACES = [
    [None, "---\ntags: [harbour]\naliases: [Scheme]\nrank: 1\n---"],
    ["## Name"],
    ["Has no heading.", *(f"# {name}" for name in NAMES)],
    ["## Links"],
    ["See [[plan]].", "See [[Risks#Late|risks]] and [[Scheme]].", "See [this](risks.md), [that](../plan)."],
    ["## Story"],
    [
        "Of a harbour.",
        "Of a lantern.",
        "A paragraph long enough to be a passage, about a pebble. " * 7 + "End.",
    ],
    ["## Observations\n- is a thing"],
    [None, LAST_LINE],
]


def text_of(form):
    return "\n".join(filter(None, form))


def form_of(text):
    """Read a text as a form, or return None if it is not one."""
    form = [next((one for one in choices if one and one in text), None) for choices in PLACES]
    is_whole = all(one in choices for one, choices in zip(form, PLACES, strict=True))
    return form if is_whole and text_of(form) == text else None
