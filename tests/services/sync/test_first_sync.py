"""Nothing goes to a remote before a person has seen what will go, and has synced once."""

import pytest

from spacekeeper import Space
from tests.support.conversations import Conversation
from tests.support.doors import CliHere
from tests.support.remotes import bare, everything_on


@pytest.mark.parametrize("had_another", [False, True])
def test_only_a_persons_sync_sends_to_a_new_remote(
    team, started, tmp_path, had_another, monkeypatch
):
    monkeypatch.setattr("spacekeeper.services.sync.pace.QUIET", 0)
    ana = team.found("Ana") if had_another else team.open("Ana", Space.create)
    cli, remote = CliHere(ana.path), bare(tmp_path / "new.git")
    ana.board.add("Tell Ben that his contract ends.")
    ana.past_jobs.capture(Conversation(tmp_path).person("Plan my divorce").path)
    earlier, started[:] = started[:], []
    assert bool(earlier) == had_another

    said = cli.run("remote", "set", remote).out
    assert "  space.toml\n  tasks.md\nA sync sends 2 files" in said
    assert "Not sent: 1 private job." in said
    ana.knowledge.context("The bank refused our loan.")
    assert ana.sync.before_job() == "" and started == []
    assert cli.error("sync", agent="scout")["code"] == "unconfirmed"
    assert cli.error("sync", "--unattended")["code"] == "unconfirmed"
    for words in earlier:
        cli(*words)
    listed = cli("sync", "--dry-run")["files"]
    assert listed == ["knowledge/context.md", "space.toml", "tasks.md"]
    assert everything_on(remote) == "" and not cli("remote", "show")["is_agreed"]

    cli("sync")
    assert "refused our loan" in everything_on(remote)
    assert cli("sync", "--dry-run")["files"] == []
    ana.knowledge.event("The loan came through")
    cli(*started[-1])
    assert "loan came through" in everything_on(remote)


def test_syncing_the_record_alone_starts_nothing(team, started):
    ana = team.open("Ana", Space.create)
    ana.sync.set_remote(team.url)
    ana.sync.run(only_record=True)
    ana.memory.add("We use berth 4.")
    assert started == [] and ana.sync.status().word == "Not sent"


def test_a_clone_counts_as_agreed(team, ana, ben):
    ben.knowledge.event("The van is back")
    assert team.open("Ben", agent="scout").sync.run().sent == 1


def test_a_dry_run_lists_deletions_and_what_was_shared_since(ana, tmp_path):
    memory = ana.memory.add("We use berth 4.").id
    job = ana.past_jobs.capture(Conversation(tmp_path).person("Count the crates").path)
    ana.sync.run()
    ana.memory.delete(memory)
    ana.sync.sharing.share_job(job.id)
    assert ana.sync.preview().lines == (job.run, "memory/we-use-berth-4.md (deleted)")
