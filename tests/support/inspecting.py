"""Looking at a space from outside the product: with real git, and at the bytes on disk."""

import subprocess
from contextlib import contextmanager

import pytest

from spacekeeper import SpaceError
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft


def git(root, *words):
    command = ["git", f"--git-dir={root}/.space/history", *words]
    return subprocess.run(command, check=True, capture_output=True).stdout


def assert_sound(space):
    """Git accepts the history, and the files, the log and the commits tell one story."""
    root = space.path
    assert space.health.check().problems == ()
    git(root, "fsck", "--strict", "--full")
    logged = [line.split("\t")[1] for line in log_lines(space)]
    committed = git(root, "log", "--all", "--format=%(trailers:key=Change-Id,valueonly)")
    assert logged == [revision.change for revision in reversed(space.log())]
    assert set(logged) == set(committed.decode().split())
    recorded = git(root, "ls-tree", "-rz", "--name-only", "space", "memory").decode().split("\0")
    on_disk = {f.relative_to(root).as_posix() for f in root.glob("memory/**/*.md")}
    assert on_disk - {"memory/MEMORY.md"} == set(recorded[:-1])


def assert_nowhere(value, space, home):
    """Not in a file of the space, a git object, the cache or the user's other folders."""
    files = [file for top in (space.path, home) for file in top.rglob("*") if file.is_file()]
    assert [file for file in files if value.encode() in file.read_bytes()] == []
    assert value.encode() not in git(space.path, "cat-file", "--batch-all-objects", "--batch")


def log_lines(space):
    return (space.path / "events.log").read_text(encoding="utf-8").splitlines()


def problems(space):
    return [(problem.code, problem.path) for problem in space.health.report().problems]


def texts(space, **options):
    return sorted(memory.text for memory in space.memory.list(**options))


def drop(space, path, content):
    """Write a file as another program would, and let the space notice."""
    file = space.path / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    space.refresh()
    return file


def change(space, files, reason="Wrote some files"):
    """One Change of any files, for the paths that have no command yet."""
    store = space._store
    with store.writing():
        draft = Draft(store)
        for path, content in files.items():
            draft.write(path, content)
        return store.apply(Change(store.actor, "test.write", reason, draft.edits))


@contextmanager
def refused(code):
    with pytest.raises(SpaceError) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message
