from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.services.learning.parts import parts

SPEAKERS = st.sampled_from(["person", "assistant", "tool", "injected"])
TURNS = st.lists(st.builds(Turn, SPEAKERS, st.text("ab .\n。", max_size=200)), max_size=8)


def spoken(turns):
    return [(t.speaker, letter) for t in turns if t.speaker == "person" for letter in t.text]


def pieces(found):
    return [piece for part in found for piece in part.pieces]


@given(TURNS, st.integers(1, 150))
def test_parts_fit_and_lose_no_word_of_the_persons_wherever_reading_resumes(turns, size):
    found = list(parts(turns, 0, size))
    assert all(sum(len(piece.text) for piece in part.pieces) <= size for part in found)
    assert all(piece.speaker != "injected" for piece in pieces(found))
    assert found[-1].end == sum(len(turn.text) for turn in turns)
    for done in {1, len(found) // 2 + 1, len(found)}:
        rest = parts(turns, found[done - 1].end, size + 7)
        assert spoken(pieces(found[:done]) + pieces(rest)) == spoken(turns)


def test_injected_text_is_carried_to_the_checks_of_later_parts():
    brief = Turn("injected", "The brief.")
    found = list(parts([brief, Turn("person", "word " * 100)], 0, 100))
    assert len(found) > 3
    assert all(brief in part.context for part in found)
