"""What an undo should do: every field that the chosen changes set goes back, unless it was set again."""

from itertools import pairwise

from tests.safety.sequences.model import Document, Relation, Untold
from tests.safety.sequences.texts import LAST_LINE, form_of, text_of

SKIPPED = "skipped"


class Plan:
    """The states that an undo of some changes gives things, and the things that it skips."""

    def __init__(self, model, changes, *, merge, left=()):
        self.model, self.changes = model, changes
        self.wanted, self.taken_back, self.follows = {}, {}, {}
        self.skipped = set()
        for thing in (*model.documents, *model.entries):
            if thing not in left and (own := self._own(thing)):
                self._want(thing, self._without(thing, own, merge), own)
        while blocked := self._without_a_path():
            self._want(blocked, SKIPPED, [])
        for relation in model.relations:
            self._plan_relation(relation)
        self._settle_ends()
        for relation in set(left) & self.wanted.keys():
            del self.wanted[relation]
        self._settle_ends()

    def _stands(self, thing, event):
        """An event counts unless an undo that counts, and is not being undone, has taken it back."""
        undos = (one for one in thing.events if event in (one.undoes or ()))
        return not any(one.change not in self.changes and self._stands(thing, one) for one in undos)

    def _own(self, thing):
        return [one for one in thing.events if one.change in self.changes and self._stands(thing, one)]

    def _staying(self, thing, after):
        others = (one for one in thing.events if one.change not in self.changes and one.undoes is None)
        return [one for one in others if one.time > after.time and self._stands(thing, one)]

    def _want(self, thing, state, own):
        self.wanted.pop(thing, None)
        self.taken_back[thing] = [] if state is SKIPPED else own
        if state is SKIPPED:
            self.skipped.add(thing)
        elif state != thing.now:
            self.wanted[thing] = state

    def _without(self, thing, own, merge):
        def before(event):
            return event.before or thing.now._replace(live=False)

        staying = self._staying(thing, own[0])
        joints = [(one.after, before(other)) for one, other in pairwise(own)] + [(own[-1].after, thing.now)]
        if all(_same(*joint) for joint in joints) and (merge or not staying):
            return before(own[0])
        if not merge and not staying:
            raise Untold  # Only other undos came between, which do not stand in the way by themselves.
        state = thing.now if merge else SKIPPED
        for event in reversed(own):
            if state is not SKIPPED:
                state = _merged(before(event), event.after, state, creates=event.afresh)
        return thing.now if state is SKIPPED and _same(thing.now, before(own[0])) else state

    def _without_a_path(self):
        """Find a document whose earlier path is taken. The one that was changed last has the first pick."""
        ends = {one: self.wanted.get(one, one.now) for one in self.model.documents}
        moving = [one for one, state in ends.items() if state.path.lower() != one.now.path.lower()]
        taken = {state.path.lower() for one, state in ends.items() if state.live and one not in moving}
        moving.sort(key=lambda one: -max(e.time for e in one.events if e.change in self.changes))
        for document in (one for one in moving if ends[one].live):
            if ends[document].path.lower() in taken:
                return document
            taken.add(ends[document].path.lower())
        return None

    def _plan_relation(self, relation):
        own = self._own(relation)
        free = [e for e in own if not e.follows or e.change in _changes(self.taken_back.get(e.follows, []))]
        state = _relation_without(relation, free)
        if _shown(relation.now) in (_shown(state), _shown(_relation_without(relation, own))):
            return
        # It is deleted under the name that it has. No call gave it another, so none can come back with it.
        state = state if state.live else relation.now._replace(live=False)
        toggles = list(filter(_toggles, free))
        if state.live == relation.now.live:
            self.follows[relation] = next(filter(None, (event.follows for event in free)), None)
        elif self._is_claimed(relation, state if state.live else relation.now, toggles[0]):
            state = SKIPPED
        else:
            self.follows[relation] = toggles[0].follows
        self._want(relation, state, free)

    def _is_claimed(self, relation, state, since):
        """Say whether someone has since made or deleted the relation on purpose, or its entity has gone."""
        later = list(filter(_toggles, self._staying(relation, since)))
        alike = (e for one in self.model.relations for e in self._staying(one, since) if e.path == state.path)
        return any(not e.follows for e in (*later, *alike)) or bool(later and not later[-1].after.live)

    def _settle_ends(self):
        """No two relations have the same ends, so one that would be another's double is not there."""
        planned = [one for one in self.model.relations if one in self.wanted and self.wanted[one].live]
        if len({self.wanted[one] for one in planned}) < len(planned):
            raise Untold
        for relation in planned:
            holder = self.model.holder(self.wanted[relation].ends)
            if holder and holder not in self.wanted:
                gone = relation.now._replace(live=False)
                self._want(relation, gone, self.taken_back[relation])


def _same(one, other):
    """Others push a document in the trash aside, and a deleted entry is simply not there."""
    if one.live or other.live:
        return one == other
    return not isinstance(one, Document) or one._replace(path=other.path) == other


def _merged(before, after, state, *, creates):
    if _same(state, after):
        return before
    if _same(state, before):
        return state
    if not (isinstance(state, Document) and state.live and after.live and (before.live or creates)):
        return SKIPPED
    if creates:
        return _without_its_first_lines(after, state)
    if len({before.content, after.content, state.content}) < 3:
        [content] = _fields([before.content], [after.content], [state.content])
    elif None in (forms := [form_of(one.content) for one in (before, after, state)]):
        raise Untold
    else:
        content = SKIPPED if SKIPPED in (form := _fields(*forms)) else text_of(form)
    fields = Document(*_fields(before, after, state))._replace(content=content)
    return SKIPPED if SKIPPED in fields else fields


def _without_its_first_lines(created, state):
    """What others have added to a document stays, and the rest goes."""
    if state.content == created.content:
        return state._replace(live=False)
    if None in (forms := [form_of(created.content), form_of(state.content)]):
        raise Untold
    changed = [(first, now) for first, now in zip(*forms, strict=True) if now and now != first]
    if any(first for first, _ in changed):
        return SKIPPED
    added = [now for _, now in changed]
    if state.is_entity and LAST_LINE in added:  # It stays an observation, of an entity with the same name.
        title = [f"{line}\n" for line in state.content.splitlines() if line.startswith("# ")]
        above = "".join([f"{one}\n" for one in added[:-1]] + title)
        return state._replace(content=above + "\n" * bool(above) + f"## Observations\n\n{LAST_LINE}\n")
    return state._replace(content=text_of(added)) if added else state._replace(live=False)


def _fields(before, after, state):
    return [
        was if now == became else now if was in (became, now) else SKIPPED
        for was, became, now in zip(before, after, state, strict=True)
    ]


def _relation_without(relation, events):
    state = relation.now
    for event in reversed(events):
        fields = zip(event.before or event.after._replace(live=False), event.after, state, strict=True)
        state = Relation(*(was if now == became else now for was, became, now in fields))
    return state


def _toggles(event):
    return not event.before or event.before.live != event.after.live


def _shown(relation):
    return relation.live and relation.ends


def _changes(events):
    return {event.change for event in events}
