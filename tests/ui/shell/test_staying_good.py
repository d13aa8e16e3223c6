"""Meaning, tidying, the exam and a long Inbox, in the window."""

from spacekeeper.adapters.models.base import ModelChoice
from tests.ui.driver import wait_for


def test_the_list_and_the_palette_search_by_meaning(launch, space):
    space.memory.add("The van goes to the mechanic every March.", title="Van")
    space.memory.add("Invoices are paid within thirty days.")
    app = launch(space.path)
    app.fill("Search", "vehicle servicing")
    wait_for(lambda: app.rows("Memories") == ["Van"])
    app.press("Ctrl+K")
    app.type("vehicle servicing")
    wait_for(lambda: "Nothing matches" not in app.words() and "Van" in app.rows("Matches"))


def test_tidy_shows_both_texts_in_the_inbox(launch, space):
    space.memory.add("Keys hang by the door.")
    space.memory.add("The keys hang by the door!")
    app = launch(space.path)
    app.click("Tidy")
    wait_for(space.inbox.list)
    app.go("Inbox")
    app.sees("Keys hang by the door.")
    app.sees("The keys hang by the door!")
    app.press("A")
    assert space.memory.count() == 1


def test_settings_marks_the_model_and_counts_what_was_applied(launch, space, agent):
    space.model.set(ModelChoice("builtin"))
    space.inbox.apply(agent.memory.add("The van is blue.").id)
    app = launch(space.path)
    app.go("Settings")
    app.sees("1 of 1 applied")
    app.click("Test this model")
    app.sees("precision")


def test_fifty_proposals_take_one_key_each(launch, space, agent):
    for number in range(50):
        agent.memory.add(f"Shelf {number} holds box {number}.")
    app = launch(space.path)
    app.press(*"AR" * 25)
    assert (space.memory.count(), space.inbox.list()) == (25, [])


def test_overtaken_proposals_are_grouped_and_cleared_with_one_key(launch, space, agent):
    gate = space.memory.add("The gate shuts at six.", title="Gate").id
    agent.refresh()
    agent.memory.edit(gate, "The gate shuts at seven.")
    agent.memory.add("The van is blue.")
    agent.memory.edit(gate, "The gate shuts at nine.")
    app = launch(space.path)
    assert app.rows("Proposals") == ["Gate", "Gate", "The van is blue"]
    space.memory.edit(gate, "The gate shuts at eight.")
    app.button("Clear 2 outdated")
    app.press("C")
    assert app.rows("Proposals") == ["The van is blue"]
