"""What only looks deleted is not, and an outside edit that deletes much waits for a person."""

import errno
import shutil

import pytest

from spacekeeper.base.system import disk
from spacekeeper.store.core import survey
from tests.support.inspecting import assert_sound, drop, problems, refused, texts
from tests.support.remotes import Team, level, write


def fill(space, count, folder="memory"):
    write(space.path, {f"{folder}/{n}.md": f"Fact {n}." for n in range(count)})
    space.refresh()
    return [space.path / folder / f"{n}.md" for n in range(count)]


def waiting(space):
    space.refresh()
    return next((p for p in space.health.report().problems if p.code == "vanished"), None)


@pytest.fixture
def pair(tmp_path):
    with Team(tmp_path) as team:
        ana = team.found("Ana")
        fill(ana, 6)
        ana.sync.run()
        yield ana, team.join("Ben")


def test_a_linked_folder_is_no_deletion_and_nothing_is_written_through_it(pair, tmp_path):
    ana, ben = pair
    vault = (ana.path / "memory").rename(tmp_path / "vault")
    (ana.path / "memory").symlink_to(vault)
    before = {file: file.read_bytes() for file in vault.iterdir()}
    drop(ben, "memory/0.md", "Changed by Ben.")
    for space in (ben, ana, ben):
        space.sync.run()
    assert ("not_a_file", "memory") in problems(ana) and len(texts(ana)) == len(texts(ben)) == 6
    with refused("not_a_file"):
        ana.memory.add("Through the link.")
    assert {file: file.read_bytes() for file in vault.iterdir()} == before
    (ana.path / "memory").unlink()
    vault.rename(ana.path / "memory")
    level(ana, ben)
    assert problems(ana) == [] and "Changed by Ben." in texts(ana)


@pytest.mark.parametrize("place", ["memory/old/0.md", "memory/old"])
def test_an_icloud_placeholder_is_no_deletion(space, tmp_path, place):
    fill(space, 1, "memory/old")
    away = (real := space.path / place).rename(tmp_path / "cloud")
    (stub := real.with_name(f".{real.name}.icloud")).write_bytes(b"bplist00")
    space.refresh()
    assert (problems(space), texts(space)) == ([("placeholder", "memory/old/0.md")], ["Fact 0."])
    stub.unlink()
    away.rename(real)
    assert_sound(space)
    assert len(space.log()) == 2


def test_a_file_without_its_data_is_not_read(space, monkeypatch):
    (file,) = fill(space, 1)
    monkeypatch.setattr(disk, "is_placeholder", lambda _status: True)
    drop(space, "memory/0.md", bytes(7))
    assert (problems(space), texts(space)) == ([("placeholder", "memory/0.md")], ["Fact 0."])
    monkeypatch.undo()
    file.write_text("Fact 0.")
    assert_sound(space)


def test_a_folder_that_cannot_be_read_is_no_deletion(space, monkeypatch):
    def failing(folder, scan=survey.scan):
        if folder.endswith("memory"):
            raise OSError(errno.EIO, "Input/output error")
        return scan(folder)

    fill(space, 1)
    monkeypatch.setattr(survey, "scan", failing)
    space.refresh()
    assert (problems(space), texts(space)) == ([("unreadable", "memory")], ["Fact 0."])


@pytest.mark.parametrize(
    ("had", "deleted", "waits"),
    [(2, 2, False), (6, 2, False), (30, 5, False), (3, 3, True), (9, 4, True), (100, 10, True)],
)
@pytest.mark.parametrize("in_steps", [False, True])
def test_deleting_much_waits_and_deleting_little_does_not(space, had, deleted, waits, in_steps):
    for file in fill(space, had)[:deleted]:
        file.unlink()
        if in_steps:
            space.refresh([f"memory/{file.name}"])
    problem = waiting(space)
    assert bool(problem) == waits
    assert len(texts(space)) == (had if waits else had - deleted)
    if problem:
        space.health.put_back_loss(problem.id)
    assert_sound(space)


def test_a_folder_that_is_gone_waits_even_if_small_and_can_just_come_back(space, cli, tmp_path):
    fill(space, 2)
    away = (space.path / "memory").rename(tmp_path / "away")
    assert len(cli("memory", "list")) == 2 and waiting(space).path == "memory"
    away.rename(space.path / "memory")
    assert cli("check")["ok"] and len(cli("log")) == 2


def test_one_skill_goes_at_once_and_all_of_them_wait(space):
    for name in "abc":
        write(space.path, {f"skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: D\n---\n"})
        fill(space, 12, f"skills/{name}/references")
    shutil.rmtree(space.path / "skills/a")
    assert not waiting(space) and len(space.skills.list()) == 2
    shutil.rmtree(space.path / "skills/b")
    assert waiting(space)


def test_moving_many_files_is_no_loss(space):
    fill(space, 12, "memory/old")
    (space.path / "memory/old").rename(space.path / "memory/new")
    assert not waiting(space)
    assert_sound(space)


@pytest.mark.parametrize("left", ["", "# Nothing yet\n"])
def test_an_emptied_roster_is_named_and_stays_in_force(space, left):
    space.team.form()
    before = (space.path / "roster.md").read_bytes()
    write(space.path, {"roster.md": left})
    (problem,) = space.health.check().problems
    assert problem.path == "roster.md" and "lists nobody" in problem.message
    assert space._store.read("roster.md") == before


@pytest.mark.parametrize(
    ("path", "left"),
    [("roster.md", None), ("tasks.md", None), ("tasks.md", ""), ("tasks.md", "# Nothing yet\n")],
)
def test_a_deleted_roster_or_emptied_board_stays_in_force(space, path, left):
    space.team.form()
    for task in ("Paint the pier", "Oil the gate", "Count the boats"):
        space.board.add(task)
    before = (space.path / path).read_bytes()
    write(space.path, {path: left})
    problem = waiting(space)
    assert problem.path == path and space._store.read(path) == before
    space.health.put_back_loss(problem.id)
    assert (space.path / path).read_bytes() == before and problems(space) == []


def test_files_cut_to_nothing_wait_too(space):
    for file in fill(space, 4):
        file.write_bytes(b"")
    assert waiting(space) and all(texts(space))


def test_a_person_confirms_on_the_command_line_just_what_was_shown(space, cli):
    *first, last = fill(space, 5)
    for file in first:
        file.unlink()
    shown = waiting(space).id
    assert f"check --put-back {shown}" in cli.run("check").out
    assert cli.error("check", "--confirm", shown, agent="scribe")["code"] == "refused"
    last.unlink()
    assert cli.error("check", "--confirm", shown)["code"] == "not_found"
    assert cli("check", "--confirm", waiting(space).id)["ok"] and cli("memory", "list") == []
    cli("undo")
    assert len(cli("memory", "list")) == 5


def test_a_loss_travels_only_once_it_is_confirmed(pair):
    ana, ben = pair
    for file in sorted(ana.path.glob("memory/?.md")):
        file.unlink()
        ana.refresh()
    (said,) = ana.sync.run().warnings
    ben.sync.run()
    assert "6 files" in said and "waits for a person" in said and len(texts(ben)) == 6
    ana.health.confirm_loss(waiting(ana).id)
    level(ana, ben)
    assert texts(ben) == []
