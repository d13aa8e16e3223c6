import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacekeeper import Space, SpaceError
from spacekeeper.store.core import cache, draft, upkeep
from spacekeeper.store.core.kinds import MEGABYTE
from tests.support.inspecting import assert_sound, change, drop, git, log_lines, refused, texts


def test_a_new_space_is_small(space):
    names = {path.name for path in space.path.iterdir()}
    assert names == {"space.toml", "memory", "skills", "events.log", ".space"}
    assert_sound(space)


def test_a_change_is_one_commit_and_one_log_line(space):
    outcome = space.memory.add("Ferries leave at nine.", "Ferries")
    shown = git(space.path, "log", "-1", "--format=%H|%an|%s", "--name-status").decode()
    assert shown == f"{outcome.revision}|person:Ana|Added “Ferries”\n\nA\tmemory/ferries.md\n"
    assert log_lines(space)[1].split("\t")[2:] == ["person:Ana", "memory.add", "Added “Ferries”"]
    assert len(log_lines(space)) == 2


def test_a_change_that_changes_nothing_leaves_no_trace(space):
    memory_id = space.memory.add("Ferries leave at nine.").id
    assert space.memory.edit(memory_id, "Ferries leave at nine.\n").revision is None
    assert space.memory.unpin(memory_id).revision is None
    assert len(space.log()) == 2


def test_a_change_on_both_branches_is_one_revision(space):
    files = {"tasks.md": b"list", "knowledge/events.md": b"e", "knowledge/tasks.md": b"notes"}
    change(space, files | {"SPACE.md": b"s"})
    assert git(space.path, "show", "knowledge:tasks.md") == b"list"
    assert git(space.path, "show", "knowledge:events.md") == b"e"
    assert git(space.path, "show", "space:SPACE.md") == b"s"
    space.reindex()
    assert len(space.log()) == 2
    assert_sound(space)
    space.undo()
    assert not any((space.path / path).exists() for path in files)


def test_a_reason_cannot_forge_a_log_line_or_a_trailer(space):
    change(space, {"SPACE.md": b"s"}, "Fine\n\nChange-Id: forged\n2026\tperson:Bo\u2028x")
    space.reindex()
    assert [len(line.split("\t")) for line in log_lines(space)] == [5, 5]
    assert_sound(space)


@pytest.mark.parametrize(
    "path", ["../out.md", "/memory/a.md", "memory/../x.md", "docs/.git/config", "docs/.git./x"]
)
def test_paths_cannot_leave_the_space_or_enter_a_repository(space, path):
    with refused("invalid_path"):
        change(space, {path: b"x"})


@pytest.mark.parametrize("path", ["events.log", "memory/MEMORY.md", "runs/a.md", "other.txt"])
def test_not_even_a_person_writes_the_record_or_generated_files(space, path):
    with refused("refused"):
        change(space, {"SPACE.md": b"s", path: b"x"})
    assert not (space.path / "SPACE.md").exists()


def test_a_full_folder_starts_subfolders(space):
    for number in range(draft.FULL_FOLDER - 1):
        (space.path / f"memory/{number}.md").write_text("Filler.")
    space.refresh()
    last, next_one = (space.memory.get(space.memory.add(text).id) for text in ("Last.", "Next."))
    assert last.path == "memory/last.md"
    assert next_one.path.count("/") == 2


def test_the_size_limit(space):
    with refused("too_large") as caught:
        space.memory.add("word " * (MEGABYTE // 5 + 1))
    assert "1 MB" in caught.value.message
    drop(space, "memory/fits.md", b"a\n" * (MEGABYTE // 2))
    drop(space, "memory/over.md", b"a\n" * (MEGABYTE // 2) + b"a")
    assert [memory.path for memory in space.memory.list()] == ["memory/fits.md"]
    assert [problem.code for problem in space.health.report().problems] == ["too_large"]


def test_the_count_limit_holds_at_both_doors_and_lifts(space, monkeypatch):
    monkeypatch.setattr(cache, "MOST_MEMORIES", 2)
    first, second = space.memory.add("One.").id, space.memory.add("Two.").id
    with refused("too_many"):
        space.memory.add("Three.")
    drop(space, "memory/four.md", "Four.")
    assert [problem.code for problem in space.health.report().problems] == ["too_many"]
    space.memory.archive(first)
    space.memory.delete(second)
    space.refresh()
    assert texts(space) == ["Four."]


@pytest.mark.parametrize("threshold", ["OBJECTS", "BYTES"])
def test_history_works_on_after_packing(space, monkeypatch, threshold):
    memory_id = space.memory.add("Before packing.").id
    assert not space.repack()
    monkeypatch.setattr(upkeep, f"_LOOSE_{threshold}_WORTH_PACKING", 0)
    assert space.repack()
    git(space.path, "pack-refs", "--all")
    assert git(space.path, "count-objects").startswith(b"0 objects")
    space.memory.edit(memory_id, "After packing.")
    space.undo()
    assert texts(space) == ["Before packing."]
    assert_sound(space)


@pytest.mark.parametrize("inside", [".", "space"])
def test_the_users_own_repository_is_untouched(tmp_path, inside):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)

    def snapshot():
        return {f: f.read_bytes() for f in (tmp_path / ".git").rglob("*") if f.is_file()}

    before = snapshot()
    with Space.create(tmp_path / inside) as space:
        space.memory.add("Ours.")
        assert_sound(space)
    assert snapshot() == before
    status = subprocess.check_output(["git", "-C", tmp_path, "status", "--porcelain", "-uall"])
    assert b"memory/ours.md" in status
    assert b".space" not in status


def test_lost_history_objects_are_reported(space):
    space.memory.add("Fragile.")
    blob = space.memory.list()[0].hash
    space.tend()
    file = space.path / ".space/history/objects" / blob[:2] / blob[2:]
    file.chmod(0o600)
    file.unlink()
    with Space.open(space.path) as reopened:
        assert [p.code for p in reopened.health.check().problems] == ["history_damaged"]


def test_without_its_history_a_space_starts_a_new_one(tmp_path):
    with Space.create(tmp_path) as space:
        space.memory.add("Kept.")
    shutil.rmtree(tmp_path / ".space")
    with Space.open(tmp_path) as space:
        assert texts(space) == ["Kept."]
        assert [revision.action for revision in space.log()] == ["space.create"]


DEEDS = ["add", "edit", "pin", "unpin", "archive", "restore", "delete", "undo", "redo", "rename"]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(DEEDS), st.integers(0, 2)), min_size=6, max_size=14))
def test_after_any_sequence_the_cache_is_what_the_files_say(tmp_path_factory, deeds):
    with Space.create(tmp_path_factory.mktemp("space")) as space:
        memory = space.memory
        memory.add("The first.")
        for step, (deed, number) in enumerate(deeds):
            known = memory.list() + memory.list(archived=True)
            chosen = known[number % len(known)] if known else None
            if deed == "add" or chosen is None:
                memory.add(f"Fact {step}.", f"Title {number}")
            elif deed == "edit":
                memory.edit(chosen.id, f"Edit {step}.")
            elif deed == "rename":
                (space.path / chosen.path).rename(space.path / f"memory/renamed-{step}.md")
                space.refresh()
            elif deed in ("undo", "redo"):
                try:
                    getattr(space, deed)()
                except SpaceError as error:
                    assert error.code in ("nothing_to_undo", "conflict")
            else:
                getattr(memory, deed)(chosen.id)
        before = memory.list(), memory.list(archived=True), space.log()
        space.reindex()
        assert (memory.list(), memory.list(archived=True), space.log()) == before
        assert_sound(space)
