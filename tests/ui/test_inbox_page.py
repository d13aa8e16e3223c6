import pytest

from spacekeeper.ui.widgets.text_editor import TextEditor
from tests.support.made_up import github_token
from tests.ui.driver import wait_for


@pytest.fixture
def app(launch, space, agent):
    for text in ("First fact.", "Second fact.", "Third <i>x</i> fact."):
        agent.memory.add(text)
    return launch(space.path)


def texts(space):
    return sorted(memory.text for memory in space.memory.list())


def test_oldest_first_and_decided_from_the_keyboard(app, space):
    assert app.rows("Proposals") == ["First fact", "Second fact", "Third <i>x</i> fact"]
    assert app.view.sidebar.items["Inbox"].accessibleDescription() == "3"
    app.press("A", "R", "E")
    app.type(" And a rule.")
    app.press("Ctrl+Return")
    assert texts(space) == ["First fact.", "Third <i>x</i> fact. And a rule."]
    app.sees("Nothing to review")

    app.press("Ctrl+Z", "Ctrl+Z")
    assert app.rows("Proposals") == ["Second fact", "Third <i>x</i> fact"]
    assert texts(space) == ["First fact."]


@pytest.mark.parametrize(("key", "kept"), [("A", 3), ("R", 0)])
def test_many_are_one_change_with_one_undo(app, space, key, kept):
    app.press("Ctrl+A", key)
    assert (len(texts(space)), space.inbox.list()) == (kept, [])
    app.click("Undo")
    assert (len(app.rows("Proposals")), texts(space)) == (3, [])


def test_an_edit_outlasts_a_look_at_another_proposal_and_a_refusal(app, space):
    app.press("E")
    app.type(f" {github_token()}")
    app.click_row("Proposals", "Second fact")
    app.click_row("Proposals", "First fact")
    app.click("Apply")
    app.sees("GitHub token on line 1")
    assert github_token() in app.shown(TextEditor)[0].text()
    assert texts(space) == []


def test_a_conflict_is_never_applied_over_the_newer_text(launch, space, agent):
    memory = space.memory.add("Deploys go out on Tuesdays.").id
    agent.memory.edit(memory, "Deploys go out on Mondays.")
    space.memory.edit(memory, "Deploys go out on Fridays.")
    app = launch(space.path)
    app.sees("has since changed in the same place")
    app.press("A")
    assert texts(space) == ["Deploys go out on Fridays."]
    app.press("Ctrl+Return")
    assert texts(space) == ["Deploys go out on Mondays."]


def test_another_process_s_proposal_appears_by_itself(app, cli):
    cli("memory", "add", "Fourth fact.", agent="codex")
    wait_for(lambda: app.rows("Proposals")[-1] == "Fourth fact")


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "Noon."), ("Take theirs", "Fridays")])
def test_an_edit_never_replaces_a_newer_text_unasked(launch, space, agent, choice, kept):
    memory = space.memory.add("Deploys go out on Tuesdays.").id
    agent.memory.edit(memory, "Deploys go out on Mondays.")
    app = launch(space.path)
    app.press("E")
    app.type(" Noon.")
    space.memory.edit(memory, "Deploys go out on Fridays.")
    app.press("Ctrl+Return")
    app.sees("changed while you were editing")
    assert texts(space) == ["Deploys go out on Fridays."]
    app.click(choice)
    app.press("Ctrl+Return")
    assert kept in texts(space)[0]
