"""Try it, and the review that warns."""

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.records.skills.cases import CASES
from spacekeeper.records.skills.writer import Why
from spacekeeper.ui.widgets.markdown_view import MarkdownText
from tests.support import agent_actions
from tests.support.agent_model import Say
from tests.support.scripted_model import ScriptedModel
from tests.support.skills import add_follower, cases_file, make_source, swap, text_of
from tests.ui.driver import wait_for
from tests.ui.pages.skills.using import click_card, skills_page


def replies(app):
    return [view.toPlainText() for view in app.shown(MarkdownText)]


def marked(app):
    return [[s.cursor.selectedText() for s in v.extraSelections()] for v in app.shown(MarkdownText)]


def test_from_an_agent_s_proposal_to_two_results_and_apply(launch, space, agent, tmp_path):
    space.skills.install(make_source(tmp_path))
    add_follower(space, tmp_path)
    agent.refresh()
    swap(agent, "Step 20.", "Book the early ferry.", why=Why("Vague"))
    app = launch(space.path)
    app.sees("1 line added, 1 removed")

    app.click("Try it")
    app.click("Add…")
    app.write("Request to run", "Plan it.")
    app.write("Assertions, one to a line", "It books a ferry")
    app.click("Save")
    app.sees("This takes 2 runs of scout")
    quote = {"number": 1, "quote": "Book the early ferry", "passed": True}
    with ScriptedModel(then={"text": {"grades": [quote]}}) as server:
        app.click("Close")
        space.model.set(ModelChoice("openai", url=server.url, name="any"))
        app.view.session.space.refresh()
        app.click("Try it")
        app.click("Run")
        app.sees("The proposal: passed 1 of 1.")
    wait_for(lambda: replies(app) == ["Plan: Step 20.", "Plan: Book the early ferry."])
    wait_for(lambda: marked(app) == [["Step 20"], ["Book the early ferry"]])
    app.sees("Not shown by a quote: It books a ferry")
    app.sees("Made plan.txt")
    app.click("Right is better")
    app.sees("Your pick: The proposal")
    app.click("Close")

    app.sees("passed 1 of 1, your pick in 1 of 1. One run of each side is an example, not a proof.")
    swap(space, "Step 1.", "Pack.")
    app.sees("The text has changed since these runs.")
    app.click("Apply")
    assert "Book the early ferry." in text_of(space)


def test_a_broken_file_is_named_and_a_run_is_cancelled(launch, space, tmp_path):
    broken = cases_file({"prompt": "Now dawdle."})[:-2]
    space.skills.install(make_source(tmp_path, files={CASES: broken}))
    add_follower(space, tmp_path)
    app = skills_page(launch, space)
    click_card(app, "trip")
    app.click("Try it")
    app.sees("evals/evals.json is not valid JSON")
    app.click("Run")
    app.sees("Run 1 of 2: Without the skill")
    app.click("Cancel")
    app.button("Run")
    app.fill("Request", "Now crash.")
    app.press("Return")
    app.click("Run")
    app.sees("It fell over.")


def test_the_review_warns_of_what_is_accepted_and_shows_the_result(launch, space, agent, tmp_path):
    space.skills.install(make_source(tmp_path))
    agent.refresh()
    why = Why("A map helps", "runs/one.md")
    swap(agent, "Step 2.", "Read [the **map**](map.md).", why=why)
    agent.skills.write("trip", "map.md", "Oban is west.\n", why=why)
    app = launch(space.path)
    app.sees("2 lines added, 1 removed")
    assert "dead link" not in app.words()
    app.press("N", "N", "Space")
    app.sees("A dead link: map.md is missing")
    app.click("Result")
    wait_for(lambda: "Read the map." in "".join(replies(app)))


@pytest.mark.slow
@agent_actions.for_programs("claude-code")
def test_a_real_program_asks_and_is_asked_about_triggers(name, real_agent, launch, space, tmp_path):
    space.skills.install(make_source(tmp_path))
    space.profiles.add("scout", name)
    wish = agent_actions.shell(name, "echo ferry > plan.txt")
    real_agent.model.turns = [wish, Say("I may not."), wish, Say("Written."), Say("No skill.")]
    app = skills_page(launch, space)
    click_card(app, "trip")
    app.click("Try it")
    app.fill("Request", "Plan it.")
    app.click("Run")
    app.click("Refuse")
    app.sees("Run 2 of 2")
    app.click("Allow")
    app.sees("Was not allowed: Bash: echo ferry")
    app.sees("Made plan.txt")
    app.click("Does it trigger?")
    app.click("Run")
    app.sees("triggered as it should in 0 of 1")
    assert app.rows("Trigger results") == ["Plan it."]
