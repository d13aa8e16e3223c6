import pytest

from spacekeeper.store.core.disclosure import as_seen
from tests.support.inspecting import change, refused, texts


@pytest.mark.parametrize("deed", ["edit", "pin", "archive", "delete"])
def test_an_agents_change_to_a_memory_waits(space, agent, deed):
    before = space.memory.get(space.memory.add("Ours.").id)
    outcome = getattr(agent.memory, deed)(before.id, *(["Theirs."] if deed == "edit" else []))
    assert outcome.status == "proposed"
    assert space.memory.list() == [before]
    space.inbox.apply(outcome.id)
    after = [(memory.text, memory.pinned) for memory in space.memory.list()]
    assert after == {"edit": [("Theirs.", False)], "pin": [("Ours.", True)]}.get(deed, [])


def test_what_only_a_person_may_do(space, agent):
    proposal = agent.memory.add("Proposed.").id
    for deed in (
        lambda: agent.inbox.apply(proposal),
        lambda: agent.inbox.reject(proposal),
        lambda: agent.config.set("memory.give_to_jobs", True),
        lambda: agent.model.set(None),
        lambda: agent.secrets.add("NAME", "harbour-lights"),
        lambda: agent.secrets.allow("text"),
        lambda: agent.secrets.cleaned_text("any"),
        lambda: agent.secrets.bring_back("any"),
        lambda: change(agent, {"memory/direct.md": b"Direct."}),
        agent.undo,
        agent.redo,
    ):
        with refused("refused"):
            deed()
    assert len(space.log()) == 2
    assert texts(space) == []


def test_archived_memories_are_out_of_reach(space, agent):
    memory_id = space.memory.add("The pier is closed.", pin=True).id
    space.memory.archive(memory_id)
    assert agent.memory.search("pier") == agent.memory.list() == []
    assert "pier" not in agent.brief().text
    for deed in (agent.memory.get, agent.memory.pin, agent.memory.delete):
        with refused("not_found"):
            deed(memory_id)
    for deed in (agent.memory.search, agent.memory.rows_as_typed):
        with refused("refused"):
            deed("pier", limit=5, archived=True)


def test_the_switch_takes_away_the_memory_tools(space, agent):
    memory_id = space.memory.add("Ours.").id
    space.config.set("memory.give_to_jobs", False)
    for deed in (agent.memory.search, agent.memory.get, agent.memory.add, agent.memory.pin):
        with refused("refused"):
            deed(memory_id)
    assert texts(space) == ["Ours."]


def test_reasons_name_only_what_the_agent_may_read(space, agent, cli):
    space.memory.add("Current.")
    space.memory.archive(space.memory.add("Shelved.").id)
    cli("memory", "add", "Unreviewed.", agent="other")
    agent.memory.add("Own.")

    def reasons(viewer):
        return [revision.reason for revision in as_seen(viewer._store, space.log(5))]

    hidden = ["proposal.add", "memory.archive", "memory.add"]
    assert reasons(agent) == ["Proposed “Own”", *hidden, "Added “Current”"]
    assert reasons(space) == [revision.reason for revision in space.log(5)]
    assert [proposal.title for proposal in agent.inbox.list()] == ["Own"]
    space.config.set("memory.give_to_jobs", False)
    space.memory.add("Later.")
    assert reasons(agent)[0] == "memory.add"


def test_the_log_and_history_do_not_reveal_archived_memories(space, agent):
    space.memory.archive(space.memory.add("Shelved.").id)
    assert "Shelved" not in repr([agent.log(), agent.history("memory")])
