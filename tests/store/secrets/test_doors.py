"""A secret is refused at every door, and is afterwards nowhere."""

import base64
import json
import shutil
import subprocess
import sys
from urllib.parse import quote

import keyring
import keyring.backends.fail
import pytest

from spacekeeper import Space
from tests.support import made_up
from tests.support.inspecting import (
    assert_nowhere,
    assert_sound,
    change,
    drop,
    git,
    problems,
    refused,
    texts,
)

TOKEN = made_up.github_token()
OWN = 'Heron "Lantern" 47'  # No rule would take this for a secret.
DOORS = {
    "text": lambda s, value: s.memory.add(f"First line.\nUse {value} there."),
    "title": lambda s, value: s.memory.add("Text.", value),
    "edit": lambda s, value: s.memory.edit("memory/plain.md", value),
    "new title": lambda s, value: s.memory.edit("memory/plain.md", "Text.", value),
    "setting": lambda s, value: s.config.set("name", value),
    "note": lambda s, value: s.inbox.reject(s.inbox.list()[0].id, note=value),
    "proposal edit": lambda s, value: s.inbox.apply(s.inbox.list()[0].id, text=value),
    "reason": lambda s, value: change(s, {"SPACE.md": b"x"}, value),
    "file name": lambda s, value: change(s, {f"docs/{value}.md": b"x"}),
}


@pytest.mark.parametrize("value", [TOKEN, OWN], ids=["token", "own"])
@pytest.mark.parametrize("door", DOORS)
def test_every_door_refuses(space, agent, home, door, value):
    space.secrets.add("GATE", OWN)
    space.memory.add("Plain.")
    agent.memory.add("Proposed.")
    with refused("secret") as caught:
        DOORS[door](space, value)
    assert f"line {2 if door == 'text' else 1}" in caught.value.message
    assert value not in caught.value.message
    assert len(space.log()) == 3
    assert_nowhere(value, space, home)


def test_agents_names_and_encoded_forms_are_refused_too(space, agent, cli, home, tmp_path):
    space.secrets.add("GATE", OWN)
    for value in (TOKEN, quote(OWN), base64.b64encode(OWN.encode()).decode()):
        with refused("secret"):
            agent.memory.add(f"Use {value} there.")
    with refused("secret"):
        Space.create(tmp_path / "other", TOKEN)
    assert cli.error("memory", "add", "Text.", agent=TOKEN)["code"] == "secret"
    assert_nowhere(TOKEN, space, home)


def test_errors_do_not_repeat_a_pasted_key(cli):
    for words in (["memory", "show", TOKEN], ["config", "get", TOKEN], [TOKEN], ["learn", TOKEN]):
        ran = cli.run(*words)
        assert ran.code
        assert TOKEN not in ran.out + ran.err


def test_errors_do_not_repeat_an_own_secret(space, cli):
    space.secrets.add("GATE", OWN)
    assert OWN not in cli.error("memory", "show", OWN)["message"]


def test_a_secret_in_a_files_name_is_not_stored_or_shown(space, cli, home, tmp_path):
    file = drop(space, f"memory/{TOKEN}.md", "Text.")
    assert [code for code, _ in problems(space)] == ["secret"]
    assert TOKEN not in cli.run("check").out + cli.run("init", ".", "--dry-run").out
    assert_nowhere(TOKEN, space, home)
    file.rename(file.with_name("fine.md"))
    space.refresh()
    assert (problems(space), texts(space)) == ([], ["Text."])


@pytest.mark.parametrize(("path", "end"), [("CONTEXT.md", "."), ("docs/notes.md", "\0")])
def test_other_files_with_a_secret_stay_but_reach_no_job(space, path, end):
    drop(space, "CONTEXT.md", "Harmless.")
    drop(space, path, f"Use {TOKEN}{end}")
    assert problems(space) == [("secret", path)]
    assert "Harmless." in space.brief().text
    assert TOKEN.encode() not in git(space.path, "log", "-p")


@pytest.mark.parametrize("path", ["events.log", "memory/MEMORY.md"])
def test_kept_copies_are_masked(space, home, path):
    drop(space, path, f"- Use {TOKEN} there.\n")
    space.tend()
    assert len(problems(space)) == 1
    assert space.inbox.list() == []
    assert_nowhere(TOKEN, space, home)


def test_the_quarantine_is_encrypted_and_gives_back_cleaned(space, home):
    file = drop(space, "memory/deploy.md", f"Deploy.\nUse {TOKEN} there.\n")
    (held,) = space.secrets.quarantined()
    assert (file.exists(), held.encrypted) == (False, True)
    assert "line 2" in held.found
    assert problems(space) == [("quarantined", "memory/deploy.md")]
    space.secrets.bring_back(held.id)
    assert texts(space)[0].startswith("Deploy.\nUse [masked: ")
    assert_nowhere(TOKEN, space, home)
    assert_sound(space)


def test_a_false_alarm_comes_back_whole_and_stays(space):
    file = drop(space, "memory/sample.md", f"The sample is {TOKEN}.\r\n")
    space.secrets.bring_back("memory/sample.md", false_alarm=True)
    assert file.read_bytes() == f"The sample is {TOKEN}.\r\n".encode()
    space.memory.pin("memory/sample.md")
    assert_sound(space)
    with refused("secret"):
        space.memory.add(made_up.github_token(seed=1))


def test_without_a_keyring_the_quarantine_says_so(space, no_keyring, monkeypatch):
    drop(space, "memory/deploy.md", TOKEN)
    assert "NOT encrypted" in space.health.report().problems[0].message
    with refused("no_keyring"):
        space.secrets.add("GATE", OWN)
    monkeypatch.setenv("SPACEKEEPER_SECRET_GATE", OWN)
    with refused("secret"):
        space.memory.add(OWN)


def test_check_finds_a_secret_that_the_environment_names_later(space, monkeypatch):
    drop(space, "memory/gate.md", OWN)
    monkeypatch.setenv("SPACEKEEPER_SECRET_GATE", OWN)
    assert [(p.code, p.path) for p in space.health.check().problems] == [
        ("secret", "memory/gate.md")
    ]


def test_emptying_the_settings_does_not_lose_the_spaces_secrets(space):
    space.secrets.add("GATE", OWN)
    drop(space, "space.toml", "")
    with Space.open(space.path) as reopened, refused("secret"):
        reopened.memory.add(OWN)


def test_a_locked_keyring_stops_writing_but_not_reading(space):
    space.memory.add("Readable.")
    space.secrets.add("GATE", OWN)
    keyring.set_keyring(keyring.backends.fail.Keyring())
    (space.path / "memory/new.md").write_text(OWN)
    (space.path / "memory/MEMORY.md").write_text("- A new line.")
    with Space.open(space.path) as locked:
        assert texts(locked) == ["Readable."]
        assert [code for code, _ in problems(locked)] == ["missing_secret", *["no_keyring"] * 2]
        with refused("no_keyring"):
            locked.memory.add("Unchecked.")


def holders(value, space, home):
    """The files that hold it. History's objects are compressed, and are reported instead."""
    files = [file for top in (space.path, home) for file in top.rglob("*") if file.is_file()]
    return [file.name for file in files if value.encode() in file.read_bytes()]


def test_naming_a_secret_rechecks_everything(space, agent, home, tmp_path):
    value, transcript = "Heron Lantern 47", tmp_path / "job.json"
    transcript.write_text(json.dumps([{"role": "user", "content": f"Say {value} at the gate."}]))
    space.memory.add(f"The gate opens to {value}.")
    agent.memory.add(f"Try {value} at night.")
    space.learning.queue(transcript)
    space.tend()
    recheck = space.secrets.add("GATE", value)
    assert len(recheck.quarantined) == 1
    assert len(recheck.revisions) == 3
    assert value not in repr([space.log(), space.inbox.list(), space.jobs.list(), space.brief()])
    assert holders(value, space, home) == []
    with refused("secret"):
        space.secrets.bring_back(recheck.quarantined[0], false_alarm=True)
    space.secrets.remove("GATE")
    space.reindex()
    assert [code for code, _ in problems(space)] == ["quarantined"]


def test_naming_a_secret_clears_what_a_deleted_memory_left(space, home):
    space.memory.delete(space.memory.add("The gate opens to Heron Lantern 47.").id)
    assert space.secrets.add("GATE", "Heron Lantern 47").revisions
    assert holders("Heron Lantern 47", space, home) == []


@pytest.mark.skipif(
    not (shutil.which("dbus-run-session") and shutil.which("gnome-keyring-daemon")),
    reason="needs dbus-run-session and gnome-keyring",
)
def test_with_the_real_gnome_keyring(space, home, monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.SecretService.Keyring")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    script = """
        printf made-up | gnome-keyring-daemon --foreground --unlock --components=secrets >&2 &
        trap "kill $!" EXIT
        until dbus-send --print-reply --dest=org.freedesktop.DBus / \
            org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets >&2; do sleep 0.1; done
        printf %s "$1" | "$0" -m spacekeeper secret add GATE --json
        printf %s "$1" > memory/gate.md
        "$0" -m spacekeeper quarantine list --json
        "$0" -m spacekeeper quarantine restore memory/gate.md --json
    """
    command = ["dbus-run-session", "--", "sh", "-ec", script, sys.executable, OWN]
    output = subprocess.check_output(command, cwd=space.path, timeout=120)
    _, (held,), _ = map(json.loads, output.splitlines())
    assert held["encrypted"]
    assert (space.path / "memory/gate.md").read_text() == "[masked: the space's secret GATE]"
    assert list(home.rglob("*.keyring"))
    assert_nowhere(OWN, space, home)
