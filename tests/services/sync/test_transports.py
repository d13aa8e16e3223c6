"""Syncs that a person asks for, through a real `git daemon`. test_live_team.py has SSH and HTTP."""

from tests.support.doors import Cli
from tests.support.git_servers import daemon, free_port, serving
from tests.support.jobs import run_script
from tests.support.remotes import bare, git, tracked


def test_two_machines_share_a_space_and_work_goes_on_offline(cli, tmp_path, monkeypatch):
    remote, port = bare(tmp_path / "served" / "r.git"), free_port()
    command, url = daemon(remote.parent, port, monkeypatch)
    other, url = Cli(tmp_path / "other"), url.format(port)
    with serving(command, port):
        cli("memory", "add", "The ferry leaves at nine.")
        cli("remote", "set", url)
        cli("sync")
        cli("clone", url, other.folder)
        assert other("memory", "search", "ferry")
        other("record", "event", "Counted the boats")
        other("sync", "--record")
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


def test_a_line_removed_with_plain_git_is_gone_from_the_next_job(team, started):
    space = team.found("Ana")
    for fact in ("The key is under the mat", "The gate sticks"):
        space.knowledge.context(fact)
    space.sync.run()
    read = "cat Spaces/ana/knowledge/context.md"
    first = run_script(space, read)
    assert "mat" in space.threads.reply_of(first.id).text
    kept = (line for line in team.show("knowledge", "context.md").splitlines() if "mat" not in line)
    team.push("knowledge", {"context.md": "\n".join(kept) + "\n"})
    seen = space.threads.reply_of(run_script(space, read, first.thread).id).text
    assert "gate" in seen and "under the mat" not in seen
    assert b"under the mat" not in tracked(space)["knowledge/context.md"]
