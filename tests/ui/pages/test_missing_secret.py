"""A secret whose value is missing is entered again, or dropped, in the window."""

import pytest

from tests.ui.driver import wait_for


@pytest.mark.parametrize("remedy", ["enter", "drop"])
def test_problems_offers_both_remedies(app, space, cli, monkeypatch, remedy):
    with monkeypatch.context() as shell:
        shell.setenv("SPACEKEEPER_SECRET_GATE", "Heron Lantern 47")
        cli("memory", "add", "Knock twice.")
    wait_for(lambda: app.has_button("1 problem"))
    app.click("1 problem")
    app.sees("started without SPACEKEEPER_SECRET_GATE")
    if remedy == "enter":
        app.click("Enter it again…")
        app.fill("Value of GATE", "Heron Lantern 47")
        app.click("Save")
    else:
        app.click("Drop it…")
        app.click("Drop")
    app.sees("No problems")
    assert space.secrets.names() == (["GATE"] if remedy == "enter" else [])
    space.memory.add("Knock again.")
