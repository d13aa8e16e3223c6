import pytest

from tests.support.inspecting import problems


@pytest.fixture
def index(space):
    space.memory.add("Ferries leave at nine.", "Ferries [summer]")
    space.tend()
    return space.path / "memory/MEMORY.md"


def proposed(space):
    space.tend()
    return sorted(proposal.text for proposal in space.inbox.list())


def test_it_lists_what_is_not_archived(space, index):
    space.memory.archive(space.memory.add("Shelved.").id)
    space.tend()
    lines = index.read_text().splitlines()
    assert lines[-1] == r"- [Ferries \[summer\]](ferries-summer.md): Ferries leave at nine."
    assert "Shelved" not in index.read_text()


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_written_lines_become_proposals_once(space, index, mark, end):
    original = index.read_text()
    edited = f"{mark}{original}\n## Mine\n- Dogs go free.\n2. Cats pay.\nDogs go free.\n"
    index.write_bytes(edited.replace("\n", end).encode())
    assert proposed(space) == proposed(space) == ["Cats pay.", "Dogs go free."]
    assert {proposal.actor for proposal in space.inbox.list()} == {"outside"}
    assert index.read_text() == original
    assert "Dogs" not in space.brief().text


def test_a_reworded_line_is_proposed(space, index):
    index.write_text(index.read_text().replace("at nine", "at ten"))
    assert proposed(space) == ["Ferries leave at ten."]


def test_a_stale_editor_does_not_propose_a_deleted_memory(space, index):
    stale = index.read_text()
    space.memory.delete("memory/ferries-summer.md")
    space.tend()
    index.write_text(stale + "- New.\n")
    assert proposed(space) == ["New."]


def test_another_encoding_is_kept_and_reported(space, index):
    index.write_bytes(b"- Caf\xe9")
    assert proposed(space) == []
    assert problems(space) == [("not_utf8", "memory/MEMORY.md")]


def test_an_index_that_cannot_be_written_fails_no_command(space, index, cli):
    index.unlink()
    index.mkdir()
    assert cli("memory", "add", "Saved.")["status"] == "applied"
    assert problems(space) == [("disk", "memory/MEMORY.md")]
    index.rmdir()
    space.tend()
    assert problems(space) == []
