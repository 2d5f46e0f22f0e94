"""Lists and reads a toolset's resources and prompts."""

import re
from urllib.parse import quote, unquote

from base.errors import InvalidArgument, NotFound
from base.paths import ROOT
from mcp_bridge.clipping import MAX_REPLY_CHARACTERS, ROOM, Json, clip, clip_text, leading
from mcp_bridge.definitions import Answer, Toolset
from mcp_bridge.paging import OffsetPaging
from mcp_bridge.tools import as_text
from spaces.access import Access

PAGE_SIZE = 100

_POSITION = re.compile("[0-9]{1,9}")
_ADDRESS = re.compile(rf"(.*?)(?:\?offset=({_POSITION.pattern}))?", re.DOTALL)
_MAX_TITLE_CHARACTERS = 200


def list_resources(toolset: Toolset, access: Access, cursor: str | None) -> Json:
    if cursor and not _POSITION.fullmatch(cursor):
        raise InvalidArgument("This is not a cursor of this list. Leave it out to start again.")
    # The fixed resources cover the whole space, so a folder token is not shown them.
    fixed = toolset.resources if access.folder == ROOT and not cursor else []
    listed = [
        {"uri": one.uri, "name": one.name, "description": one.description, "mimeType": one.mime_type}
        for one in fixed
    ]
    if not (template := toolset.template):
        return {"resources": listed}
    offset = int(cursor or 0)
    found = [
        {
            "uri": template.prefix + quote(path.lstrip("/")),
            "name": path,
            "title": clip(title, _MAX_TITLE_CHARACTERS),
            "mimeType": template.mime_type,
        }
        for path, title in template.browse(access, offset, PAGE_SIZE + 1)
    ]
    page = leading(listed + found[:PAGE_SIZE], ROOM)
    shown = len(page) - len(listed)
    return {"resources": page} | ({"nextCursor": str(offset + shown)} if shown < len(found) else {})


def list_templates(toolset: Toolset) -> Json:
    if not (template := toolset.template):
        return {"resourceTemplates": []}
    described = {"name": template.name, "description": template.description, "mimeType": template.mime_type}
    return {"resourceTemplates": [{"uriTemplate": template.prefix + "{+path}", **described}]}


def read_resource(toolset: Toolset, access: Access, uri: str) -> Json:
    """Read a resource. A long one comes in parts, and continues at its address with `?offset=`."""
    address, position = _ADDRESS.fullmatch(uri).groups()  # type: ignore[union-attr]
    answer, mime_type = _read(toolset, access, address)
    offset = int(position or 0)
    if not isinstance(answer, str):
        page = OffsetPaging().slice(answer, offset)
        text, next_offset = as_text(page), page.get("nextOffset")
    elif len(answer) - offset > MAX_REPLY_CHARACTERS:
        text, next_offset = answer[offset : offset + ROOM], offset + ROOM
    else:
        text, next_offset = answer[offset:], None
    contents = [{"uri": uri, "mimeType": mime_type, "text": text}]
    if next_offset:
        notice = "This is only a part. Do not write it back as the whole. It goes on at this item's URI."
        contents.append({"uri": f"{address}?offset={next_offset}", "mimeType": "text/plain", "text": notice})
    return {"contents": contents}


def list_prompts(toolset: Toolset, access: Access) -> Json:
    prompts = toolset.prompts if access.folder == ROOT else []  # They cover the whole space too.
    return {"prompts": [{"name": one.name, "description": one.description} for one in prompts]}


def get_prompt(toolset: Toolset, access: Access, name: str) -> Json:
    for prompt in toolset.prompts:
        if prompt.name == name:
            content = {"type": "text", "text": clip_text(prompt.render(access))}
            return {"description": prompt.description, "messages": [{"role": "user", "content": content}]}
    names = ", ".join(prompt.name for prompt in toolset.prompts) or "none"
    raise NotFound(f"There is no prompt {name[:80]!r}. This toolset has: {names}.")


def _read(toolset: Toolset, access: Access, address: str) -> tuple[Answer, str]:
    for resource in toolset.resources:
        if resource.uri == address:
            return resource.read(access), resource.mime_type
    if (template := toolset.template) and address.startswith(template.prefix):
        return template.read(access, unquote(address.removeprefix(template.prefix))), template.mime_type
    raise NotFound(f"There is no resource {address[:200]!r}. List the resources to see what there is.")
