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


def content_terms(text: str) -> list[str]:
    """List the terms of a text in order, without the English stop words."""
    return [term for token in tokens_of(text) for term in token.words + token.parts if term not in STOP_WORDS]
