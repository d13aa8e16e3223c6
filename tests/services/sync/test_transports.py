"""Sync through a real `git daemon` and a real `sshd`, on loopback."""

import getpass
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.doors import Cli
from tests.support.jobs import eventually, run_script
from tests.support.remotes import bare, git, tracked

SSHD = shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command, port):
    def answers():
        assert server.poll() is None, "The server has ended."
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command) as server:
        try:
            eventually(answers)
            yield
        finally:
            server.terminate()


def daemon(folder, port, _monkeypatch):
    program = f"{git(folder, '--exec-path').strip()}/git-daemon"
    options = ["--export-all", "--enable=receive-pack", "--reuseaddr", f"--base-path={folder}"]
    return [program, "--listen=127.0.0.1", f"--port={port}", *options], "git://127.0.0.1:{}/r.git"


def sshd(folder, port, monkeypatch):
    if getpass.getuser() == "root" and not Path("/run/sshd").exists():
        pytest.skip("sshd, as root, needs /run/sshd")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "user.pub",
        "PasswordAuthentication": "no",
        "StrictModes": "no",
        "PidFile": "none",
    }
    (folder / "sshd").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    known = f"-o UserKnownHostsFile={folder}/known"
    monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F none -i {folder}/user {known}")
    url = f"ssh://{getpass.getuser()}@127.0.0.1:{{}}{folder}/r.git"
    return [SSHD, "-De", "-f", folder / "sshd"], url


@pytest.mark.parametrize(
    "transport",
    [
        daemon,
        pytest.param(
            sshd, marks=[pytest.mark.slow, pytest.mark.skipif(not SSHD, reason="needs sshd")]
        ),
    ],
)
def test_two_machines_share_a_space_and_work_goes_on_offline(cli, tmp_path, monkeypatch, transport):
    remote, port = bare(tmp_path / "served" / "r.git"), free_port()
    command, url = transport(remote.parent, port, monkeypatch)
    other, url = Cli(tmp_path / "other"), url.format(port)
    with serving(command, port):
        cli("memory", "add", "The ferry leaves at nine.")
        cli("remote", "set", url)
        cli("sync")
        cli("clone", url, other.folder)
        assert other("memory", "search", "ferry")
        other("record", "event", "Counted the boats")
        eventually(lambda: not other("remote", "show")["unsent"])
        assert "Ana: Counted the boats" in git(remote, "log", "knowledge")
        log = cli("log")
        assert "Counted the boats" in cli("knowledge", "summarize", "--remote", url)["text"]
        assert cli("knowledge", "show", "--remote", url)["events"] and cli("log") == log
    other("memory", "add", "The harbour shuts at six.")
    assert other.error("sync")["message"] and other("remote", "show")["unsent"] == ["space"]
    with serving(command, port):
        other("sync")
        cli("sync")
    assert cli("memory", "search", "shuts") and cli("knowledge", "show")["events"]


def test_a_line_removed_with_plain_git_is_gone_from_the_next_job(team):
    space = team.found("Ana")
    for fact in ("The key is under the mat", "The gate sticks"):
        space.knowledge.context(fact)
    space.sync.run()
    read = "cat Spaces/ana/knowledge/context.md"
    first = run_script(space, read)
    assert "mat" in space.threads.reply_of(first.id).text
    kept = (line for line in team.show("knowledge", "context.md").splitlines() if "mat" not in line)
    team.push("knowledge", {"context.md": "\n".join(kept) + "\n"})
    on_space = git(team.remote, "rev-parse", "space")
    seen = space.threads.reply_of(run_script(space, read, first.thread).id).text
    assert "gate" in seen and "under the mat" not in seen
    assert b"under the mat" not in tracked(space)["knowledge/context.md"]
    assert git(team.remote, "rev-parse", "space") == on_space
