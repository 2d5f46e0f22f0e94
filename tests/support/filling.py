"""Fills a space with one of everything that a page can show."""

from django.apps import apps
from django.utils import timezone

from documents.models import Document
from tests.support.agent import Agent
from tests.support.sessions import capture

SCRIPT_LINKS = (
    "[a](javascript:alert(1)) [b](JaVa&#9;script:alert(1)) <javascript:alert(1)> ![c](javascript:x)"
)


def fill_with(text, space):
    """Put `text` wherever an agent can put text, and give the parts of addresses that lead to it."""
    agent, path = Agent(space, text), f"/{text}/{text}"
    content = (
        f"# {text}\n\n<script>alert(1)</script>\n\n## {text}\n\n"
        f"[[{text}]] [[{path}|{text}]] {SCRIPT_LINKS}\n\n"
        f"![{text}](x '{text[2:]}')\n\n```html\n{text}\n```\n</textarea></title></script>{text}"
    )
    labels = {"title": text, "tags": [text], "type": text, "source": text, "metadata": {text: text}}
    for where in (path, f"{path} 2", f"{path} 3", f"/personas/{text}"):
        agent.write(where, content, **labels)
    agent.write(path, content + text)
    agent.call("delete", path=f"{path} 3")
    for where in (path, f"{path}.png", f"{path} 3"):
        agent.call("save_attachment", path=where, content=text.encode())
    agent.call("delete_attachment", path=f"{path} 3")
    agent.call(
        "graph_update",
        entities=[{"name": text, "entityType": text, "observations": [text, SCRIPT_LINKS]}],
        relations=[{"from": text, "to": f"{text} 2", "relationType": text}],
    )
    agent.call("task", activeTask=text, status="BLOCKED", reason=text, nextSteps=[text], lastCommit=text)
    told = dict.fromkeys(("name", "problem", "solution", "action", "cause", "session", "model"), text)
    entry = agent.call("log", tags=[text], files=[text], **told)
    agent.write(f"/projects/{text}/{text}", content)
    agent.call("task", activeTask=text, project=text)
    agent.call("log", project=text, **told)
    agent.call("add_turn", id=text, role="user", content=content)
    calls = f"▸ {text}: {text}\n▸ {text}\n✗ {text}"
    capture(
        agent, f"{text} 2", content, f"{content}\n{calls}", client=text, title=text, branch=text, project=text
    )
    agent.call("remember", content=content, userId=text, sessionId=text, capability=text)
    return {
        "path": path,
        "name": text,
        "key": entry["id"],
        "day": timezone.now().date(),
        "object_id": Document.objects.get(space=space, path=path).pk,
    }


def stored():
    """Every row, but for those that note a visit."""
    models = [model for model in apps.get_models() if model.__name__ not in ("Session", "Quota", "Actor")]
    return {model: list(model.objects.order_by("pk").values()) for model in models}
