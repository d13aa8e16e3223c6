"""Opening a folder in whatever state it has come to be."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from spacekeeper import Space
from spacekeeper.store.core import foundation
from tests.conftest import SAMPLES
from tests.support.doors import Cli
from tests.support.inspecting import assert_sound, drop, problems, refused, texts


@pytest.fixture
def folder(tmp_path):
    """A closed space, with some history."""
    with Space.create(tmp_path / "closed") as space:
        space.memory.edit(space.memory.add("Ferries leave at eight.").id, "Ferries leave at nine.")
    return space.path


def assert_whole(folder):
    with Space.open(folder) as space:
        assert [memory.text for memory in space.memory.search("ferry")] == [
            "Ferries leave at nine."
        ]
        assert len(space.log()) == 3
        assert_sound(space)


def test_a_deleted_cache_loses_nothing(folder, home):
    shutil.rmtree(home / "spacekeeper/cache")
    assert_whole(folder)


def test_a_cache_of_garbage_is_replaced(folder, home):
    (file,) = home.rglob("index-*.sqlite")
    file.write_bytes(b"garbage" * 1000)
    assert_whole(folder)


@pytest.mark.parametrize("table", ["memories", "memory_stems_data", "touches"])
def test_index_mends_a_cache_that_is_damaged_deep_inside(folder, home, table):
    (file,) = home.rglob("index-*.sqlite")
    with closing(sqlite3.connect(file)) as db:
        (size,) = db.execute("PRAGMA page_size").fetchone()
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name=?", [table]).fetchone()
    with file.open("r+b") as damaged:
        damaged.seek((page - 1) * size)
        damaged.write(b"\xff" * size)
    (folder / "memory/MEMORY.md").unlink()
    assert Cli(folder)("index")["memories"] == 1
    assert_whole(folder)


def test_threads_agree_after_the_cache_is_deleted_under_them(space, home):
    space.memory.add("Before.")
    shutil.rmtree(home / "spacekeeper/cache")
    with ThreadPoolExecutor(1) as worker:
        worker.submit(space.memory.add, "After.").result()
    assert texts(space) == ["After.", "Before."]


def test_a_copy_and_a_zip_are_whole_and_independent(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "copy")
    shutil.unpack_archive(shutil.make_archive(tmp_path / "z", "zip", folder), tmp_path / "unzipped")
    for name in ("copy", "unzipped"):
        assert_whole(tmp_path / name)
        with Space.open(tmp_path / name) as space:
            space.undo()
            assert texts(space) == ["Ferries leave at eight."]
    assert_whole(folder)


def test_adoption_is_shown_first_and_changes_no_file(tmp_path):
    files = {"memory/a.md": b"\xef\xbb\xbfOne.\r\n", "docs/b.txt": b"Two", "notes.txt": b"Three"}
    for path, content in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(content)
    (tmp_path / ".git").mkdir()
    plan = foundation.adoption(tmp_path)
    assert (plan.adopted, plan.left_alone) == (("docs/b.txt", "memory/a.md"), ("notes.txt",))
    assert "subfolder" in plan.describe()
    with Space.create(tmp_path) as space:
        assert texts(space) == ["One."]
    assert {path: (tmp_path / path).read_bytes() for path in files} == files
    with refused("exists"):
        Space.create(tmp_path)


def test_a_future_format_is_read_and_never_written(space):
    space.memory.add("Old.")
    drop(space, "space.toml", 'format = 2\n[memory]\ngive_to_jobs = "sometimes"\n')
    with refused("read_only"):
        space.memory.add("While open.")
    with Space.open(space.path) as reopened:
        assert texts(reopened) == ["Old."]
        assert problems(reopened) == [("read_only", "space.toml")]
        with refused("read_only"):
            reopened.memory.add("New.")


@pytest.mark.parametrize("broken", [b"name = ", b"\xff\xfe", b"[brief]\nbudget = 5", b"model = 1"])
def test_broken_settings_leave_the_last_good_ones(space, home, broken):
    space.config.set("memory.give_to_jobs", "off")
    file = drop(space, "space.toml", broken)
    shutil.rmtree(home / "spacekeeper/cache")
    with Space.open(space.path) as reopened:
        assert reopened.config.all() == space.config.all()
        assert reopened.config.get("memory.give_to_jobs") is False
        assert problems(reopened) == [("bad_settings", "space.toml")]
        with refused("bad_settings"):
            reopened.config.set("name", "Other")
    assert file.read_bytes() == broken


def test_deleted_settings_are_put_back(folder):
    original = (folder / "space.toml").read_bytes()
    (folder / "space.toml").unlink()
    with Space.open(folder) as space:
        assert problems(space) == [("put_back", "space.toml")]
    assert (folder / "space.toml").read_bytes() == original


def test_the_frozen_sample_of_format_1_opens_whole(tmp_path):
    shutil.unpack_archive(SAMPLES / "format-1.zip", tmp_path)
    with Space.open(tmp_path) as space:
        assert space.name == "Harbour"
        assert {(memory.path, memory.pinned) for memory in space.memory.list()} == {
            ("memory/ferry-times.md", True),
            ("memory/tides.md", False),
        }
        assert texts(space, archived=True) == ["The old pier closes in winter."]
        assert space.memory.search("tide")[0].id == "memory/tides.md"
        assert [v.memory.text for v in space.memory.versions("memory/ferry-times.md")] == [
            "Ferries leave at nine.",
            "Ferries leave at eight.",
        ]
        assert [p.text for p in space.inbox.rejected()] == ["Dogs travel free."]
        (job,) = space.jobs.list()
        assert next(space.jobs.turns(job.id)).text == "Draft the timetable notice."
        assert (tmp_path / job.run).is_file()
        assert len(space.log()) == 10
        assert_sound(space)
        (waiting,) = space.inbox.list()
        space.inbox.apply(waiting.id)
        assert "Bicycles need a ticket" in space.brief().text
