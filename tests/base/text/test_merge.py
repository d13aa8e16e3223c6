from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.base.text.merge import merge_markdown, merge_text

TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "d"]), max_size=8).map("".join)


@given(TEXTS, TEXTS)
def test_a_change_on_one_side_is_taken(base, changed):
    assert merge_text(base, changed, base) == (changed, False)
    assert merge_text(base, base, changed) == (changed, False)


@given(TEXTS, TEXTS, TEXTS)
def test_a_clean_merge_is_the_same_from_either_side(base, left, right):
    one, other = merge_text(base, left, right), merge_text(base, right, left)
    assert one.conflict == other.conflict
    assert one.conflict or one.text == other.text


@given(st.lists(st.sampled_from(["left", "right", "neither"]), max_size=12))
def test_edits_of_lines_that_lie_apart_all_survive(editors):
    def text(*sides):
        return "".join(f"{n} {who in sides}\nkept {n}\n" for n, who in enumerate(editors))

    assert merge_text(text(), text("left"), text("right")) == (text("left", "right"), False)


def test_a_conflict_takes_the_wanted_side_and_says_so():
    assert merge_text("a\nb\n", "x\nb\n", "y\nb\n") == ("y\nb\n", True)


def test_keys_added_side_by_side_both_stay():
    base, current, wanted = (f"---\nid: a\n{key}---\nText\n" for key in ("", "x: 1\n", "y: 2\n"))
    assert merge_markdown(base, current, wanted) == ("---\nid: a\nx: 1\ny: 2\n---\nText\n", False)
