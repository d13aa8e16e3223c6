from datetime import timedelta

from spacekeeper.base.system import clock
from tests.support.inspecting import texts


def test_what_a_later_change_overtook_says_so_and_is_cleared_together(
    space, agent, cli, monkeypatch
):
    gate = space.memory.add("The gate shuts at six.").id
    agent.refresh()
    agent.memory.edit(gate, "The gate shuts at seven.")
    agent.memory.add("The van is blue.")
    agent.memory.add("The shed is green.")
    later = clock.now() + timedelta(minutes=1)
    monkeypatch.setattr(clock, "now", lambda: later)
    space.memory.edit(gate, "The gate shuts at eight.")
    space.memory.add("The van is blue.")

    assert sorted(str(proposal["overtaken"]) for proposal in cli("inbox", "list")) == [
        "None",
        "a memory says this now",
        "its lines have changed since",
    ]
    assert cli.error("inbox", "clear", agent="scribe")["code"] == "refused"
    assert len(cli("inbox", "clear")["cleared"]) == 2
    assert [proposal["text"] for proposal in cli("inbox", "list")] == ["The shed is green."]
    assert texts(space) == ["The gate shuts at eight.", "The van is blue."]
    cli("undo")
    assert len(cli("inbox", "list")) == 3
