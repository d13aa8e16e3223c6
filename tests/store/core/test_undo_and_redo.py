import pytest

from spacekeeper import Space, SpaceError
from tests.support.inspecting import assert_sound, drop, refused, texts


def test_undo_walks_back_and_redo_forward(space):
    space.memory.edit(space.memory.add("One.").id, "Two.")
    seen = []
    for step in (space.undo, space.undo, space.redo, space.redo, space.undo):
        step()
        seen.append(texts(space))
    assert seen == [["One."], [], ["One."], ["Two."], ["One."]]
    space.memory.add("Three.")
    with refused("nothing_to_undo"):
        space.redo()
    assert_sound(space)


def test_undo_keeps_later_edits_and_follows_moves(space):
    memory_id = space.memory.add("a\nb\nc", "Letters").id
    first = space.memory.edit(memory_id, "A\nb\nc").revision
    space.memory.edit(memory_id, "A\nb\nC")
    (space.path / "memory/letters.md").rename(space.path / "memory/renamed.md")
    space.memory.archive(memory_id)
    space.undo(first[:8])
    memory = space.memory.get(memory_id)
    assert (memory.text, memory.path) == ("a\nb\nC", "memory/archive/renamed.md")
    with refused("nothing_to_undo"):
        space.undo(first)


def test_a_conflict_undoes_no_part(space):
    ids = [space.memory.add(text).id for text in ("One.", "Two.")]
    pinned = space.memory.pin(*ids).revision
    space.memory.delete(ids[1])
    with refused("conflict"):
        space.undo(pinned)
    assert space.memory.get(ids[0]).pinned


def test_many_at_once_come_back_byte_for_byte(space):
    files = {drop(space, f"memory/{n}.md", f"\ufeffBare {n}.\r\n"): n for n in range(3)}
    for deed in (space.memory.pin, space.memory.archive, space.memory.delete):
        deed(*(f"memory/{n}.md" for n in range(3)))
        space.undo()
        assert all(f.read_bytes() == f"\ufeffBare {n}.\r\n".encode() for f, n in files.items())
    assert len(space.log()) == 10


def test_undoing_a_deletion_spares_the_memory_that_took_its_name(space):
    deleted = space.memory.delete(space.memory.add("Old.", "Same").id).revision
    space.memory.add("New.", "Same")
    space.undo(deleted)
    assert texts(space) == ["New.", "Old."]


def test_each_person_undoes_their_own(space, monkeypatch):
    space.memory.add("Ana's.")
    monkeypatch.setenv("SPACEKEEPER_PERSON", "Bo")
    with Space.open(space.path) as other:
        other.memory.add("Bo's.")
    drop(space, "memory/outside.md", "Outside.")
    space.undo()
    assert texts(space) == ["Bo's.", "Outside."]
    with refused("nothing_to_undo"):
        space.undo()
    with refused("refused"):
        space.undo(space.log()[-1].revision)


SETTINGS = {
    "model.kind": "builtin",
    "model.daily_tokens": 1234,
    "brief.budget": 4321,
    "memory.tidy_weekly": True,
    "knowledge.retention": "9d",
    "search.meaning": "off",
}


@pytest.mark.parametrize("undone", SETTINGS)
def test_undoing_one_setting_leaves_every_other(space, undone):
    default = space.config.get(undone)
    revisions = {key: space.config.set(key, value).revision for key, value in SETTINGS.items()}
    space.undo(revisions[undone])
    assert {key: space.config.get(key) for key in SETTINGS} == SETTINGS | {undone: default}


def test_a_change_that_is_gone_already_takes_no_earlier_one_with_it(space):
    space.memory.add("One.")
    (space.path / space.memory.get(space.memory.add("Two.").id).path).unlink()
    with pytest.raises(SpaceError, match=r"Nothing is left of: Added “Two”\. To undo an earlier"):
        space.undo()
    assert texts(space) == ["One."]
