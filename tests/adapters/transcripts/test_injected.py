import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.adapters.transcripts.injected import separate

BRIEF = "<spacekeeper>\nKnown\n</spacekeeper>"
fragments = st.sampled_from(
    ["<spacekeeper>", "</spacekeeper>", "<system-reminder>", "</system-reminder>", "\n", "<", "a"]
)


def pieces(speaker, text):
    return [(turn.speaker, turn.text) for turn in separate(Turn(speaker, text))]


@pytest.mark.parametrize("speaker", ["person", "assistant", "tool"])
def test_the_brief_is_injected_in_any_turn(speaker):
    assert pieces(speaker, f"Before {BRIEF} after") == [
        (speaker, "Before"),
        ("injected", BRIEF),
        (speaker, "after"),
    ]


def test_a_block_that_was_cut_short_runs_to_the_end():
    assert pieces("person", f"Hi\n{BRIEF[:-5]}") == [("person", "Hi"), ("injected", BRIEF[:-5])]


def test_mentioned_tags_and_markup_stay_the_persons():
    text = "Never print the <system-reminder> tag, or <b>bold</b>."
    assert pieces("person", text) == [("person", text)]


@given(st.lists(fragments).map("".join))
def test_no_text_is_lost_or_reordered(text):
    joined = "".join(piece for _, piece in pieces("person", text))
    assert joined.replace("\n", "") == text.replace("\n", "")
