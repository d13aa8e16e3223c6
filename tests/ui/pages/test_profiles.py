from PySide6.QtWidgets import QComboBox

from spacekeeper.space import Space
from tests.support.jobs import write
from tests.ui.room_driver import box


def open_profiles(app):
    app.click("Agents")
    app.click("Profiles")


def test_an_agent_is_added_edited_allowed_and_removed(app, space, tmp_path):
    Space.create(tmp_path / "other", "Other").close()
    open_profiles(app)
    app.sees("No agents yet")
    app.click("Add an agent…")
    app.fill("Name", "either/or")
    app.shown(QComboBox)[0].setCurrentText("Command")
    app.fill("Command", "cat")
    app.click("Add")
    app.sees("cannot hold brackets")
    app.fill("Name", "scout")
    app.click("Add")
    assert app.rows("Agents") == ["scout"]

    box(app, "Instructions").setPlainText("Be brief.")
    app.fill("Command", "tac")
    assert app.view.unsaved() == ["scout"]
    app.press("Ctrl+S")
    app.click("Give it the space’s secrets")
    app.click("Let it read Other")
    profiles, saved = space.profiles, space.profiles.get("scout")
    assert (saved.command, saved.instructions) == ("tac", "Be brief.") and not app.view.unsaved()
    assert profiles.is_trusted(saved) and profiles.gets_secrets(saved)
    assert len(profiles.readable_spaces(saved)) == 1
    app.click("Remove")
    app.sees("No agents yet")


def test_saving_instructions_does_not_trust_a_command_from_outside(app, space):
    space.profiles.add("scout", command="cat")
    open_profiles(app)
    box(app, "Instructions").setPlainText("Be brief.")
    write(space, "agents/scout.md", "---\ncommand: echo changed\n---\n")
    app.sees("would run: echo changed")
    app.click("Save")
    saved = space.profiles.get("scout")
    assert (saved.command, saved.instructions) == ("echo changed", "Be brief.")
    assert not space.profiles.is_trusted(saved)
    app.click("Trust it")
    assert space.profiles.is_trusted(saved) and not app.has_button("Trust it")
