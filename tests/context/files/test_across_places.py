"""The roots and the other spaces, reached from one space."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from spacekeeper import Space
from spacekeeper.base.errors import SpaceError
from spacekeeper.store.review.inbox import rejected_in
from tests.mcp.test_server import started
from tests.support.jobs import eventually, run_script


@pytest.fixture
def other(tmp_path):
    with Space.create(tmp_path / "Lighthouse") as opened:
        yield opened


def texts(space):
    space.refresh()
    return [memory.text for memory in space.memory.list()]


def test_a_roots_proposal_is_reviewed_searched_and_undone_from_the_space(space, cli):
    space.memory.add("Answers about ferries go in the log.")
    proposed = cli("memory", "add", "Ana likes short answers.", "--root", "user", agent="scribe")
    (waiting,) = cli("inbox", "list")
    assert (waiting["id"], waiting["root"]) == (proposed["id"], "User")
    assert not (space.path / "proposals").exists()

    cli("inbox", "apply", waiting["id"], "--text", "Ana likes very short answers.")
    best, second = cli("memory", "search", "short answers", agent="scribe")
    assert best["path"] == "User/memory/ana-likes-short-answers.md"
    assert second["path"].startswith("memory/")
    assert [r["action"] for r in cli("history", best["id"])] == ["proposal.apply"]

    space.refresh()
    space.undo()
    assert [proposal.root for proposal in space.inbox.list()] == ["User"]
    assert len(texts(space)) == 1
    space.redo()
    assert texts(space.root("User")) == ["Ana likes very short answers."]


def test_a_move_is_undone_and_redone_in_both_places(space, other, cli):
    memory = space.memory.add("Ana signs with initials.", pin=True).id
    assert cli("memory", "move", memory, "lighthouse")["id"] == memory
    assert (texts(space), texts(other)) == ([], ["Ana signs with initials."])
    assert other.memory.get(memory).pinned

    other.undo()
    assert (texts(space), texts(other)) == (["Ana signs with initials."], [])
    space.redo()
    assert (texts(space), texts(other)) == ([], ["Ana signs with initials."])

    other.workspace.move_memories(memory, to="User/memory/")
    space.refresh()
    assert "Ana signs with initials." in space.brief().text
    space.undo()
    assert (texts(space.root("User")), texts(other)) == ([], ["Ana signs with initials."])


def test_a_refused_move_loses_nothing(space, other, agent):
    memory = space.memory.add("The gate code is harbour-master-77.").id
    other.secrets.add("GATE", "harbour-master-77")
    for mover, place, code in [
        (space, "Lighthouse", "secret"),
        (space, "Harbour", "invalid"),
        (space, "nowhere", "not_found"),
        (agent, "User", "refused"),
    ]:
        with pytest.raises(SpaceError) as refusal:
            mover.workspace.move_memories(memory, to=place)
        assert refusal.value.code == code
    assert (len(texts(space)), texts(other)) == (1, [])


def test_a_moved_proposal_waits_on_with_its_author(space, agent, cli):
    proposal = agent.memory.add("Ana prefers tables.").id
    cli("inbox", "move", proposal, "User")
    space.refresh()
    (moved,) = space.inbox.list()
    assert (moved.root, moved.actor, space.pending.list()) == ("User", "agent:scribe", [])
    assert [p.text for p in rejected_in(space._store)] == ["Ana prefers tables."]
    assert space.root("User").inbox.rejected() == []
    space.inbox.apply(proposal)
    assert (texts(space), texts(space.root("User"))) == ([], ["Ana prefers tables."])

    update = agent.memory.edit(space.memory.add("Ferries leave at nine.").id, "At ten.").id
    assert cli.error("inbox", "move", update, "User")["code"] == "invalid"


def test_mcp_reaches_the_roots_and_only_the_allowed_spaces(space, other, cli):
    space.root("User").memory.add("Ana likes short answers.")
    space.profiles.add("scribe", command="cat")
    other.documents.write("docs/lamp.md", "The lamp turns twice a minute.\n")
    other.memory.archive(other.memory.add("An old lamp.").id)
    other.threads.new("Private talk")
    with started("--space", space.path, "--agent", "scribe") as server:
        (found,) = server("search_memories", query="short answers")["results"]
        assert "Ana likes short answers." in server("read_file", path=found["path"])["text"]
        server("propose_memory", text="Ana is up early.", personal=True)
        assert [proposal["root"] for proposal in cli("inbox", "list")] == ["User"]

        fetch = "fetch_workspace_source"
        assert "refused" in server.error(fetch, space="Lighthouse")
        space.profiles.allow_space("scribe", other._store.id, True)
        assert server(fetch, space="Lighthouse")["files"] == ["docs/lamp.md"]
        assert "twice" in server(fetch, space="lighthouse", path="docs/lamp.md")["text"]
        for closed in ("space.toml", "../Harbour/space.toml", "threads/private-talk/THREAD.md"):
            server.error(fetch, space="Lighthouse", path=closed)
    refusal = cli.error("file", "write", "Spaces/lighthouse/plans/a.md", "A", agent="scribe")
    assert refusal["code"] == "refused"
    assert cli("file", "show", "Spaces/lighthouse/docs/lamp.md")["text"].startswith("The lamp")
    assert [known["name"] for known in cli("spaces")] == ["Harbour", "Lighthouse"]


def test_the_thread_files_follow_the_checklist_while_a_job_runs(space, monkeypatch, tmp_path):
    thread = space.threads.new("Release").id
    for step in ("Tag it", "Ship it"):
        space.threads.add_item(thread, step)
    folder, go = space.runner.folder(thread) / "Thread", tmp_path / "go"
    script = f"""{sys.executable} -c "
import os, time
while not os.path.exists('{go}'): time.sleep(0.05)"
"""
    monkeypatch.setenv("SPACEKEEPER_THREAD", thread)
    with ThreadPoolExecutor(1) as pool, started("--space", space.path, "--agent", "a") as server:
        running = pool.submit(run_script, space, script, thread)
        try:
            eventually(lambda: any(job.has_begun for job in space.runner.running()))
            items = server("set_task_status", task=1, status="completed")["items"]
            assert [item["status"] for item in items] == ["done", "todo"]
            assert "1. [x] Tag it" in (folder / "TASKS.md").read_text()
            space.threads.set_status(thread, "Ship it", "done")
            eventually(lambda: "2 of 2 done" in (folder / "PROGRESS.md").read_text())
        finally:
            go.touch()
    assert (running.result().state, list(running.result().rejected)) == ("done", [])
