import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fuzzing import SEEDS, TARGETS


@st.composite
def damaged_seeds(draw):
    seed = draw(st.sampled_from(SEEDS)).encode()
    start = draw(st.integers(0, len(seed)))
    return seed[:start] + draw(st.binary(max_size=4)) + seed[start + draw(st.integers(0, 8)) :]


@pytest.mark.parametrize("name", TARGETS)
@given(damaged_seeds())
def test_what_must_hold_of_any_input_does(name, data):
    TARGETS[name](data)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("skill", b"---\nname: tides\ndescription: High\npin\0ned: true\n---\n"),
        ("front_matter", b"---\nname: tides # w\0hy\n---\n"),
    ],
)
def test_a_control_character_in_front_matter_spoils_nothing_else(name, data):
    TARGETS[name](data)
