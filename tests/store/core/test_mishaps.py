"""What sync clients, damaged disks and the system do to a space."""

import errno
import os
import queue
import shutil
import subprocess

import pytest
from watchdog.observers import Observer

from spacekeeper import Space
from spacekeeper.store.core import watcher
from tests.support.doors import Cli
from tests.support.inspecting import assert_sound, drop, problems, refused, texts
from tests.support.made_up import github_token

COPIES = [
    "memory/tides (Ana's conflicted copy 2026-03-02).md",
    "memory/tides (Conflicted Copy 2026-03-02 101500) (1).md",
    "memory/tides.sync-conflict-20260302-101500-AB12CD3.md",
    "memory/tides (In Konflikt stehende Kopie von Ana 2026-03-02).md",
    "memory/tides (Copie en conflit de Ana 2026-03-02).md",
    "memory/tides (Ana の競合コピー 2026-03-02).md",
    "memory/tides (SFConflict ana@example.com 2026-03-02-10-15-00).md",
    "memory/tides_conflict-20260302-101500.md",
    "memory/tides.Conflict.md",
    "memory/tides-DESKTOP-4F7KQ2M.md",
    "memory/tides-Ana’s MacBook Pro.md",
    "memory/tides (1).md",
    "memory/tides (Ana's conflicted copy 2026-03-02 (1)).md",
    "memory/tides (MacBook (2)'s conflicted copy 2026-03-02).md",
    "memory/tides (case clash from 2026-03-02 101500).md",
    "memory/tides-Ana’s MacBook Air (2).md",
    "memory/tides-ana-desk-safeBackup-0001.md",
]


@pytest.mark.parametrize("copy", COPIES)
def test_a_conflict_copy_reaches_no_job_and_is_offered_for_merging(space, cli, copy):
    drop(space, "memory/tides.md", "High at six.\n")
    file = drop(space, copy, f"High at seven.\n{github_token()}\n")
    assert (problems(space), texts(space)) == ([("conflict_copy", copy)], ["High at six."])
    assert cli.error("file", "merge", copy, agent="scribe")["code"] == "refused"
    proposal = cli("file", "merge", copy)
    assert not file.exists() and cli("check")["ok"]
    cli("inbox", "apply", proposal["id"])
    space.refresh()
    assert texts(space) == ["High at seven.\n[masked: GitHub token]"]


def test_a_copy_of_a_generated_file_is_put_away_and_one_with_no_original_is_a_memory(space):
    drop(space, COPIES[0], "Alone.")
    space.tend()
    copy = "memory/MEMORY (conflicted copy).md"
    drop(space, copy, "An old index.")
    assert space.documents.merge_copy(copy).status == "applied"
    assert (problems(space), texts(space)) == ([], ["Alone."])
    with refused("not_found"):
        space.documents.merge_copy("../elsewhere")


@pytest.mark.parametrize("name", ["tides 2", "tides (2)", "tides-HARBOUR7", "tides-anas-laptop"])
def test_a_name_that_people_use_too_is_a_copy_only_with_much_the_same_text(space, name):
    drop(space, "memory/tides.md", "The tide is high at six.\n")
    drop(space, f"memory/{name}.md", "The tide is high at seven.\n")
    assert problems(space) == [("conflict_copy", f"memory/{name}.md")]
    drop(space, f"memory/{name}.md", "Spring tides flood the lower quay.\n")
    assert (problems(space), len(texts(space))) == ([], 2)


def test_honest_names_stay_what_they_are(space):
    space.board.add("Paint the pier")
    for name in ("python", "python-3", "python (conflict resolution)", "chapter 2"):
        drop(space, f"memory/{name}.md", "The same few words.")
    drop(space, "memory/chapter.md", "Quite another text.")
    for name in ("tasks-Archive.md", "tasks-2025.md", "README 2.md", "README.md"):
        drop(space, name, "Not ours.")
    assert (problems(space), len(texts(space))) == ([], 5)


@pytest.mark.parametrize("mark", [" (Ben's conflicted copy 2026-03-02)", " 2", "-HARBOUR7"])
def test_a_copy_at_the_top_is_merged_and_both_edits_stay(space, cli, mark):
    drop(space, "charter.md", "One.\n\nTwo.\n")
    drop(space, "charter.md", "Ours.\n\nOne.\n\nTwo.\n")
    drop(space, copy := f"charter{mark}.md", "One.\n\nTwo.\n\nTheirs.\n")
    assert problems(space) == [("conflict_copy", copy)]
    cli("inbox", "apply", cli("file", "merge", copy)["id"])
    assert (space.path / "charter.md").read_text() == "Ours.\n\nOne.\n\nTwo.\n\nTheirs.\n"
    assert cli("check")["ok"]


def test_a_copy_of_the_board_or_of_a_skills_folder_is_no_record(space):
    space.board.add("Paint the pier")
    skill = "---\nname: knots\ndescription: Tie knots.\n---\nUse a bowline here.\n"
    drop(space, "skills/knots/SKILL.md", skill)
    drop(space, "skills/knots 2/SKILL.md", skill)
    drop(space, "tasks 2.md", (space.path / "tasks.md").read_text() + "- [ ] Oil the gate\n")
    assert [path for _, path in problems(space)] == ["skills/knots 2/SKILL.md", "tasks 2.md"]
    space.inbox.apply(space.documents.merge_copy("tasks 2.md").id)
    shutil.rmtree(space.path / "skills/knots 2")
    space.refresh()
    assert (problems(space), len(space.board.list()), len(space.skills.list())) == ([], 2, 1)


@pytest.mark.parametrize(
    "name",
    ["~$aybook.docx", ".~lock.playbook.docx#", "~WRL0001.tmp", "a.md.tmp.41.17", ".a.md.kate-swp"],
)
@pytest.mark.parametrize("folder", ["docs", "memory"])
def test_an_editors_lock_or_temporary_file_is_never_recorded(space, folder, name):
    drop(space, f"{folder}/{name}", b"\x03Ana\0")
    assert (len(space.log()), problems(space)) == (1, [])


def lose_objects(history):
    shutil.rmtree(history / "objects")
    (history / "objects").mkdir()


def garble_objects(history):
    for file in history.glob("objects/??/*"):
        file.chmod(0o600)
        file.write_bytes(b"garbage")


def garble_the_branch(history):
    (history / "refs/heads/space").write_bytes(bytes(41))


def lose_the_head(history):
    (history / "HEAD").unlink()


@pytest.mark.parametrize("damage", [lose_objects, garble_objects, garble_the_branch, lose_the_head])
@pytest.mark.parametrize("has_cache", [True, False])
def test_damaged_history_is_named_and_repaired(tmp_path, home, damage, has_cache):
    with Space.create(tmp_path) as space:
        space.memory.add("Ferries leave at nine.")
    cli = Cli(tmp_path)
    damage(tmp_path / ".space/history")
    if not has_cache:
        shutil.rmtree(home / "spacekeeper/cache")
    checked = cli.run("check")
    assert checked.code == 1 and "spacekeeper repair" in checked.out + checked.err
    cli("repair")
    with Space.open(tmp_path) as space:
        space.memory.add("Tides turn.")
        assert texts(space) == ["Ferries leave at nine.", "Tides turn."]
        assert_sound(space)
    assert [*tmp_path.glob(".space/damaged-*/history")]


def test_sound_history_is_not_repaired(cli):
    assert cli.error("repair")["code"] == "not_damaged"
    assert cli.error("repair", agent="scribe")["code"] == "refused"


def test_a_read_only_folder_is_read_and_says_why_it_is_not_written(space, monkeypatch):
    space.memory.add("Ferries leave at nine.")
    space.tend()
    # Permissions do not bind the administrator that a CI machine runs as.
    monkeypatch.setattr(os, "access", lambda _path, mode, **_: mode != os.W_OK)
    before = {file: file.stat().st_mtime_ns for file in space.path.rglob("*")}
    with Space.open(space.path) as reopened:
        assert reopened.memory.search("ferries") and "Ferries" in reopened.brief().text
        with refused("read_only"):
            reopened.memory.add("New.")
    assert {file: file.stat().st_mtime_ns for file in space.path.rglob("*")} == before


@pytest.mark.parametrize("leaves_its_mount_point", [True, False])
def test_a_folder_that_vanishes_is_not_taken_for_deleted_files(space, leaves_its_mount_point):
    space.memory.add("Ferries.")
    away = space.path.rename(space.path.with_name("away"))
    if leaves_its_mount_point:
        space.path.mkdir()
    for work in (space.refresh, lambda: space.memory.add("Too late.")):
        with refused("gone"):
            work()
    if leaves_its_mount_point:
        space.path.rmdir()
    away.rename(space.path)
    space.refresh()
    assert (texts(space), len(space.log())) == (["Ferries."], 2)


@pytest.fixture
def follow(space):
    """Starts watching, and gives what takes in each burst until a condition holds."""
    hints = queue.Queue()
    watching = watcher.Watcher(space.path, hints.put)

    def start():
        watching.start()
        return watching, until

    def until(condition):
        while not condition():
            space.refresh(hints.get(timeout=60))

    yield start
    watching.stop()


def save_by_rename(file):
    (new := file.with_name(".tides.md.tmp")).write_text("Low.")
    new.replace(file)


def save_as_vim(file):
    file.with_name(".tides.md.swp").write_bytes(b"b0VIM\0")
    file.with_name("4913").touch()
    backup = file.rename(file.with_name("tides.md~"))
    file.write_text("Low.")
    backup.unlink()


@pytest.mark.parametrize("save", [save_by_rename, save_as_vim])
def test_an_editors_save_is_one_edit(space, follow, save):
    file = drop(space, "memory/tides.md", "High.")
    _, until = follow()
    save(file)
    until(lambda: texts(space) == ["Low."])
    assert [revision.reason[:6] for revision in space.log()] == ["Edited", "Added ", "Create"]
    assert problems(space) == []


def test_the_watcher_sees_a_conflict_copy_at_the_top(space, follow):
    drop(space, "charter.md", "One.")
    _, until = follow()
    (space.path / "charter (conflicted copy).md").write_text("Two.")
    until(lambda: problems(space) == [("conflict_copy", "charter (conflicted copy).md")])


@pytest.mark.parametrize("count", [500, pytest.param(5000, marks=pytest.mark.slow)])
def test_a_checkout_of_many_files_is_one_change(space, follow, tmp_path, count):
    def git(*words, tree=space.path):
        where = (f"--git-dir={tmp_path}/.git", f"--work-tree={tree}")
        who = ("-c", "user.name=Ana", "-c", "user.email=ana@example.com")
        subprocess.run(["git", *where, *who, *words], cwd=tree, check=True, capture_output=True)

    (source := tmp_path / "source/memory").mkdir(parents=True)
    for number in range(count):
        (source / f"{number}.md").write_text(f"Fact {number}.")
    for words in (["init"], ["add", "."], ["commit", "-m", "Facts"]):
        git(*words, tree=source.parent)
    _, until = follow()
    git("checkout", "HEAD", "--", "memory")
    until(lambda: space.memory.count() == count)
    assert len(space.log()) == 2


def test_with_no_watches_left_it_says_so_and_looks_by_the_clock(space, follow, monkeypatch):
    def exhausted(_observer):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(Observer, "start", exhausted)
    monkeypatch.setattr(watcher, "_POLL_INTERVAL", 0.1)
    watching, until = follow()
    assert "watch limit" in watching.trouble
    (space.path / "memory/tides.md").write_text("High.")
    until(lambda: texts(space) == ["High."])


def test_an_edit_whose_event_was_dropped_is_found_all_the_same(space, follow, monkeypatch):
    monkeypatch.setattr(watcher.Watcher, "on_any_event", lambda *_: None)
    monkeypatch.setattr(watcher, "_RECHECK_INTERVAL", 0.1)
    _, until = follow()
    (space.path / "memory/tides.md").write_text("High.")
    until(lambda: texts(space) == ["High."])
