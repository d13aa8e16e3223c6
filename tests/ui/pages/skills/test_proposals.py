import pytest

from spacekeeper.records.skills.writer import Why
from tests.support.skills import make_source, skill_text, swap, text_of
from tests.ui.driver import wait_for
from tests.ui.pages.skills.using import cards, click_card, editor, type_over

TWO_CHANGES = skill_text("trip").replace("Step 2.", "Book.").replace("Step 18.", "Pay.")


@pytest.fixture
def inbox(launch, space, agent, tmp_path):
    space.skills.install(make_source(tmp_path))
    agent.refresh()
    agent.skills.write("trip", "SKILL.md", TWO_CHANGES, why=Why("Two steps were vague"))
    return launch(space.path)


def has(space, *words):
    return [word in text_of(space) for word in words]


def test_drop_then_an_agent_s_change_waits_then_one_hunk_is_applied_and_restored(
    app, space, cli, tmp_path
):
    app.drop(make_source(tmp_path))
    click_card(app, "trip", "switch")
    cli("skill", "write", "trip", "SKILL.md", TWO_CHANGES, "--reason", "Vague", agent="codex")
    wait_for(lambda: "Not reviewed, 1 proposal, Self-evolving on" in cards(app)["trip"])
    assert text_of(space) == skill_text("trip")

    click_card(app, "trip", "Review")
    app.click("Mark as reviewed")
    app.click("Proposals")
    app.sees("Vague")
    app.click_row("Proposals", "trip")
    app.press("N", "N", "Space")
    app.click("Apply 1 of 2")
    assert text_of(space) == skill_text("trip").replace("Step 2.", "Book.")
    app.sees("No proposals")

    app.click("History")
    app.click_row("Revisions", app.rows("Revisions")[-1])
    app.click("Restore")
    assert text_of(space) == skill_text("trip")
    assert len(app.rows("Revisions")) == 3


def test_applying_all_does_not_mark_it_reviewed(inbox, space):
    inbox.sees("Two steps were vague")
    inbox.press("A")
    assert (text_of(space), space.skills.get("trip").reviewed) == (TWO_CHANGES, False)


def test_reject_with_a_note(inbox, space):
    inbox.press("Shift+R")
    inbox.type("Too terse")
    inbox.press("Return")
    assert space.log(1)[0].reason.endswith(": Too terse")
    inbox.sees("Nothing to review")


def test_an_edit_begins_from_the_accepted_changes(inbox, space):
    inbox.press("N", "Space", "E")
    type_over(inbox, "Pay.", "Pay by card.")
    inbox.press("Ctrl+Return")
    assert has(space, "Book.", "Pay by card.") == [False, True]


def test_a_declined_change_stays_so_when_the_skill_changes(inbox, space):
    inbox.press("N", "Space")
    swap(space, "Step 10.", "Rest.")
    inbox.sees("merged onto today’s text")
    inbox.press("A")
    assert has(space, "Book.", "Rest.", "Pay.") == [False, True, True]


def test_an_edit_never_replaces_a_newer_text_unasked(inbox, space):
    inbox.press("E")
    type_over(inbox, "Pay.", "Pay by card.")
    swap(space, "Step 10.", "Rest.")
    inbox.sees("changed while you were editing")
    inbox.press("Ctrl+Return")
    assert has(space, "Rest.", "by card") == [True, False]
    assert "by card" in editor(inbox).text()
    inbox.click("Keep mine")
    inbox.click("Apply")
    assert has(space, "by card") == [True]


@pytest.mark.parametrize(
    ("keys", "kept"), [(["T"], "Book."), (["M"], "Mine."), (["N", "Space"], "Book.")]
)
def test_a_conflict_waits_to_be_settled(inbox, space, keys, kept):
    swap(space, "Step 2.", "Mine.")
    inbox.sees("has since changed in the same place")
    inbox.press("A")
    assert has(space, "Mine.", "Pay.") == [True, False]
    inbox.press(*keys, "A")
    assert has(space, kept, "Pay.") == [True, True]


def test_whole_files_and_run_bits_are_choices_too(launch, space, agent):
    space.skills.new("trip")
    agent.refresh()
    agent.skills.add_files("trip", {"a.bin": b"\0", "run.sh": "#!/bin/sh\n"})
    app = launch(space.path)
    app.sees("Add this file, which may be run")
    app.press("N", "N", "Space", "A")
    assert [file.path for file in space.skills.files("trip")] == ["SKILL.md", "a.bin"]


@pytest.mark.parametrize(
    ("deed", "names"),
    [
        (("new", "walk"), ["trip", "walk"]),
        (("rename", "trip", "go"), ["go"]),
        (("remove", "trip"), []),
    ],
)
def test_a_proposal_for_a_whole_skill(launch, space, agent, deed, names):
    space.skills.new("trip")
    agent.refresh()
    getattr(agent.skills, deed[0])(*deed[1:])
    launch(space.path).press("N", "Space", "A")
    assert [skill.name for skill in space.skills.list()] == names
