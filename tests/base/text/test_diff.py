from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.base.text.diff import apply_hunks, hunks

PIECES = ["a\n", "b\n", "c\r\n", "\n", "\r", "\ufeff", "word ", "\0", "\u2028", "# H\n", "😀"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(texts, texts, st.integers(0, 3))
def test_all_hunks_give_after_and_none_give_before(before, after, context):
    every = range(len(hunks(before, after, context)))
    assert apply_hunks(before, after, every, context) == after
    assert apply_hunks(before, after, [], context) == before


@given(texts, texts, st.sets(st.integers(0, 4)))
def test_what_is_applied_is_what_the_hunks_show(before, after, accepted):
    lines = [line + "\n" for line in before.split("\n")]
    lines[-1] = lines[-1][:-1]
    for number, hunk in reversed(list(enumerate(hunks(before, after)))):
        old = [line for line in hunk.lines if line.kind != "added"]
        assert all(lines[line.old_number - 1] == line.text + line.ending for line in old)
        if number in accepted:
            start = old[0].old_number - 1 if old else 0
            kept = [line.text + line.ending for line in hunk.lines if line.kind != "removed"]
            lines[start : start + len(old)] = kept
    assert apply_hunks(before, after, accepted) == "".join(lines)


def test_a_hunk_has_its_heading_numbers_and_changed_words():
    before = "# Order\n```\n# comment\n```\nGroup by package and sort by date.\n"
    (hunk,) = hunks(before, before.replace("package", "customer impact").replace("date", "reach"))
    added = hunk.lines[-1]
    assert (hunk.heading, added.old_number, added.new_number) == ("Order", None, 5)
    assert [added.text[start:end] for start, end in added.words] == ["customer impact", "reach"]


def test_a_changed_line_ending_is_flagged():
    (hunk,) = hunks("a\r\n", "a")
    assert [(line.ending, line.ending_changed) for line in hunk.lines] == [
        ("\r\n", True),
        ("", True),
    ]


def test_one_change_in_a_megabyte_of_repeated_lines():
    half = "same line\n" * 50_000
    (hunk,) = hunks(half + half, half + "new\n" + half)
    assert [line.text for line in hunk.lines if line.kind != "context"] == ["new"]
