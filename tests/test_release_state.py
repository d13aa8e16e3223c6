"""A space, this machine's trust and installed hooks, all as commit 1a282f9 left them.

`samples/make_release_state.py` says how the sample was made.
"""

import hashlib
import json
import os
import re
import shlex
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from spacekeeper import Space
from tests.conftest import SAMPLES
from tests.support.connected import hook_command, wait_for_worker, wait_until, workers
from tests.support.inspecting import assert_sound, drop, texts

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the hooks are for a POSIX shell")

QUEUED_SESSION = "9413d709-2a8d-4aff-b607-6f32377a0402"
OPENCODE_JOB = """
    CREATE TABLE session (id, parent_id, directory, time_created, time_updated);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, session_id, message_id, data);
    INSERT INTO message VALUES ('m', 'new', 0, '{"role": "user"}');
    INSERT INTO part VALUES ('p', 'new', 'm', '{"type": "text", "text": "Paint the pier."}');
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    def digest(found):
        place = tmp_path / found[2].decode().replace("+", "/")
        return hashlib.sha256(bytes(place)).hexdigest()[: int(found[1])].encode()

    def filled(content):
        content = content.replace(b"@ROOT@", bytes(tmp_path))
        content = content.replace(b"@PYTHON@", os.fsencode(sys.executable))
        return re.sub(rb"@SHA(\d+)=([\w.+]+)@", digest, content)

    with zipfile.ZipFile(SAMPLES / "release-state.zip") as archive:
        for member in archive.infolist():
            content = filled(archive.read(member))
            path = tmp_path / filled(member.filename.encode()).decode()
            (path if member.is_dir() else path.parent).mkdir(parents=True, exist_ok=True)
            if not member.is_dir():
                path.write_bytes(content)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SPACEKEEPER_HOME", str(tmp_path / "home/spacekeeper"))
    yield tmp_path
    wait_until(lambda: not workers())


@pytest.fixture
def space(root):
    with Space.open(root / "Harbour") as opened:
        yield opened


def test_it_opens_whole(space):
    assert texts(space) == ["Ferries leave at nine."]
    assert space.threads.messages("prices")[0].text == "Round them up?"
    assert [proposal.text for proposal in space.inbox.list()] == ["Round prices up."]
    assert len(space.log()) == 29
    assert_sound(space)


def test_what_was_trusted_still_is(space, cli):
    assert space.config.is_model_trusted() and space.config.applies_own_words()
    assert {r["name"]: (r["trusted"], r["active"], r["owned"]) for r in cli("routine", "list")} == {
        "check-in": (True, True, False),
        "links": (True, True, True),
        "paused": (True, False, True),
        "quick": (True, True, True),
    }
    assert cli("routine", "run", "quick")["answer"] == "Fine"
    (skill,) = space.skills.list()
    assert skill.reviewed and not skill.held_back
    assert space.profiles.gets_secrets(space.profiles.get("shell"))
    fetched = cli.run("fetch", "pottery", "memory/the-kiln-is-fired-on-mondays.md", agent="shell")
    assert "The kiln is fired on Mondays." in fetched.out


def test_a_confirmed_task_still_starts(space):
    assert len(space.runner.tasks.waiting()) == 1


def test_it_syncs_on_without_a_question(root, space):
    status = space.sync.status()
    assert status.is_trusted and status.is_agreed and not status.unsent
    space.memory.add("Pots are black.")
    space.sync.run()
    listing = ["git", "--git-dir", root / "remote.git", "ls-tree", "-r", "--name-only", "space"]
    assert b"memory/pots-are-black.md" in subprocess.check_output(listing)


def test_runs_reminders_and_reviews_are_remembered(space):
    assert space.routines.get("links").last_run.text == "Fine"
    assert "What happened" in space.routines.get("check-in").last_run.text
    (item,) = space.pending.list()
    assert (item.is_raised, item.thread) == (True, "prices")
    drop(space, "skills/trip/notes.md", "Take a hat.\n")
    assert [change.path for change in space.skills.changes_since_review("trip")] == ["notes.md"]


def hook(root, command, **payload):
    """The context that it gives."""
    text = json.dumps({"session_id": "new", "cwd": str(root / "shop"), **payload})
    done = subprocess.run(
        command, shell=True, input=text, capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext")


def assert_captured(root, agent):
    """The new job, and the one whose event was still in the queue."""
    wait_for_worker()
    with Space.open(root / "Harbour") as space:
        assert [connection.errors for connection in space.connections.list()] == [()] * 4
        agents = {job.session: job.agent for job in space.jobs.list()}
    assert (agents["new"], agents[QUEUED_SESSION]) == (agent, "claude-code")


@pytest.mark.parametrize(
    ("agent", "event"), [("claude-code", "Stop"), ("codex", "Stop"), ("gemini-cli", "AfterAgent")]
)
def test_its_hooks_give_a_brief_and_capture_a_job(root, agent, event):
    # Read first, as the worker may bring them up to date.
    start, turn = (hook_command(root / "shop", agent, name) for name in ("SessionStart", event))
    approved = (root / "shop/.codex/hooks.json").read_bytes()
    sample = (SAMPLES / f"transcripts/{agent}.jsonl").read_text("utf-8")
    session = re.search(r'"session_?[iI]d":"([^"]+)"', sample)[1]
    (transcript := root / "job.jsonl").write_text(sample.replace(session, "new"), "utf-8")
    assert "Ferries leave at nine." in hook(root, start)
    hook(root, turn, transcript_path=str(transcript))
    assert_captured(root, agent)
    assert (root / "shop/.codex/hooks.json").read_bytes() == approved


def test_the_commands_of_its_plugin_give_a_brief_and_capture_a_job(root):
    (address,) = json.loads((root / "shop/opencode.json").read_bytes())["plugin"]
    first_line = Path(url2pathname(urlsplit(address).path)).read_text("utf-8").splitlines()[0]
    ours = json.loads(first_line.removeprefix("const ours = "))
    start, turn = (
        shlex.join([*ours["program"], "hook", event, ours["connection"]])
        for event in ("start", "turn")
    )
    assert "Ferries leave at nine." in hook(root, start)
    wait_for_worker()
    (folder := root / "home/.local/share/opencode").mkdir(parents=True)
    # After the connection was made, whatever today is.
    since = json.loads(Path(ours["connection"], "connection.json").read_bytes())["since"]
    with closing(sqlite3.connect(folder / "opencode.db")) as database, database:
        database.executescript(OPENCODE_JOB)
        database.execute(
            "INSERT INTO session VALUES ('new', NULL, ?1, ?2, ?2)",
            (str(root / "shop"), int(since + 1) * 1000),
        )
    hook(root, turn)
    assert_captured(root, "opencode")
