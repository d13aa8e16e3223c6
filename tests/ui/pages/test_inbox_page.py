import pytest

from spacekeeper.ui.widgets.plain_text import PlainText
from spacekeeper.ui.widgets.text_editor import TextEditor
from tests.support.learned import learned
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


@pytest.fixture
def backlog(launch, space, agent):
    learned(agent, "Often.", jobs=3)
    for number in range(12):
        learned(agent, f"Once {number}.")
    agent.memory.add("Asked for.")
    return launch(space.path)


@pytest.mark.parametrize("way", ["click", "Return", "Space"])
def test_a_backlog_is_behind_one_row(backlog, way):
    rows = backlog.rows("Proposals")
    assert (rows[:3], rows[11:]) == (["Often", "Asked for", "Once 11."], ["3 more"])
    backlog.sees("Said in 3 jobs")
    if way == "click":
        backlog.click_row("Proposals", "3 more")
    else:
        backlog.press("End", "A", "R")
        backlog.sees("3 more proposals")
        backlog.press(way)
    assert backlog.rows("Proposals")[11:] == ["Once 2.", "Once 1.", "Once 0."]


def test_select_all_says_that_it_leaves_the_backlog(backlog, space):
    backlog.press("Ctrl+A")
    backlog.sees("11 proposals selected")
    backlog.sees("leaves out the 3 more proposals")
    backlog.press("R")
    assert backlog.rows("Proposals") == ["Once 2.", "Once 1.", "Once 0."]
    assert len(space.inbox.list()) == 3


def test_the_proposal_being_read_stays_when_better_ones_arrive(backlog, agent):
    backlog.click_row("Proposals", "Once 3.")
    learned(agent, "Better.", jobs=2)
    wait_for(lambda: "Better" in backlog.rows("Proposals"))
    assert backlog.rows("Proposals")[-2:] == ["Once 3.", "3 more"]


def test_a_quote_that_is_the_text_is_not_shown_again(backlog):
    backlog.sees("Said by the person, in these words")
    assert backlog.words().count("“Often.”") == 1
    assert "Often" not in backlog.words().splitlines()


def test_a_lesson_shows_both_commands(launch, space, agent):
    learned(agent, "Use pdm.", jobs=12, speaker="tool", quote="pip install <b>", worked="pdm add")
    app = launch(space.path)
    for words in ("New lesson", "Failed in 12 jobs", "Rests on tool output", "Worked"):
        app.sees(words)
    commands = {box.accessibleName(): box.text() for box in app.shown(PlainText)}
    assert commands == {"Failed": "pip install <b>", "Worked": "pdm add"}
    app.press("A")
    assert [memory.type for memory in space.memory.list()] == ["lesson"]
