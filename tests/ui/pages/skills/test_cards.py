import zipfile

import pytest
from PySide6.QtWidgets import QFileDialog

from tests.support.skills import make_source, swap, text_of
from tests.ui.driver import wait_for
from tests.ui.pages.skills.using import cards, click_card, editor, from_menu, skills_page


@pytest.fixture
def app(launch, space, tmp_path):
    space.skills.install(make_source(tmp_path))
    space.skills.new("notes", "Writes <b>release</b> notes.")
    return skills_page(launch, space)


def test_cards_say_what_is_known_and_follow_the_space(app, agent):
    assert "Written here, Self-evolving off, Just now, Writes <b>release" in cards(app)["notes"]
    swap(agent, "Step 1.", "First.")
    wait_for(lambda: "Imported, Not reviewed, 1 proposal" in cards(app)["trip"])


def test_search_and_filters(app):
    app.press("/")
    app.type("RELEASE")
    assert list(cards(app)) == ["notes"]
    app.click("Not reviewed")
    app.sees("No skill matches")
    app.press("Esc")
    assert list(cards(app)) == ["trip"]
    app.click("All")
    app.page.gallery.filter.setFocus()
    app.press("Down")
    assert list(cards(app)) == ["notes"]


def test_a_new_skill_opens_and_a_taken_name_keeps_the_dialog(app, space):
    app.press("Ctrl+N")
    app.fill("Name", "notes")
    app.fill("Description", "Reports: the week.")
    app.press("Return")
    app.sees("The name notes is taken")
    app.fill("Name", "Weekly Report")
    app.press("Return")
    assert editor(app).text() == text_of(space, "weekly-report")
    assert space.skills.get("weekly-report").description == "Reports: the week."


def test_each_action_of_a_card_can_be_undone(app, space):
    before = space.skills.list()
    click_card(app, "notes", "switch")
    from_menu(app, "notes", "Switch off")
    assert (space.skills.get("notes").self_evolving, "Off" in cards(app)["notes"]) == (True, True)
    from_menu(app, "trip", "Duplicate")
    app.press("F2")
    app.fill("Name", "voyage")
    app.click("Rename")
    from_menu(app, "trip", "Remove")
    assert list(cards(app)) == ["notes", "voyage"]
    app.press(*["Ctrl+Z"] * 5)
    assert list(cards(app)) == ["notes", "trip"]
    assert space.skills.get("notes") == before[0]


def test_a_removed_skill_has_its_history_and_comes_back(app, space):
    app.page.gallery.grid.setFocus()
    app.press("Del", "Del")
    app.click("Removed")
    click_card(app, "notes", "restore")
    click_card(app, "trip")
    assert app.rows("Revisions")[0] == "Removed the skill trip"
    app.click("Restore this skill")
    assert [skill.name for skill in space.skills.list()] == ["notes", "trip"]
    assert app.rows("Revisions")[0] == "Restored trip"


def test_export(app, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "t.zip"), ""))
    from_menu(app, "trip", "Export as a zip…")
    with zipfile.ZipFile(tmp_path / "t.zip") as archive:
        assert archive.namelist() == ["trip/SKILL.md"]
