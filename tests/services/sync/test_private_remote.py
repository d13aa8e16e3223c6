"""The User and Agent roots on a person's second computer."""

import pytest

from spacekeeper import Space
from spacekeeper.services.sync import pace
from tests.support.clones.machine import Machine
from tests.support.doors import CliHere
from tests.support.remotes import everything_on
from tests.support.team import refusal


@pytest.fixture
def computers(tmp_path):
    made = [Machine(tmp_path / name) for name in ("desk", "laptop")]
    for machine in made:
        with machine.in_use():
            Space.create(machine.folder).close()
    yield made
    for machine in made:
        with machine.in_use():
            machine.close()


def cli(machine, *words, **options):
    with machine.in_use():
        return CliHere(machine.folder)(*words, **options)


def brief(machine):
    return cli(machine, "brief")["text"]


def test_preferences_follow_a_person(computers, tmp_path, started, monkeypatch):
    (desk, laptop), private = computers, tmp_path / "private"
    monkeypatch.setattr(pace, "QUIET", 0)
    cli(desk, "file", "write", "User/USER.md", "-", stdin="I like short answers.")
    cli(laptop, "file", "write", "Agent/GUARDRAILS.md", "-", stdin="Never mail a client.")
    assert "User/USER.md" in cli(desk, "remote", "set", private, "--private")["files"]
    assert everything_on(private) == "" and started == []
    cli(desk, "sync", "--private")
    cli(laptop, "remote", "set", private, "--private")
    assert cli(laptop, "sync", "--private")["conflicts"] == []
    assert "short answers" in brief(laptop) and cli(laptop, "check")["problems"] == []

    cli(laptop, "file", "write", "User/USER.md", "-", stdin="I like tables.")
    cli(laptop, *started[-1])
    with desk.in_use():
        assert desk.space.sync.before_job() == ""
    assert "I like tables." in brief(desk) and "Never mail a client." in brief(desk)
    assert cli(desk, "remote", "show", "--private")["unsent"] == []
    assert cli(desk, "remote", "show")["url"] == "" and cli(desk, "inbox", "list") == []
    cli(desk, "remote", "remove", "--private")
    assert cli(desk, "remote", "show", "--private")["url"] == ""


def test_two_versions_of_a_preference_both_stay(computers, tmp_path):
    for machine in computers:
        cli(machine, "file", "write", "User/USER.md", "-", stdin=f"I sit at the {machine.name}.")
        cli(machine, "remote", "set", tmp_path / "private", "--private")
        synced = cli(machine, "sync", "--private")
    assert len(synced["conflicts"]) == 1 and "at the desk" in brief(computers[1])


def test_the_roots_never_go_to_a_teams_remote(team, ana, space):
    ana.root("User").memory.add("I am moving out.")
    assert refusal(ana.sync.private.set_remote, team.url) == "not_private"
    space.sync.private.set_remote(team.url)
    assert refusal(space.sync.private.run) == "not_private"
    assert refusal(space.sync.set_remote, team.url) == "not_private"
    assert refusal(team.open("Ana", agent="scout").sync.private.run) == "refused"
    assert "moving out" not in everything_on(team.remote)


def test_a_backup_has_the_roots_only_if_asked_and_gives_them_only_if_asked(computers, tmp_path):
    desk, laptop = computers
    cli(desk, "file", "write", "User/USER.md", "-", stdin="I like short answers.")
    cli(desk, "file", "write", "Agent/GUARDRAILS.md", "-", stdin="Never mail a client.")
    cli(laptop, "file", "write", "User/USER.md", "-", stdin="I like tables.")
    assert cli(desk, "backup", tmp_path / "plain.zip")["root_files"] == 0
    assert cli(desk, "backup", tmp_path / "all.zip", "--roots")["root_files"] == 2
    with laptop.in_use():
        words = ("restore", tmp_path / "plain.zip", tmp_path / "a", "--roots")
        assert CliHere(tmp_path).error(*words)["code"] == "not_found"
    assert "left out" in cli(laptop, "restore", tmp_path / "all.zip", tmp_path / "a")["warnings"][0]
    assert "I like tables." in brief(laptop) and not (tmp_path / "a/.space/roots").exists()
    cli(laptop, "restore", tmp_path / "all.zip", tmp_path / "b", "--roots")
    assert "short answers" in brief(laptop) and "Never mail a client." in brief(laptop)
    with laptop.in_use():
        assert len(laptop.space.root("User").history("USER.md")) == 2
