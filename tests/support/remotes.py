"""A bare repository, spaces that sync with it, and a teammate who uses plain git."""

import os
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from unittest.mock import patch

import psutil

from spacekeeper import Space
from tests.support.inspecting import git as history_git
from tests.support.inspecting import log_lines


def git(folder, *words):
    who = ("-c", "user.name=Pat Plain", "-c", "user.email=pat@example.invalid")
    done = subprocess.run(["git", *who, *map(str, words)], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def bare(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "--quiet", "--bare")
    # As the large hosts do, so that whatever we send is valid git.
    git(folder, "config", "receive.fsckObjects", "true")
    return folder


def write(folder, files):
    for path, content in files.items():
        if content is None:
            (folder / path).unlink()
        else:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)


def text(space, path):
    return (space.path / path).read_text(encoding="utf-8")


def tracked(space):
    return {file.path: (space.path / file.path).read_bytes() for file in space._store.cache.files()}


class Team(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.remote = bare(folder / "remote.git")
        self.url = str(self.remote)
        self._checkouts = 0

    def open(self, name, make=Space.open, agent=None):
        names = {"SPACEKEEPER_PERSON": name} | ({"SPACEKEEPER_AGENT": agent} if agent else {})
        with patch.dict(os.environ, names):
            return self.enter_context(make(self.folder / name))

    def found(self, name):
        space = self.open(name, Space.create)
        space.sync.set_remote(self.url)
        space.sync.run()
        return space

    def join(self, name, **options):
        return self.open(name, lambda folder: Space.clone(self.url, folder, **options))

    def checkout(self, branch):
        self._checkouts += 1
        folder = self.folder / f"plain-{self._checkouts}"
        git(self.folder, "clone", "--quiet", self.remote, folder)
        is_there = git(self.remote, "branch", "--list", branch)
        git(folder, "switch", "--quiet", *([branch] if is_there else ["--orphan", branch]))
        return folder

    @contextmanager
    def plain(self, branch, message="Edit by hand"):
        folder = self.checkout(branch)
        yield folder
        git(folder, "add", "--all", "--force")
        git(folder, "commit", "--quiet", "-m", message)
        git(folder, "push", "--quiet", "origin", branch)

    def push(self, branch, files, message="Edit by hand"):
        with self.plain(branch, message) as folder:
            write(folder, files)

    def show(self, branch, path):
        return git(self.remote, "show", f"{branch}:{path}")

    def names(self, branch):
        return git(self.remote, "ls-tree", "-r", "--name-only", branch).splitlines()


def level(*spaces):
    """Sync each in turn, twice, and see that all then hold the same."""
    for space in (*spaces, *spaces[:-1]):
        space.sync.run()
    for space in spaces:
        again = space.sync.run()
        assert (again.sent, again.received) == (0, 0)
        assert tracked(space) == tracked(spaces[0])
        assert sorted(log_lines(space)) == sorted(log_lines(spaces[0]))
        assert sorted(space.log()) == sorted(spaces[0].log())


def assert_whole(space):
    """Git accepts its history, and a new cache gives the same log in the same order."""
    assert [p for p in space.health.check().problems if not p.code.startswith("sync")] == []
    history_git(space.path, "fsck", "--strict", "--full")
    lines, log, files = log_lines(space), space.log(), tracked(space)
    assert [line.split("\t")[1] for line in lines] == [r.change for r in reversed(log)]
    space.reindex()
    assert (log_lines(space), space.log(), tracked(space)) == (lines, log, files)


def everything_on(remote):
    """Every object that the repository holds, reachable or not, with the names in its trees."""
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    done = subprocess.run(command, cwd=remote, capture_output=True, check=True)
    return done.stdout.decode(errors="replace").casefold()


def background_syncs(folder):
    """The processes that sync a space in or below the folder."""
    found = []
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or [""]
        if words[-3:-1] == ["remote", "send"] and words[-1].startswith(f"--space={folder}"):
            found.append(process)
    return found


def end_background_syncs(folder):
    for process in (found := background_syncs(folder)):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(found, timeout=1)
