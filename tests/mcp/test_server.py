"""The server as a real process, through the SDK's client."""

import json

import pytest

from tests.support.conversations import Conversation
from tests.support.made_up import github_token
from tests.support.mcp_client import started


@pytest.fixture
def server(space):
    with started("--space", space.path, "--agent", "scribe") as running:
        yield running


def test_results_can_be_cited_and_writes_wait_as_the_agents(space, server):
    tools = server.tools()
    writers = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
    assert writers >= {"propose_memory", "propose_skill_change"}
    assert not any(name.startswith(("search", "read", "list", "get")) for name in writers)
    assert all(tool.description and tool.output_schema for tool in tools.values())

    saved = "\ufeff---\r\nname: Ferries\r\n---\r\n\r\nFerries leave at nine.\r\nNot on Sundays.\r\n"
    (space.path / "memory/ferries.md").write_bytes(saved.encode())
    (hit,) = server("search_memories", query='when does the ferry leave? " OR *')["results"]
    assert (hit["path"], hit["start_line"], hit["end_line"]) == ("memory/ferries.md", 5, 6)
    assert server("read_file", path=hit["path"], start_line=6)["text"] == "Not on Sundays.\n"
    assert "memory/ferries.md" in server("get_brief")["text"]
    assert "Ferries" in server("read_file", path="memory/MEMORY.md")["text"]

    assert server("propose_memory", text="Dogs ride free.")["status"] == "proposed"
    server("propose_memory", text="Ferries leave at ten.", updates=hit["id"])
    assert server("search_memories", query="dogs ten")["results"] == []
    assert github_token() not in server.error("propose_memory", text=f"Use {github_token()}")
    assert "needs some text" in server.error("propose_memory", text=" ")
    space.refresh()
    waiting = [(proposal.actor, proposal.action) for proposal in space.inbox.list()]
    assert waiting == [("agent:scribe", "memory.add"), ("agent:scribe", "memory.edit")]

    (space.path / "memory/long.md").write_text("".join(f"Stop {n}.\n" for n in range(1, 5001)))
    first = server("read_file", path="memory/long.md")
    following = first["end_line"] + 1
    assert f"line {following}" in first["note"]
    rest = server("read_file", path="memory/long.md", start_line=following)
    assert rest["text"].startswith(f"Stop {following}.\n")


def test_nothing_closed_is_read_by_any_spelling(space, agent, server, tmp_path):
    space.memory.archive(space.memory.add("HIDDEN archived.", "Old").id)
    agent.memory.add("HIDDEN proposed.")
    space.skills.new("off", "HIDDEN skill")
    space.skills.disable("off")
    space.skills.new("on", "Read tides")
    (tmp_path / "outside.md").write_text("HIDDEN outside.")
    (space.path / "memory/link.md").symlink_to(tmp_path / "outside.md")
    (space.path / "memory/folder").symlink_to(space.path / "memory/archive")
    (space.path / "notes.md").write_text("HIDDEN untracked.")
    (space.path / "memory/key.md").write_text(f"HIDDEN {github_token()}")
    closed = [
        *("memory/archive/old.md", "memory/link.md", "memory/folder/old.md", "memory/key.md"),
        *("skills/off/SKILL.md", "skills/skills.toml", "events.log", "space.toml", "notes.md"),
        *(".space/id", "../outside.md", "memory", space.inbox.list()[0].path),
    ]
    for path in closed:
        for spelling in (path, path.title(), f"memory/../{path}", str(space.path / path)):
            assert "no such file" in server.error("read_file", path=spelling), spelling
    for path in ("", "\0", "memory\\archive\\old.md", "memory//archive/./old.md", "x" * 5000):
        assert "no such file" in server.error("read_file", path=path)
    assert [skill["name"] for skill in server("list_skills")["results"]] == ["on"]
    server.error("read_skill", name="off")
    server.error("read_skill", name="on", file="../off/SKILL.md")
    server.error("propose_memory", text="New.", updates="memory/archive/old.md")
    server.error("propose_skill_change", name="on", file="../../SPACE.md", text="x", reason="x")
    server.error("propose_skill_change", name="off", text="x", old_text="HIDDEN", reason="x")
    served = [
        server("search_memories", query="hidden"),
        server("get_brief"),
        server("read_file", path="memory/MEMORY.md"),
    ]
    assert "HIDDEN" not in repr(served)


def test_switches_take_effect_on_the_next_call(space, server, tmp_path):
    path = space.memory.get(space.memory.add("Ferries leave at nine.").id).path
    talk = Conversation(tmp_path / "shop").person("Fix the timetable.").agent("It is fixed.")
    run = space.past_jobs.capture(talk.path).run
    found = server("search_past_jobs", query="timetable")
    assert [hit["path"] for hit in found["results"]] == [run]
    assert (
        "not evidence" in found["note"] and "not evidence" in server("read_file", path=run)["note"]
    )

    space.config.set("memory.search_past_jobs", False)
    assert "switched off" in server.error("search_past_jobs", query="timetable")
    server.error("read_file", path=run)
    server("read_file", path=path)
    space.config.set("memory.give_to_jobs", False)
    assert "switched off" in server.error("search_memories", query="ferries")
    server.error("read_file", path=path)
    server.error("read_file", path="memory/MEMORY.md")
    assert "Ferries" not in server("get_brief")["text"]
    space.config.set("memory.give_to_jobs", True)
    assert server("search_memories", query="ferries")["results"]


def test_a_skill_changes_under_its_own_rules(space, server):
    source = "---\r\nname: tides\r\ndescription: Read tides\r\n---\r\nLook at\r\nthe table.\r\n"
    space.skills.write("tides", "SKILL.md", source)
    assert server("read_skill", name="tides")["files"] == ["SKILL.md"]
    change = {
        "name": "tides",
        "old_text": "at\nthe table",
        "text": "at\nthe chart",
        "reason": "New",
    }
    assert server("propose_skill_change", **change)["status"] == "proposed"
    assert "once" in server.error("propose_skill_change", **change | {"old_text": "tides"})
    space.skills.evolve("tides", True)
    assert server("propose_skill_change", **change)["status"] == "applied"
    assert (space.path / "skills/tides/SKILL.md").read_bytes().endswith(b"at\r\nthe chart.\r\n")


def test_each_call_is_on_the_receipt_of_the_job_that_made_it(space, server, tmp_path):
    ferries, dogs = (space.memory.get(space.memory.add(t).id) for t in ("Ferries.", "Dogs."))
    one, other = (Conversation(tmp_path / "shop", name).person("Plan it.") for name in "ab")
    for talk, tool, arguments in [
        (one, "search_memories", {"query": "ferries"}),
        (other, "read_file", {"path": dogs.path}),
        (one, "propose_memory", {"text": "Cats pay half."}),
    ]:
        talk.tool(f"mcp__spacekeeper__{tool}", json.dumps(server(tool, **arguments)))
    first, second = (space.past_jobs.capture(talk.path) for talk in (one, other))
    receipt = space.past_jobs.receipt(first.id)
    assert [(item.how, item.path) for item in receipt.items] == [("fetched", ferries.path)]
    assert receipt.proposed == ("Cats pay half",)
    assert [use.job.id for use in space.past_jobs.usage(dogs.path).uses] == [second.id]
    assert "Cats" not in (space.path / first.run).read_text()


def test_without_a_space_it_starts_and_says_why(space, tmp_path):
    with started("--space", tmp_path / "unmounted") as server:
        assert "is not a space" in server.error("get_brief")
    with started("--project", space.path / "memory") as server:
        server("propose_memory", text="Dogs ride free.")
    space.refresh()
    assert [proposal.actor for proposal in space.inbox.list()] == ["agent:mcp-client"]
