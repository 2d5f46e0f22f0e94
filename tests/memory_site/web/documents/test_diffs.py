"""Differences between two texts, as a page shows them."""

from memory_site.web.documents.diffs import word_diff


def test_a_diff_marks_only_the_words_that_changed():
    stretches = word_diff("Ship on Friday\n缓存失效\n", "Ship by Friday\n缓存有效\n").stretches
    changed = {kind: [text for text, is_changed in pieces if is_changed] for kind, pieces in stretches}
    assert changed == {"removed": ["on ", "失"], "added": ["by ", "有"]}
