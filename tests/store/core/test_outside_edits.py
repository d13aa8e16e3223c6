"""What other programs do to the folder is recorded, put back or reported; never missed."""

import os
import queue
import shutil
import sys
from pathlib import Path

import pytest

from spacekeeper import Space
from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.system import folder_scan
from spacekeeper.store.core.watcher import Watcher
from tests.support.inspecting import assert_sound, drop, problems, refused, texts

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links and any file name")


def test_adding_editing_and_deleting_are_recorded(space):
    drop(space, "memory/a.md", "One.")
    drop(space, "memory/a.md", "Two.").unlink()
    space.refresh()
    assert [(revision.actor, revision.reason) for revision in space.history("memory/a.md")] == [
        ("outside", f"{verb} memory/a.md in another program")
        for verb in ("Deleted", "Edited", "Added")
    ]
    assert_sound(space)


@linux_only
def test_an_edit_of_the_same_size_and_time_is_noticed(space):
    file = drop(space, "memory/a.md", "Port 1111.")
    for port in ("2222", "3333"):
        file.write_text(f"Port {port}.")
        os.utime(file, ns=(10**18 + 1, 10**18 + 1))
        space.refresh()
        assert texts(space) == [f"Port {port}."]


def test_an_unseen_edit_is_never_overwritten_from_an_old_base(space):
    memory = space.memory.get(space.memory.add("Mine.").id)
    file = space.path / memory.path
    file.write_bytes(file.read_bytes().replace(b"Mine.", b"Theirs."))
    with refused("conflict"):
        space.memory.edit(memory.id, "Mine again.", base=memory.hash)
    assert texts(space) == ["Theirs."]


def test_litter_and_other_files_are_ignored(space):
    for path in ("memory/.DS_Store", "memory/a.md~", "memory/.a.md.swp", "docs/.git./x", "x.txt"):
        drop(space, path, "Litter.")
    assert len(space.log()) == 1
    assert problems(space) == []


@pytest.mark.parametrize("pattern", ["events.log", "runs/*.md", "proposals/*/PROPOSAL.md"])
@pytest.mark.parametrize("deletes", [False, True])
def test_tampering_is_put_back_and_stands_until_dismissed(space, agent, pattern, deletes):
    agent.memory.add("Proposed.")
    space.learning.queue(RESOURCES / "demo/job.json")
    (file,) = space.path.glob(pattern)
    original = file.read_bytes()
    forged = original + b"2026-01-01T00:00:00Z\tx\tperson:Bo\tproposal.apply\tApplied\n"
    file.unlink() if deletes else file.write_bytes(forged)
    with Space.open(space.path) as reopened:
        assert file.read_bytes() == original
        (problem,) = reopened.health.check().problems
    copies = [copy.read_bytes() for copy in space.path.glob(f".space/kept/*{file.name}")]
    assert copies == ([] if deletes else [forged])
    with refused("refused"):
        agent.health.dismiss(problem.id)
    space.reindex()
    assert problems(space) == [("put_back", file.relative_to(space.path).as_posix())]
    space.health.dismiss(problem.id)
    assert_sound(space)


def test_a_planted_proposal_never_reaches_the_inbox(space, agent):
    agent.memory.add("Proposed.")
    (folder,) = space.path.glob("proposals/*")
    shutil.copytree(folder, folder.with_name("planted"))
    space.refresh()
    assert len(space.inbox.list()) == 1
    assert {code for code, _ in problems(space)} == {"not_ours"}


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.md", "Café".encode("cp1252"), "not_utf8"),
        ("a.md", "Text".encode("utf-16"), "not_utf8"),
        ("a.pdf", b"%PDF", "not_markdown"),
    ],
)
def test_a_file_that_is_no_memory_is_named_and_left_alone(space, name, content, code):
    file = drop(space, f"memory/{name}", content)
    assert problems(space) == [(code, f"memory/{name}")]
    assert (file.read_bytes(), texts(space)) == (content, [])
    file.unlink()
    space.refresh()
    assert problems(space) == []


def test_a_memory_saved_in_another_encoding_is_not_written_over(space):
    drop(space, "memory/a.md", "Cafe")
    file = drop(space, "memory/a.md", b"Caf\xe9")
    with refused("not_utf8"):
        space.memory.pin("memory/a.md")
    assert file.read_bytes() == b"Caf\xe9"


@linux_only
def test_a_name_that_is_not_utf8_is_a_problem(space):
    drop(space, os.fsdecode(b"memory/caf\xe9.md"), "Text.")
    assert problems(space) == [("invalid_path", "memory/caf\\xe9.md")]


@linux_only
def test_links_and_pipes_are_neither_read_nor_written_through(space, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private.md").write_text("Private.")
    memory_id = space.memory.add("Ours.").id
    (space.path / "memory/link.md").symlink_to(outside / "private.md")
    (space.path / "memory/MEMORY.md").symlink_to(outside / "private.md")
    (space.path / "memory/archive").symlink_to(outside)
    os.mkfifo(space.path / "memory/pipe.md")
    space.refresh()
    space.tend()
    with refused("not_a_file"):
        space.memory.archive(memory_id)
    assert [code for code, _ in problems(space)] == ["not_a_file"] * 3
    assert (texts(space), space.inbox.list()) == (["Ours."], [])
    assert [file.read_text() for file in outside.iterdir()] == ["Private."]


@pytest.mark.parametrize(
    ("owner", "call", "path"),
    [(Path, "read_bytes", "memory/team/a.md"), (folder_scan, "_opened", "memory/team")],
)
def test_what_cannot_be_read_is_a_problem_and_no_deletion(space, monkeypatch, owner, call, path):
    drop(space, "memory/team/a.md", "Old.").write_text("Newer.")
    real = getattr(owner, call)

    def denying(target):
        if Path(target) == space.path / path:
            raise PermissionError(13, "Permission denied")
        return real(target)

    with monkeypatch.context() as patch:
        patch.setattr(owner, call, denying)
        space.refresh()
    assert (problems(space), texts(space)) == ([("unreadable", path)], ["Old."])
    space.refresh()
    assert (problems(space), texts(space)) == ([], ["Newer."])


def test_listeners_hear_of_other_processes_too(space, cli):
    heard = set()
    space.listen(lambda update: heard.update(update.paths))
    space.memory.add("Here.")
    cli("memory", "add", "There.")
    space.refresh([])
    assert heard == {"memory/here.md", "memory/there.md"}


def test_the_watcher_follows_edits_and_moved_folders(space):
    hints = queue.Queue()
    watcher = Watcher(space.path, hints.put)

    def follow_until(paths):
        while [memory.path for memory in space.memory.list()] != paths:
            space.refresh(hints.get(timeout=60))

    watcher.start()
    try:
        (space.path / "memory/old").mkdir()
        (space.path / "memory/old/a.md").write_text("Watched.")
        follow_until(["memory/old/a.md"])
        (space.path / "memory/old").rename(space.path / "memory/new")
        follow_until(["memory/new/a.md"])
    finally:
        watcher.stop()
    assert texts(space) == ["Watched."]


def test_a_folder_used_from_two_machines_warns_and_puts_nothing_back(space, cli, tmp_path):
    cli("memory", "add", "From there.", env={"SPACEKEEPER_HOME": str(tmp_path / "other")})
    assert space.health.report().warnings == ()
    space.memory.add("From here.")
    (warning,) = space.health.report().warnings
    assert warning.code == "shared_folder"
    assert drop(space, "events.log", "Half synced").read_text() == "Half synced"
    space.health.dismiss(warning.id)
    assert space.health.report().warnings == ()


@pytest.mark.parametrize("path", ["roster.md", "tasks.md", "routines/check.md"])
def test_a_record_with_only_carriage_returns_is_named_and_not_misread(space, path):
    drop(space, path, "# Title\r\r- A line\r")
    assert problems(space) == [("line_ends", path)]
