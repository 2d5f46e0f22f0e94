from hypothesis import given
from hypothesis import strategies as st

from documents.history.merging import Clash, merge_pieces, merge_text, merge_values

texts = st.lists(st.sampled_from(["a", "b", "c", "\n", "\n", "\r\n"]), max_size=12).map("".join)
# For each line of a text: who changes it, and how.
fates = st.lists(
    st.tuples(st.sampled_from(["ours", "theirs"]), st.sampled_from(["keep", "drop", "edit", "add"]))
)
values = st.dictionaries(st.sampled_from("abc"), st.integers(0, 2))


@given(texts, texts)
def test_a_change_of_one_side_or_the_same_of_both_is_taken_byte_for_byte(base, changed):
    for ours, theirs in ((base, changed), (changed, base), (changed, changed)):
        assert merge_text(base, ours, theirs) == changed


@given(texts, texts, texts)
def test_whether_two_sides_clash_does_not_depend_on_which_is_ours(base, ours, theirs):
    assert (merge_text(base, ours, theirs) is None) == (merge_text(base, theirs, ours) is None)


@given(fates)
def test_changes_to_different_lines_are_all_kept(fates):
    def text(*sides):
        lines = {"keep": "{0}\n", "drop": "", "edit": "{0} edited\n", "add": "{0}\nafter {0}\n"}
        changed = (lines[fate if side in sides else "keep"].format(n) for n, (side, fate) in enumerate(fates))
        return "Start\n" + "".join(f"{line}below {number}\n" for number, line in enumerate(changed))

    assert merge_text(text(), text("ours"), text("theirs")) == text("ours", "theirs")


@given(st.lists(st.booleans(), min_size=1))
def test_one_sides_appended_lines_are_taken_out_newest_first(is_theirs):
    versions = ["\n".join(["Start", *map(str, range(length))]) for length in range(len(is_theirs) + 1)]
    state = versions[-1]
    for number in reversed(range(len(is_theirs))):
        if is_theirs[number]:
            state = merge_text(versions[number + 1], state, versions[number])
    assert state == "\n".join(["Start", *(str(n) for n, theirs in enumerate(is_theirs) if not theirs)])


def test_a_line_that_both_sides_changed_differently_is_a_clash():
    assert merge_pieces("a\nb\n", "a\nx\n", "a\ny\n") == ["a\n", Clash("b\n", "x\n", "y\n")]


@given(values, values, values)
def test_each_value_is_that_of_the_side_that_changed_it(base, ours, theirs):
    merged, clashing = merge_values(base, ours, theirs)
    for key in "abc":
        was, our, their = (side.get(key) for side in (base, ours, theirs))
        assert (key in clashing) == (len({was, our, their}) == 3)
        assert merged.get(key) == (their if our == was else our)
