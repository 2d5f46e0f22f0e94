"""Any sequence of changes by two agents does what `model.py` says, and leaves what a reindex would."""

from itertools import count

from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from documents.history.versions import revision_at
from documents.models import Document, Entity, Link, Name
from search.models import Facet, Item, Passage
from spaces.tenancy import create_space
from tests.safety.effort import examples
from tests.safety.model import Model, Refused, State, Version
from tests.support.agent import Agent

WORDS = ["harbour", "lantern", "pebble"]
PLACES = ["/plan", "/Plan", "/plan (2)", "/a/plan", "/a/risks", "/b/risks", "/entities/Tide"]
BLOCKS = [
    *WORDS,
    "# Risks",
    "# Tide",
    "See [[plan]].",
    "See [[Risks#Late|risks]] and [[Scheme]].",
    "See [this](risks.md) and [that](../plan).",
    "## Observations\n\n- lantern\n\nThat is all.",
    "A paragraph that is long enough to be a passage by itself, about a pebble. " * 5 + "The end.",
]

actors = st.sampled_from(["ant", "bee"])
places = st.sampled_from(PLACES)
blocks = st.sampled_from(BLOCKS)
contents = st.builds(
    lambda front, body: front + "\n\n".join(body),
    st.sampled_from(["", "", "---\ntags: [harbour]\naliases: [Scheme]\nrank: 1\n---\n"]),
    st.lists(blocks, min_size=1, max_size=3),
)
choices = st.integers(0, 30)
_spaces = count()


class TwoAgents(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.space = create_space(f"sequence-{next(_spaces)}")
        self.agents = {name: Agent(self.space, name) for name in ("ant", "bee")}
        self.model, self.times = Model(), [timezone.now()]

    @rule(actor=actors, path=places, content=contents)
    def write(self, actor, path, content):
        self._both(actor, "write", (path, content), path=path, content=content)

    @rule(actor=actors, choice=choices, block=blocks)
    def append(self, actor, choice, block):
        path, change = self._path(choice), lambda content: f"{content}\n\n{block}"
        self._both(actor, "edit", (path, change), path=path, operation="append", content=block)

    @rule(actor=actors, choice=choices, find=st.sampled_from([*WORDS, "Risks"]), word=st.sampled_from(WORDS))
    def replace_text(self, actor, choice, find, word):
        def change(content):
            if content.count(find) != 1:
                raise Refused("INVALID_ARGUMENT")
            return content.replace(find, word)

        path = self._path(choice)
        self._both(
            actor, "edit", (path, change), path=path, operation="replace_text", find=find, content=word
        )

    @rule(actor=actors, choice=choices, to=places)
    def move(self, actor, choice, to):
        path = self._path(choice)
        self._both(actor, "move", (path, to), path=path, operation="move", to=to)

    @rule(actor=actors, choice=choices)
    def delete(self, actor, choice):
        self._both(actor, "delete", (path := self._path(choice),), path=path)

    @rule(actor=actors, choice=choices, version=st.none() | st.integers(1, 4))
    def restore(self, actor, choice, version):
        self._both(actor, "restore", (path := self._path(choice), version), path=path, version=version)

    @rule(actor=actors, undone=actors, choice=choices)
    def undo(self, actor, undone, choice):
        since = max(0, self.model.step - choice)
        expected = self.model.after_undo(undone, since)
        arguments = {"actor": undone, "since": self.times[since]}
        preview = self.agents[actor].call("undo", dryRun=True, **arguments)
        self.every_version_is_as_the_model_has_it()
        reply = self.agents[actor].call("undo", **arguments)
        assert (reply["reverted"], reply["skipped"]) == (preview["reverted"], preview["skipped"])
        for history, states, state in zip(self.model.histories, self._stored(), expected, strict=True):
            # Making room may rename what is in the trash, and may take more than one version.
            assert states[-1] == (state._replace(path=states[-1].path) if state.trashed else state)
            history += [Version(added, actor, self.model.step) for added in states[len(history) :]]
        self._tick()

    @invariant()
    def every_version_is_as_the_model_has_it(self):
        assert self._stored() == [[version.state for version in each] for each in self.model.histories]

    @invariant()
    def a_word_finds_the_live_documents_that_hold_it(self):
        word = WORDS[self.model.step % len(WORDS)]
        states = (history[-1].state for history in self.model.histories)
        holders = {state.path for state in states if word in state.content and not state.trashed}
        assert set(self.agents["ant"].found(word, limit=50)) == holders

    def teardown(self):
        live = self._derived()
        self.agents["ant"].call("reindex")
        assert live == self._derived()

    def _both(self, actor, verb, for_model, **arguments):
        agent, operation = self.agents[actor], "edit" if verb == "move" else verb
        try:
            getattr(self.model, verb)(actor, *for_model)
        except Refused as refused:
            assert agent.refused(operation, **arguments).code == str(refused)  # noqa: PT017
        else:
            agent.call(operation, **arguments)
        self._tick()

    def _tick(self):
        self.model.step += 1
        self.times.append(timezone.now())

    def _path(self, choice):
        """Nearly always one that is in use."""
        used = [history[-1].state.path for history in self.model.histories]
        return used[choice % len(used)] if used and choice < 28 else PLACES[choice % len(PLACES)]

    def _stored(self):
        return [
            [State(r.path, r.content, r.trashed) for r in (revision_at(d, n + 1) for n in range(d.version))]
            for d in Document.objects.filter(space=self.space).order_by("pk")
        ]

    def _derived(self):
        columns = {
            Document: "path key kind title tags metadata excerpt",
            Name: "document role key",
            Link: "source text relative sentence destination",
            Entity: "document live name type observations",
            Item: "shelf ref path kind title tags facets_digest",
            Facet: "shelf ref item__path",
            Passage: "item__path position context text length",
        }
        derived = {
            model: sorted(map(repr, model.objects.filter(space=self.space).values_list(*names.split())))
            for model, names in columns.items()
        }
        for query in (*WORDS, "plan risks"):
            results = self.agents["ant"].call("search", query=query, limit=50)["results"]
            derived[query] = sorted(
                (result["path"], result["score"], result["snippet"]) for result in results
            )
        return derived


def test_any_sequence_of_changes_does_what_the_model_says_and_leaves_a_true_index(db):
    run_state_machine_as_test(TwoAgents, settings=examples(12, stateful_step_count=30))
