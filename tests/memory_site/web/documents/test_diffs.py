"""Differences between two texts, as a page shows them."""

from base.diffs import unified_diff
from memory_site.web.documents.diffs import read_unified_diff, word_diff


def test_a_diff_marks_only_the_words_that_changed():
    stretches = word_diff("Ship on Friday\n缓存失效\n", "Ship by Friday\n缓存有效\n").stretches
    changed = {kind: [text for text, is_changed in pieces if is_changed] for kind, pieces in stretches}
    assert changed == {"removed": ["on ", "失"], "added": ["by ", "有"]}


def test_a_replys_diff_is_shown_like_the_texts_that_it_was_made_from():
    old = "".join(f"Line {number}\n" for number in range(30)) + "-- a rule\n"
    new = old.replace("Line 9\n", "Line nine\n").replace("-- a rule", "++ /plan fields")
    assert read_unified_diff(
        unified_diff(old, new, old_name="/plan", new_name="/plan"), path="/plan"
    ) == word_diff(old, new)
