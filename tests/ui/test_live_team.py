"""Two homes and one remote, with the real background process and no `sync` after the first."""

import os
import shlex
import sys
from contextlib import ExitStack

import pytest

from spacekeeper import Space
from tests.support import git_servers
from tests.support.doors import Cli
from tests.support.remotes import background_syncs, bare, end_background_syncs
from tests.ui.driver import seconds_pass, wait_for

# It stands where a model would, and answers with all that it is told and can read.
READER = """
import os, pathlib, sys
files = [os.environ["SPACEKEEPER_CONTEXT_FILE"], *pathlib.Path().rglob("*.md")]
pathlib.Path(sys.argv[1]).write_text("\\n".join(open(file).read() for file in files))
print("Read.")
"""


class Colleague(Cli):
    def __init__(self, home, name):
        super().__init__(home / "Harbour")
        self.own = {"SPACEKEEPER_HOME": str(home / "data"), "SPACEKEEPER_PERSON": name}

    def run(self, *words, env=None, **options):
        return super().run(*words, env=self.own | (env or {}), **options)


@pytest.fixture
def live(tmp_path, monkeypatch):
    monkeypatch.delenv("SPACEKEEPER_SYNC")
    monkeypatch.setattr("tests.ui.driver.PATIENCE", 120)
    with ExitStack() as stack:
        stack.callback(end_background_syncs, tmp_path)
        yield stack


def serve(live, transport, tmp_path, monkeypatch):
    """Answers with the address, and with what starts the server again after `server.close()`."""
    folder, port = bare(tmp_path / "served" / "r.git").parent, git_servers.free_port()
    command, url = transport(folder, port, monkeypatch)
    server = live.enter_context(ExitStack())

    def start():
        server.enter_context(git_servers.serving(command, port))

    start()
    return url.format(port), start, server.close


def founded(tmp_path, url):
    lead = Colleague(tmp_path / "lead", "Omar")
    lead.folder.mkdir(parents=True)
    lead("init", lead.folder)
    lead("team", "form")
    lead("remote", "set", url)
    return lead


def is_sent(cli):
    return lambda: not background_syncs(cli.folder) and not cli("remote", "show")["unsent"]


def sees_on_the_board(app, task):
    app.go("Room", "Board")
    wait_for(lambda: "No tasks yet" not in app.words())
    app.settle()
    wait_for(lambda: app.rows("Open") == [task])


def test_a_task_reaches_an_open_window(live, launch, tmp_path, monkeypatch):
    lead = founded(tmp_path, tmp_path / "drive")
    lead("team", "add", "Ana")
    lead("sync")
    Space.clone(str(tmp_path / "drive"), tmp_path / "mine").close()
    app = launch(tmp_path / "mine")
    lead("task", "add", "Count the crates", "--assignee", "Ana")
    wait_for(is_sent(lead))
    seconds_pass(app, monkeypatch, 30)
    sees_on_the_board(app, "Count the crates")


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("transport", [git_servers.sshd, git_servers.http])
def test_one_live_team(live, launch, tmp_path, monkeypatch, transport):
    url, start_server, stop_server = serve(live, transport, tmp_path, monkeypatch)
    lead, given = founded(tmp_path, url), tmp_path / "given"
    (tmp_path / "prices.md").write_text("A berth costs 40 crowns.")
    share = lead("share", "add", tmp_path / "prices.md", "--mode", "pinned")["id"]
    lead("sync")
    Space.clone(url, tmp_path / "mine").close()
    app, me = launch(tmp_path / "mine"), Cli(tmp_path / "mine")

    app.click("Room")
    app.click("Ask to join")
    app.click("Ask")
    app.sees("It has been sent.")
    lead("inbox", "apply", wait_for(lambda: lead("inbox", "list"))[0]["id"])
    wait_for(app.view.session.space.team.is_member)

    def next_job():
        me("job", "run", "What is new?", "--agent", "reader")
        return given.read_text()

    me(
        "agent",
        "add",
        "reader",
        "--command",
        shlex.join([sys.executable, "-c", READER, str(given)]),
    )
    assert "40 crowns" in next_job()
    lead("share", "revoke", share)
    lead("decision", "record", "Berth 4 is for the ferry.")
    lead("learning", "promote", lead("learning", "propose", "The gate sticks in frost.")["id"])
    wait_for(is_sent(lead))
    told = next_job()
    assert "40 crowns" not in told and "for the ferry" in told and "sticks in frost" in told

    lead("task", "add", "Count the crates", "--assignee", "Ana")
    sees_on_the_board(app, "Count the crates")

    stop_server()
    lead("task", "add", "Mend the gate")
    wait_for(lambda: lead("remote", "show")["error"])
    assert "may be out of date" in next_job()
    wait_for(lambda: app.view.session.status.sync.word == "Offline")
    start_server()
    wait_for(is_sent(lead))
    assert "Mend the gate" in next_job()


@pytest.mark.slow
def test_a_password_is_never_asked_for(live, tmp_path, monkeypatch):
    url, _, _ = serve(live, git_servers.http, tmp_path, monkeypatch)
    lead = founded(tmp_path, url)
    lead("sync")
    (asker := tmp_path / "ask").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    asker.chmod(0o755)
    lead.own |= {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_ASKPASS": str(asker),
        "SSH_ASKPASS": str(asker),
    }
    lead("task", "add", "Mend the gate")
    assert "Sign in once" in wait_for(lambda: lead("remote", "show")["error"])
    assert not (tmp_path / "asked").exists()
    lead("remote", "remove")
    wait_for(lambda: not background_syncs(tmp_path))
