"""While a named secret's value cannot be had, everything waits, and then goes on."""

import json
import shutil

import keyring
import keyring.backends.fail
import pytest
from keyring.errors import KeyringLocked

from spacekeeper import Space
from spacekeeper.context.files.unsaved import UnsavedText
from tests.support.connected import brief_from, run_hook, wait_for_worker, wait_until
from tests.support.file_keyring import FileKeyring
from tests.support.inspecting import assert_nowhere, drop, problems, refused, texts
from tests.support.made_up import github_token
from tests.support.remotes import Team

VALUE, OTHER = "Heron Lantern 47", "Otter Candle 12"


class LockedKeyring(FileKeyring):
    def get_password(self, service, name):
        raise KeyringLocked


class WindowsKeyring(FileKeyring):
    def set_password(self, service, name, password):
        if len(password.encode("utf-16-le")) > 2560:
            raise OSError(1783, "CredWrite", "The stub received bad data")
        super().set_password(service, name, password)


def test_typed_text_is_kept_while_a_value_is_missing_and_masked_afterwards(space, home):
    space.secrets.add("GATE", VALUE)
    shutil.rmtree(home / "test-keyring")
    with Space.open(space.path) as held:
        held.unsaved.keep("draft", UnsavedText("note", "", f"Say {VALUE} twice.", ""))
        assert held.unsaved.all()["draft"].text.endswith("twice.")
        held.secrets.add("GATE", VALUE)
        assert VALUE not in held.unsaved.all()["draft"].text
    assert VALUE not in next(home.rglob("draft.json")).read_text()


def test_after_a_reset_each_value_is_entered_again_or_dropped(space, cli, home):
    space.secrets.add("GATE", VALUE)
    space.secrets.add("TILL", OTHER)
    shutil.rmtree(home / "test-keyring")
    (space.path / "memory").mkdir(exist_ok=True)
    (space.path / "memory/gate.md").write_text(f"Say {VALUE}.")
    (space.path / "memory/plain.md").write_text("Plain.")
    (space.path / "smriti.md").write_text("- Tides turn at noon.\n")
    (space.path / "events.log").write_text("Forged.\n")

    assert "no longer has it" in cli.error("memory", "add", "Text.")["message"]
    assert cli("secret", "list") == [{"name": n, "missing": True} for n in ("GATE", "TILL")]
    with Space.open(space.path) as held:
        assert texts(held) == []
        assert problems(held)[:2] == [("missing_secret", "GATE"), ("missing_secret", "TILL")]
        with refused("no_keyring"):
            held.secrets.add("NEW", "Something else")
        assert held.secrets.add("GATE", VALUE).missing == ("TILL",)
        assert texts(held) == []
    cli("secret", "remove", "TILL")

    with Space.open(space.path) as free:
        assert texts(free) == ["Plain."]
        assert len(free.inbox.list()) == 1
        assert [held.path for held in free.secrets.quarantined()] == ["memory/gate.md"]
    assert_nowhere(VALUE, space, home)


def test_a_process_without_the_variable_is_held(space, no_keyring, cli, monkeypatch):
    monkeypatch.setenv("SPACEKEEPER_SECRET_GATE", VALUE)
    cli("memory", "add", "First.")
    monkeypatch.delenv("SPACEKEEPER_SECRET_GATE")
    assert "SPACEKEEPER_SECRET_GATE" in cli.error("memory", "add", VALUE)["message"]
    cli("secret", "remove", "GATE")
    cli("memory", "add", "Second.")


def test_a_hooks_job_waits_in_the_queue_and_the_agent_goes_on(space, home, tmp_path, monkeypatch):
    space.memory.add("Knock twice.", pin=True)
    (project := tmp_path / "shop").mkdir()
    space.connections.connect("claude-code", project)
    with monkeypatch.context() as shell:
        shell.setenv("SPACEKEEPER_SECRET_GATE", VALUE)
        space.refresh()
    transcript = tmp_path / "job.json"
    transcript.write_text(json.dumps([{"role": "user", "content": f"Say {VALUE} there."}]))

    assert "Knock twice." in brief_from(project)
    run_hook(project, "Stop", transcript_path=transcript)
    wait_for_worker()
    assert space.jobs.list() == []

    space.secrets.add("GATE", VALUE)
    (job,) = wait_until(space.jobs.list)
    wait_for_worker()
    assert "masked" in job.title
    assert_nowhere(VALUE, space, home)


def test_a_stored_job_waits_unread_and_an_agent_still_has_its_memories(space, home, tmp_path):
    space.secrets.add("GATE", VALUE)
    space.memory.add("Knock twice.")
    space.shares.add_link("https://example.org/tides")
    transcript = tmp_path / "job.json"
    transcript.write_text(json.dumps([{"role": "user", "content": "Always knock twice."}]))
    space.learning.queue(transcript)
    shutil.rmtree(home / "test-keyring")
    with Space.open(space.path) as held, Space.open(space.path, agent="scout") as agent:
        (learned,) = held.learning.read_queue()
        assert learned.job.reading == "queued"
        assert "secret GATE" in learned.job.error
        assert len(agent.memory.search("knock")) == len(agent.shares.list()) == 1
        assert "nock twice" in agent.brief().text


def test_sync_waits_and_refuses_nothing_for_it(tmp_path, home):
    with Team(tmp_path) as team:
        ana = team.found("Ana")
        ana.secrets.add("GATE", VALUE)
        ana.documents.write("docs/ours.md", "Ours.")
        team.push("space", {"docs/theirs.md": "Theirs."})
        shutil.rmtree(home / "test-keyring")
        ana = team.open("Ana")
        with refused("no_keyring"):
            ana.sync.run()
        assert "docs/ours.md" not in team.names("space")
        ana.secrets.add("GATE", VALUE)
        ana.sync.run()
        assert "docs/ours.md" in team.names("space")
        assert (ana.path / "docs/theirs.md").exists()


def test_an_agent_cannot_name_a_secret_to_stop_the_work(space, agent, monkeypatch):
    monkeypatch.setenv("SPACEKEEPER_SECRET_GATE", VALUE)
    agent.refresh()
    assert space.secrets.names() == []


@pytest.mark.parametrize("remedy", ["variable", "drop"])
def test_with_no_keyring_any_more(space, monkeypatch, remedy):
    space.secrets.add("GATE", VALUE)
    keyring.set_keyring(keyring.backends.fail.Keyring())
    with Space.open(space.path) as held:
        with refused("no_keyring"):
            held.memory.add("Text.")
        if remedy == "drop":
            held.secrets.remove("GATE")
        else:
            monkeypatch.setenv("SPACEKEEPER_SECRET_GATE", VALUE)
        held.memory.add("Text.")


@pytest.mark.parametrize("was_cut_short", [False, True])
def test_the_quarantine_is_encrypted_once_the_keyring_opens(space, home, was_cut_short):
    keyring.set_keyring(LockedKeyring())
    drop(space, "memory/deploy.md", token := github_token())
    assert "no keyring" not in space.health.report().problems[0].message
    (listed,) = home.glob("spacekeeper/quarantine/*/*.json")
    assert {file.stat().st_mode & 0o077 for file in (listed.parent, *listed.parent.iterdir())} == {
        0
    }
    as_plain = listed.read_bytes()
    keyring.set_keyring(FileKeyring())
    space.refresh()
    if was_cut_short:
        listed.write_bytes(as_plain)
        space.refresh()
    assert space.secrets.quarantined()[0].encrypted
    assert_nowhere(token, space, home)
    space.secrets.bring_back("memory/deploy.md", false_alarm=True)
    assert texts(space) == [token]


def test_a_long_secret_fits_in_the_keyring_of_windows(space, home):
    keyring.set_keyring(WindowsKeyring())
    space.secrets.add("GATE", "first " * 400)
    space.secrets.add("GATE", value := " ".join(f"tide 🌊 {n}" for n in range(300)))
    with Space.open(space.path) as reopened, refused("secret"):
        reopened.memory.add(value)
    space.secrets.remove("GATE")
    assert list((home / "test-keyring").iterdir()) == []
