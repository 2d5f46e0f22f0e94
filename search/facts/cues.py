"""The English words by which a statement reports a change, stresses the present, or only weighs a change."""

import re

from search.terms import stem

# Only forms that report a change. "Move" and "replace" are mostly instructions.
_CHANGE = """
    moved switched swapped replaced renamed migrated ported converted changed updated upgraded downgraded
    revised corrected superseded reverted adjusted rescheduled postponed shifted transferred reassigned
    relocated raised lowered increased decreased reduced extended shortened doubled halved bumped
    improved dropped retired deprecated removed deleted abandoned ditched scrapped stopped cancelled
    canceled decommissioned gone quit instead anymore -> →
    no_longer no_more any_more now_on here_on going_forward used_to as_of these_days for_good the_old
    handed_over took_over takes_over taken_over taking_over cut_over went_over
    shut_down gave_up brought_forward pushed_back
"""
_PRESENT = """
    now today currently recently starting effective the_new ever_since since_this since_last since_yesterday
    since_monday since_tuesday since_wednesday since_thursday since_friday since_saturday since_sunday
"""
_UNDECIDED = "should_we what_if considered proposed no_decision decided_against"
_WORD = re.compile(r"\w+|->|→")


class Cues:
    """A list of words and pairs of words. A regular expression takes ten times as long to find them."""

    def __init__(self, listed: str) -> None:
        self._cues = frozenset(listed.split())
        self.stems = frozenset(stem(cue) for cue in self._cues if cue.isalpha())
        self._starts = frozenset(cue.partition("_")[0] for cue in self._cues)

    def place_in(self, words: list[str]) -> int | None:
        for place, word in enumerate(words):
            if word in self._starts and not self._cues.isdisjoint([word, "_".join(words[place : place + 2])]):
                return place
        return None


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


CHANGE, PRESENT, UNDECIDED = Cues(_CHANGE), Cues(_PRESENT), Cues(_UNDECIDED)
