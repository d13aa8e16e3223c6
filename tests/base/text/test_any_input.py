import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.records.knowledge import lines
from spacekeeper.records.tasks.task_file import tasks_in
from spacekeeper.records.team import decision_log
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


def test_lines_pasted_with_no_break_spaces_are_still_entries():
    def pasted(line):
        return f"{line}\n".replace(" ", "\xa0").encode()

    (task,) = tasks_in(pasted("- [x] `task-1` Count (assignee: scout; added 2026-03-02)"), ())
    assert (task.id, task.text, task.state) == ("task-1", "Count", "done")
    (event,) = lines.parse(lines.EVENT, pasted("- 2026-03-02 scout: Counted"))
    assert (event.day, event.source, event.text) == ("2026-03-02", "scout", "Counted")
    (decision,) = decision_log.parse(pasted("- Ship [by: person:Ana; id: 1]"))
    assert (decision.text, decision.actor, decision.id) == ("Ship", "person:Ana", "1")
