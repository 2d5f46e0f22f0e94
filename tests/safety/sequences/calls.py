"""Makes a random call of each kind but undo, on both Memory and the model."""

from django.utils import timezone

from documents.kinds import TASK
from operations.core.operation import run
from tests.safety.sequences.model import Model, Refused, Untold
from tests.safety.sequences.texts import LAST_LINE, NAMES, PLACES, WORDS, form_of, text_of
from tests.support.agent import OPERATIONS, Agent
from tests.support.graphs import entity, relation

PATHS = [
    "/plan",
    "/Plan",
    "/plan (2)",
    "/a/risks",
    "/redis",
    "/entities/pg",
    "/entities/redis",
    "/entities/x",
]


class Calls:
    def __init__(self, space, chance):
        self.agents = [Agent(space, name) for name in ("ant", "bee", "cat")]
        self.chance, self.model, self.agent = chance, Model(), self.agents[0]
        self.actors, self.ids = {}, {}  # By the model's number of each call that changed something.
        self.times = [timezone.now()]  # When each call began.

    def write(self):
        path = self._path() if self.chance.random() < 0.3 else self.chance.choice(PATHS)
        content = text_of(map(self.chance.choice, PLACES))
        given = self.chance.choice([{}, {}, {"title": self._name()}, {"tags": (self.chance.choice(WORDS),)}])
        self._both(
            lambda: self.model.write(path, content, **given), "write", path=path, content=content, **given
        )

    def retitle(self):
        if document := self.model.at(path := self._path()):
            given = {"content": document.now.content, "title": self._name()}
            self._both(lambda: self.model.write(path, **given), "write", path=path, **given)

    def edit(self):
        document = self.model.at(path := self._path())
        if not (form := document and form_of(document.now.content)):
            return
        place = self.chance.choice([2, 2, 4, 6])
        if form[-1] is None and self.chance.random() < 0.4:
            form[-1], arguments = LAST_LINE, {"operation": "append", "content": LAST_LINE}
        else:
            find, form[place] = form[place], self.chance.choice(PLACES[place])
            arguments = {"operation": "replace_text", "find": find, "content": form[place]}
        self._both(lambda: self.model.edit(path, text_of(form)), "edit", path=path, **arguments)

    def move(self):
        path, to = self._path(), self.chance.choice(PATHS)
        self._both(lambda: self.model.move(path, to), "edit", path=path, operation="move", to=to)

    def delete(self):
        path = self._path() if self.chance.random() < 0.9 else TASK
        self._both(lambda: self.model.delete(path), "delete", path=path)

    def restore(self):
        path, version = self._path(), self.chance.choice([None, None, 1, 2, 3])
        self._both(lambda: self.model.restore(path, version), "restore", path=path, version=version)

    def task(self):
        name = self.chance.choice(["Plan", "Build"])
        self._both(lambda: self.model.task(name), "task", activeTask=name)

    def update_graph(self):
        def some(make, *counts):
            return list(dict.fromkeys(make() for _ in range(self.chance.choice(counts))))

        def ends():
            return self._name(), self.chance.choice([*NAMES, "nowhere"])

        relate, unrelate, remove = some(ends, 0, 1, 2, 3), some(ends, 0, 0, 2), some(self._name, 0, 0, 0, 1)
        add = [name for name in some(self._name, 0, 1, 2) if name in remove or not self.model.is_held(name)]
        self._both(
            lambda: self.model.update_graph(unrelate=unrelate, remove=remove, add=add, relate=relate),
            "graph_update",
            entities=list(map(entity, add)),
            relations=[relation(*pair) for pair in relate],
            deleteEntities=remove,
            deleteRelations=[relation(*pair) for pair in unrelate],
        )

    def remember(self):
        key, text = self.chance.choice(["m1", "m2"]), self.chance.choice(["Likes tea", "Likes coffee"])
        self._both(
            lambda: self.model.add_entry(f"entry:{key}", "memory", text), "remember", id=key, content=text
        )

    def log_or_talk(self):
        if self.chance.random() < 0.3:
            kind, reply = "log", self.call("log", name="Hello")
        else:
            kind, reply = "turn", self.call("add_turn", id="chat", role="user", content="Hello")
        self.model.add_entry(reply.path, kind, "Hello")
        self.finish(reply)

    def delete_entries(self):
        if not (live := [one for one in self.model.entries if one.now.live]):
            return
        if (entry := self.chance.choice(live)).now.kind == "turn" and self.chance.random() < 0.7:
            turns = [one for one in live if one.now.kind == "turn"]
            self._both(lambda: self.model.set_live(turns, False), "clear_session", id="chat")
        else:
            self._both(lambda: self.model.set_live([entry], False), "delete", path=entry.now.path)

    def restore_from_trash(self):
        if not (trash := self.model.trash()):
            return
        path = self.chance.choice(list(trash))
        [id] = (one["id"] for one in self.agent.call("trash")["items"] if one["path"] == path)

        def restore():
            self.model.restore(path) if path.startswith("/") else self.model.set_live(trash[path], True)

        self._both(restore, "restore_from_trash", ids=[id])

    def call(self, name, /, **arguments):
        print(self.model.change, self.agent.access.actor.name, name, arguments)  # Shown if the test fails.
        return run(OPERATIONS[name], self.agent.access, arguments)

    def finish(self, reply):
        """End a call, which has made a change in the ledger if, and only if, it changed something."""
        number = self.model.change
        assert bool(reply.recorded_as) == any(one.events[-1].change == number for one in self.model.things)
        if reply.recorded_as:
            self.actors[number], self.ids[number] = self.agent.access.actor.name, reply.recorded_as
        self.model.change += 1
        self.times.append(timezone.now())

    def _both(self, on_model, name, /, **arguments):
        try:
            on_model()
        except Untold:
            return
        except Refused as refused:
            assert self.agent.refused(name, **arguments).code == str(refused)  # noqa: PT017
        else:
            self.finish(self.call(name, **arguments))

    def _name(self):
        return self.chance.choice(NAMES)

    def _path(self):
        """Nearly always one that is in use."""
        used = [one.now.path for one in self.model.documents if one.now.path != TASK]
        return self.chance.choice(used if used and self.chance.random() < 0.95 else PATHS)
