"""A Change lands whole or not at all, whatever happens to the process or the disk."""

import errno
import itertools
import os
import random
import subprocess
import sys
import time

import pytest

from spacekeeper import Space, SpaceError
from tests.support.inspecting import assert_sound, change, log_lines, refused, texts

BEFORE = {"memory/a.md": b"Old a.\n", "memory/b.md": b"Old b.\n", "tasks.md": b"Old tasks.\n"}
AFTER = {
    "memory/a.md": b"New a.\n",
    "memory/b.md": None,
    "memory/deep/c.md": b"New c.\n",
    "tasks.md": b"New tasks.\n",
}
DIES_AT_STEP = f"""
import itertools, os, signal, sys
from spacekeeper import Space
from tests.support.inspecting import change

space, steps = Space.open(sys.argv[1]), itertools.count()

def before_each_step(event, details):
    appends = event == "open" and details[1] == "a"
    if appends or event in ("os.rename", "os.remove", "shutil.rmtree"):
        has_journal = (space.path / ".space/journal").exists()
        if sys.argv[2] in (str(next(steps)), has_journal and "after the journal"):
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

sys.addaudithook(before_each_step)
change(space, {AFTER!r})
"""
ADDS = """
import sys
from spacekeeper import Space

with Space.open(sys.argv[1]) as space:
    for number in range(int(sys.argv[3])):
        print(space.memory.add(f"Fact {sys.argv[2]}/{number}.", "One title").id, flush=True)
        space.tend()
"""


def python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def prepared(folder):
    with Space.create(folder) as space:
        change(space, BEFORE)
    return folder


def has_landed(folder):
    """Reopens the space, which must then be in one of the two states and no other."""
    with Space.open(folder) as space:
        files = {p: (folder / p).read_bytes() if (folder / p).exists() else None for p in AFTER}
        assert files in (AFTER, dict.fromkeys(AFTER) | BEFORE)
        landed = files == AFTER
        assert [revision.actor for revision in space.log()] == ["person:Ana"] * (2 + landed)
        assert texts(space) == (["New a.", "New c."] if landed else ["Old a.", "Old b."])
        assert_sound(space)
    return landed


def test_a_kill_at_every_step(tmp_path):
    outcomes = []
    for step in itertools.count():
        folder = prepared(tmp_path / str(step))
        with python(DIES_AT_STEP, folder, step) as process:
            survived = process.wait() == 0
        outcomes.append(has_landed(folder))
        if survived:
            break
    assert len(outcomes) > 8
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {False, True}


def test_an_edit_made_after_a_crash_is_kept(tmp_path):
    folder = prepared(tmp_path / "space")
    with python(DIES_AT_STEP, folder, "after the journal") as process:
        process.wait()
    assert (folder / ".space/journal").exists()
    (folder / "memory/a.md").write_text("Newest a.")
    with Space.open(folder) as space:
        assert texts(space) == ["New c.", "Newest a."]
        assert_sound(space)


@pytest.mark.parametrize("call", ["replace", "fsync"])
@pytest.mark.parametrize("stays_full", [False, True])
def test_a_full_disk_at_every_step_is_reported_truthfully(tmp_path, monkeypatch, call, stays_full):
    real, codes = getattr(os, call), []
    for step in itertools.count(0, 1 if call == "replace" else 2):
        calls = itertools.count()

        def failing(*arguments, step=step, calls=calls):
            if (number := next(calls)) == step or (stays_full and number > step):
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        folder = prepared(tmp_path / str(step))
        with Space.open(folder) as space, monkeypatch.context() as patch:
            patch.setattr(os, call, failing)
            try:
                change(space, AFTER)
                break
            except SpaceError as error:
                codes.append(error.code)
        assert has_landed(folder) == (codes[-1] == "unfinished")
    assert set(codes) == {"disk", "unfinished"}


def test_a_file_that_the_system_will_not_let_grow(space):
    pytest.importorskip("resource")
    limited = """
import random, resource, sys
from spacekeeper import Space, SpaceError
with Space.open(sys.argv[1]) as space:
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
    try:
        space.memory.add("A long line of words.\\n" * 20_000)
    except SpaceError as error:
        print(error.code)
"""
    with python(limited, space.path) as process:
        assert process.stdout.read() == "disk\n"
    space.refresh()
    assert texts(space) == []
    assert_sound(space)


def test_several_processes_at_once_lose_nothing(space):
    processes = [python(ADDS, space.path, name, 8) for name in "abcd"]
    ids = {line for process in processes for line in process.communicate()[0].split()}
    space.refresh()
    assert len(ids) == 32
    assert {memory.id for memory in space.memory.list()} == ids
    assert len(log_lines(space)) == 33
    assert_sound(space)


def test_a_space_that_was_moved_away_is_not_made_again(space):
    space.path.rename(space.path.with_name("elsewhere"))
    with refused("gone"):
        space.memory.add("Too late.")
    assert not space.path.exists()


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("seed", range(5))
def test_500_kills_at_random_moments_lose_no_acknowledged_write(space, seed):
    chance, acknowledged = random.Random(seed), set()
    for round_number in range(50):
        processes = [python(ADDS, space.path, f"{round_number}{n}", 10_000) for n in "ab"]
        acknowledged |= {process.stdout.readline().strip() for process in processes}
        for process in processes:
            time.sleep(chance.random() * 0.1)
            process.kill()
        for process in processes:
            with process:
                acknowledged |= set(process.stdout.read().split())
        with Space.open(space.path) as reopened:
            assert acknowledged <= {memory.id for memory in reopened.memory.list()}
            assert reopened.inbox.list() == []
            assert_sound(reopened)
