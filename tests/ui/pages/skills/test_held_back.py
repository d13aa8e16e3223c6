"""A skill that is held back, in the Inbox and on its card."""

import pytest

from spacekeeper.ui.widgets.plain_text import PlainText
from tests.support.remotes import write
from tests.support.skills import skill_text
from tests.ui.driver import wait_for


@pytest.fixture
def copy(space, tmp_path):
    (project := tmp_path / "shop").mkdir()
    space.connections.connect("claude-code", project)
    write(space.path, {"skills/trip/SKILL.md": skill_text("trip") + "Now: !`date`"})
    return project / ".claude/skills/trip"


def test_it_is_shown_and_allowed_in_the_inbox(launch, space, copy):
    app = launch(space.path)
    app.go("Inbox")
    app.sees("Skill held back")
    assert [box.text() for box in app.shown(PlainText)] == ["Command: SKILL.md, line 26\n  !`date`"]
    assert not copy.exists()
    app.click("Allow")
    app.sees("Allowed trip on this machine")
    app.sees("Nothing to review")
    wait_for(copy.exists)
    app.click("Undo")
    app.sees("Skill held back")
    wait_for(lambda: not copy.exists())


def test_one_that_was_declined_is_allowed_by_a_review(launch, space, copy):
    app = launch(space.path)
    app.go("Inbox")
    app.click("Decline")
    app.sees("Nothing to review")
    assert space.skills.get("trip").held_back and not copy.exists()
    app.go("Skills", "trip")
    app.press("Alt+4")
    app.sees("no agent on this machine gets this skill")
    app.click("Mark as reviewed")
    app.sees("This skill is reviewed.")
    wait_for(copy.exists)
