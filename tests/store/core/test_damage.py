"""Damaged state files, lost branches and a full disk: a true message, and nothing more lost."""

import errno
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from spacekeeper import Space
from spacekeeper.base.system import disk
from spacekeeper.context.files.unsaved import UnsavedText
from spacekeeper.store.core.cache import Cache
from tests.support.inspecting import assert_sound, drop, git, problems, refused, texts
from tests.support.remotes import bare

DAMAGE = [b'{"a', b"", bytes(40), b"[]", b"null", b'{"heads": 1, "id": []}', b"[" * 100_000]
each_damage = pytest.mark.parametrize("content", DAMAGE, ids=range(len(DAMAGE)))


def local_state(space, home):
    return home / f"spacekeeper/spaces/{space.config.get('id')}.json"


@each_damage
@pytest.mark.parametrize("name", ["journal", "person", "problem", "unsaved", "tokens"])
def test_state_that_can_be_spared_is_set_aside_and_named(space, home, name, content):
    space.unsaved.keep("new", UnsavedText("", "", "Half a thought", "", True))
    file = {
        "journal": space.path / ".space/journal",
        "person": home / "spacekeeper/person.json",
        "tokens": space.path / ".space/jobs/tokens.json",
        "problem": space.path / ".space/kept/problems/0.json",
        "unsaved": next(home.glob("spacekeeper/unsaved/*/new.json")),
    }[name]
    disk.write_atomically(file, content)
    with Space.open(space.path) as reopened:
        reopened.memory.add("Tides turn.")
        reopened.unsaved.all()
        assert reopened.jobs.tokens_today() == 0
        report = reopened.health.check()
        (problem,) = report.problems
        assert (problem.code, problem.path, report.warnings) == ("damaged", str(file), ())
        (copy,) = file.parent.glob(f"{file.name}.damaged-*")
        assert copy.read_bytes() == content and copy.name in problem.message
        reopened.health.dismiss(problem.id)
        assert_sound(reopened)


@pytest.mark.parametrize("content", [b'{"a', b"[]", b'{"trusted": "memory.apply_own_words"}'])
def test_damaged_trust_grants_none_and_lets_no_secret_pass(space, cli, home, content):
    space.memory.add("Ferries leave at nine.")
    space.secrets.add("GATE", "opensesame")
    space.config.set("memory.apply_own_words", True)
    (file := local_state(space, home)).write_bytes(content)
    assert not space.config.applies_own_words()
    error = cli.error("memory", "add", "Say opensesame.")
    assert str(file) in error["message"] and "spacekeeper repair" in error["message"]
    checked = cli.run("check", "--json")
    assert [problem["path"] for problem in checked.json["problems"]] == [str(file)]
    assert str(file) in cli.run("repair").out
    cli("memory", "add", "Tides turn.")
    assert not space.config.applies_own_words() and len(cli("log")) > 3


def test_a_damaged_id_does_not_make_the_space_forget_its_secrets(space, cli):
    space.secrets.add("GATE", "opensesame")
    (space.path / ".space/id").write_bytes(bytes(36))
    assert cli.error("memory", "add", "Say opensesame.")["code"] == "secret"


def test_damage_that_was_mended_by_hand_is_no_problem(space, home):
    good = (file := local_state(space, home)).read_bytes()
    file.write_bytes(good[:-3])
    assert problems(space) == [("damaged", str(file))]
    file.write_bytes(good)
    assert problems(space) == []


@pytest.mark.parametrize(
    "line",
    [
        "x = " + "[" * 2000 + "]" * 2000,
        "x = " + "[" * 200 + "]" * 200,
        "[model.url" + ".a" * 2000 + "]",
        "x = " + "9" * 5000,
    ],
    ids=range(4),
)
def test_settings_that_are_too_deep_leave_the_last_good_ones(space, cli, line):
    drop(space, "space.toml", (space.path / "space.toml").read_text() + line + "\n")
    assert problems(space) == [("bad_settings", "space.toml")]
    assert cli("config", "get", "name")["value"] == "Harbour" and cli("spaces")


@pytest.mark.parametrize(
    "value",
    ["[" * 5000, "- " * 5000, "".join(f"\n{' ' * n}a:" for n in range(1, 900))],
    ids=range(3),
)
def test_deep_front_matter_stops_nothing(space, cli, value):
    for path in ("memory/deep.md", "skills/deep/SKILL.md", "agents/deep.md", "routines/deep.md"):
        drop(space, path, f"---\nname: deep\ndescription: {value}\ntype: {value}\n---\nTides.\n")
    assert (
        "memory/deep.md" in cli("brief")["text"] and "problems" in cli.run("check", "--json").json
    )


@pytest.fixture
def used(tmp_path):
    with Space.create(tmp_path) as space:
        for text in ("Ferries.", "Tides."):
            space.memory.add(text)
            space.board.add(f"Look at {text}")
        return space.log()


@pytest.mark.parametrize("branch", ["space", "knowledge"])
@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize("loss", ["emptied", "deleted", "deleted after packing"])
def test_a_lost_branch_is_found_again(tmp_path, home, used, branch, has_cache, loss):
    ref = tmp_path / ".space/history/refs/heads" / branch
    if loss == "deleted after packing":
        older = git(tmp_path, "rev-parse", f"{branch}~").decode().strip()
        (tmp_path / ".space/history/packed-refs").write_text(f"{older} refs/heads/{branch}\n")
    ref.write_bytes(b"") if loss == "emptied" else ref.unlink()
    if not has_cache:
        shutil.rmtree(home / "spacekeeper/cache")
    with Space.open(tmp_path) as space:
        assert space.log() == used
        assert_sound(space)


def test_a_lost_branch_does_not_take_up_a_change_that_was_never_acknowledged(space, monkeypatch):
    space.memory.add("Ferries.")
    with monkeypatch.context() as patch, refused("disk"):
        patch.setattr(disk, "write_atomically", disk_is_full)
        space.memory.add("Never saved.")
    (space.path / ".space/history/refs/heads/space").write_bytes(b"")
    space.refresh()
    assert (texts(space), len(space.log())) == (["Ferries."], 2)


def test_a_lost_branch_without_its_commits_is_damage_and_is_repaired(tmp_path, used):
    for commit in git(tmp_path, "rev-list", "space").decode().split():
        (tmp_path / ".space/history/objects" / commit[:2] / commit[2:]).unlink()
    (tmp_path / ".space/history/refs/heads/space").write_bytes(b"")
    with refused("history_damaged"):
        Space.open(tmp_path)
    with Space.repair(tmp_path) as space:
        assert texts(space) == ["Ferries.", "Tides."]


def test_a_branch_that_comes_before_its_objects_is_waited_for(space, cli, tmp_path):
    space.memory.add("Ferries.")
    there = Path(shutil.copytree(space.path, tmp_path / "there"))
    with Space.open(there) as other:
        other.memory.add("Tides.")
    shutil.copy(there / ".space/history/refs/heads/space", space.path / ".space/history/refs/heads")
    assert [memory["text"] for memory in cli("memory", "list")] == ["Ferries."]
    checked = cli.run("check", "--json")
    assert [problem["code"] for problem in checked.json["problems"]] == ["history_arriving"]
    assert "damaged" not in json.dumps(checked.json["problems"])
    assert cli.error("memory", "add", "Too soon.")["code"] == "history_arriving"
    shutil.copy(there / "events.log", space.path)
    for part in (".space/history/objects", "memory"):
        shutil.copytree(there / part, space.path / part, dirs_exist_ok=True, copy_function=if_new)
    space.refresh()
    assert (texts(space), problems(space)) == (["Ferries.", "Tides."], [])


def if_new(source, target):
    return Path(target).exists() or shutil.copy(source, target)


def disk_is_full(*_arguments, **_options):
    raise OSError(errno.ENOSPC, "No space left on device")


def cache_is_full(*_arguments):
    error = sqlite3.OperationalError("database or disk is full")
    error.sqlite_errorcode = sqlite3.SQLITE_FULL
    raise error


def test_a_full_disk_says_of_each_write_whether_it_was_saved(space, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Cache, "add", cache_is_full)
        with refused("unfinished") as first:
            space.memory.add("Saved.")
        with refused("disk") as second:
            space.memory.add("Lost.")
    assert "is saved" in first.value.message and "Nothing was saved" in second.value.message
    space.refresh()
    assert texts(space) == ["Saved."]
    assert_sound(space)


def test_a_save_waits_for_a_reader_where_readers_block_it(space, monkeypatch, tmp_path):
    replace, tried = Path.replace, set()

    def busy_at_first(source, target):
        if source not in tried:
            tried.add(source)
            raise PermissionError(errno.EACCES, "The file is in use")
        return replace(source, target)

    monkeypatch.setattr(disk, "READERS_BLOCK_REPLACING", True)
    monkeypatch.setattr(Path, "replace", busy_at_first)
    space.memory.add("Ferries.")
    assert texts(space) == ["Ferries."] and tried
    space.skills.new("trip")
    (project := tmp_path / "shop").mkdir()
    space.connections.connect("claude-code", project)
    assert (project / ".claude/skills/trip/SKILL.md").exists()
    space.sync.set_remote(str(remote := bare(tmp_path / "team.git")))
    space.sync.run()
    with Space.clone(str(remote), tmp_path / "clone") as clone:
        assert texts(clone) == ["Ferries."]
    assert_sound(space)
