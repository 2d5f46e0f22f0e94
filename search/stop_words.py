"""The stop words, such as "the" and "how", which say nothing about a question's subject.

They are indexed like any other, and count in a phrase or when a query has nothing else.
"""

from search.terms import stem, tokens_of

_WORDS = """
    a an the this that these those some any each such other
    i me my we us our you your he him his she her it its they them their
    what which who whom whose when where why how there here
    am is are was were be been do does did have has had can could will would shall should might must
    of to in on at by for from with as into about than and or but if so then also not no
    s t d ll m re ve don doesn didn isn aren wasn
"""
STOP_WORDS = frozenset(map(stem, _WORDS.split()))

# The same for other languages, without those that are English words or common acronyms too.
_OTHER_WORDS = """
    der das den dem ein eine einen einem einer eines und oder ist sind wird werden von vom zu zum zur auf aus
    bei fur im nach uber wie wer wo wann warum welche welcher ich wir sie nicht
    el la los las un una del de en y que por para es se su al como cual cuando donde quien
    le les une du et dans sur avec au aux qui quel quelle ou quand pourquoi nous vous je sont
    il lo gli di della dei che nel sono um uma da em os nao qual quando onde het een voor niet wat hoe
    и в на с по к у о из за от для не что как где когда кто это ли или
"""
OTHER_STOP_WORDS = frozenset(_OTHER_WORDS.split())

# Words with which people steer a conversation or an agent, whatever the subject. A search counts them, but
# they are no reason to recall anything.
_SMALL_TALK = """
    yes yeah yep no nope nah ok okay sure fine right wrong good great nice cool awesome perfect excellent lgtm
    thanks thank thx cheers please sorry hi hello hey bye oh ah hmm huh well wow oops alright agree exactly
    go ahead continue proceed carry keep going next step start stop wait hold done finish ready resume
    try retry again redo undo instead another one two first second last both all more less same else rest
    do doing make let get give take put use add change fix check look see show run work help need want like
    explain tell say said mean think know understand sound seem sense happen thing something anything
    everything nothing stuff way bit just really very too still now yet already actually maybe never mind
    up down out off over back ship push commit merge short shorter long longer better simpler example
    elaborate summarize summarise point idea far lot today bye goodbye diff rebase resolve
"""
SMALL_TALK = frozenset(map(stem, _SMALL_TALK.split()))


def content_terms(text: str) -> list[str]:
    """List the terms of a text in order, without the English stop words."""
    return [term for token in tokens_of(text) for term in token.words + token.parts if term not in STOP_WORDS]


def telling_terms(text: str) -> set[str]:
    """Give the terms that say what a text is about. Small talk has none."""
    return set(content_terms(text)) - SMALL_TALK
