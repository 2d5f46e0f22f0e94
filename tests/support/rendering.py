"""Renders a note as its page would, for the reader who has an agent's rights."""

import re

from memory_site.web.frame.visits import Visit
from memory_site.web.rendering import render_markdown


def rendered(agent, content, **options):
    return render_markdown(Visit(None, agent.access, object(), []), content, **options)


def shape(agent, content, **options):
    """The HTML without attributes, and without line breaks between tags."""
    html = rendered(agent, content, **options).html
    return re.sub(r">\s*\n\s*<", "><", re.sub(r"<(\w+) [^>]*>", r"<\1>", html)).strip()


def links(html):
    """The address and the text of each link."""
    return re.findall(r'href="([^"]*)"[^>]*>([^<]*)', html)
