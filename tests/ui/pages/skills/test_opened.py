import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from spacekeeper.base.errors import SpaceError
from spacekeeper.ui.editing.files.picture import Picture
from spacekeeper.ui.widgets.markdown_view import MarkdownView
from tests.support.made_up import github_token
from tests.support.skills import make_source, skill_text, swap, text_of
from tests.ui.driver import wait_for
from tests.ui.pages.skills.using import (
    cards,
    click_card,
    click_file,
    editor,
    skills_page,
    type_over,
)


@pytest.fixture
def app(launch, space, tmp_path):
    files = {
        "SKILL.md": skill_text("trip") + "See [the fares](docs/fares.md).\n",
        "docs/fares.md": "\ufeff# Fares\r\n\r\nBus, bus and train.\r\n",
        "run.py": "print('hi')\n",
        "map.bin": b"\0\1\2",
    }
    source = make_source(tmp_path, files=files)
    picture = QImage(30, 20, QImage.Format.Format_RGB32)
    picture.fill(0)
    picture.save(str(source / "map.png"))
    space.skills.install(source)
    app = skills_page(launch, space)
    click_card(app, "trip")
    return app


def test_several_files_are_edited_and_keep_their_form(app, space):
    type_over(app, "Step 1.", "Pack.")
    click_file(app, "docs/fares.md")
    app.press("Ctrl+F")
    app.fill("Find", "bus")
    app.fill("Replace with", "tram")
    app.click("All")
    app.click("All skills")
    app.sees("“skills/trip/SKILL.md”, “skills/trip/docs/fares.md”")
    app.click("Save")
    assert text_of(space, path="docs/fares.md") == "\ufeff# Fares\r\n\r\ntram, tram and train.\r\n"
    assert "Pack." in text_of(space)
    assert "trip" in cards(app)


def test_it_says_which_jobs_used_it(app):
    app.sees("Not used by a job yet")


def test_pictures_show_other_binaries_are_named_and_code_has_colours(app):
    click_file(app, "map.png")
    assert app.shown(Picture)[0].accessibleName().startswith("30 × 20 pixels")
    click_file(app, "map.bin")
    app.sees("A file of 3 bytes that is not UTF-8 text")
    click_file(app, "run.py")
    assert editor(app).document().firstBlock().layout().formats()


def test_add_rename_and_delete(app, space, tmp_path, monkeypatch):
    app.click("New file…")
    app.fill("Path", "../out.md")
    app.click("Create")
    app.sees("is not a path inside a skill")
    app.fill("Path", "notes/a.md")
    app.click("Create")
    app.type("Not saved yet.")
    click_file(app, "notes/")
    app.press("F2")
    app.fill("Path", "more")
    app.press("Return", "Ctrl+S")
    assert text_of(space, path="more/a.md") == "Not saved yet."

    (tmp_path / "b.txt").write_text("B")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(tmp_path / "b.txt")], ""))
    app.click("Add files…")
    click_file(app, "more/a.md")
    app.press("Del")
    assert [f.path for f in space.skills.files("trip") if "more" in f.path] == ["more/b.txt"]
    assert app.page.opened.files().open.tabs.count() == 1


def test_a_format_problem_shows_as_it_is_typed_with_its_fix(app, space):
    type_over(app, "Plans a trip.", "Use when: going")
    app.sees("Line 3: YAML cannot read description")
    app.click("Fix")
    wait_for(lambda: "Line 3" not in app.words())
    app.press("Ctrl+S")
    skill = space.skills.get("trip")
    assert (skill.description, skill.problems) == ("Use when: going", ())


def test_a_fix_that_changes_the_form_of_the_file_is_saved_too(app, space):
    clean = text_of(space)
    space.skills.write("trip", "SKILL.md", f"\ufeff{clean}")
    app.click("Fix")
    app.press("Ctrl+S")
    assert text_of(space) == clean


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "Mine."), ("Take theirs", "Theirs.")])
def test_unsaved_text_outlasts_an_outside_edit(app, space, choice, kept):
    type_over(app, "Step 1.", "Mine.")
    file = space.path / "skills/trip/SKILL.md"
    file.write_text(file.read_text().replace("Step 1.", "Theirs."))
    app.sees("changed while you were editing")
    app.press("Ctrl+S")
    assert ("Theirs." in text_of(space), "Mine." in editor(app).text()) == (True, True)
    app.click(choice)
    assert kept in text_of(space)
    assert editor(app).text() == text_of(space)


def test_unsaved_text_outlasts_the_skill(app, space):
    type_over(app, "Step 1.", "Mine.")
    space.skills.remove("trip")
    app.click("Restore this skill")
    app.press("Ctrl+S")
    assert "Mine." in text_of(space)


def test_unsaved_text_follows_a_skill_that_was_renamed(app, space):
    type_over(app, "Step 1.", "Mine.")
    space.skills.rename("trip", "voyage")
    app.click("Keep mine")
    space.refresh()
    assert [(skill.name, skill.problems) for skill in space.skills.list()] == [("voyage", ())]
    assert "Mine." in space.skills.read("voyage").text
    with pytest.raises(SpaceError, match="renamed to voyage"):
        space.documents.write("skills/trip/SKILL.md", "Mine.", base="")


def test_a_secret_is_refused_and_the_text_stays(app, space):
    type_over(app, "Step 1.", github_token())
    app.press("Ctrl+S")
    app.sees("GitHub token")
    assert github_token() in editor(app).text()
    assert github_token() not in text_of(space)


def test_the_preview_has_the_fields_unsaved_text_and_working_links(app):
    type_over(app, "Step 1.", "Pack.")
    app.press("Ctrl+E")
    (view,) = app.shown(MarkdownView)
    assert "description\nPlans a trip." in view.toPlainText()
    assert "Pack." in view.toPlainText()
    for link in ("docs/fares.md", "../../other/SKILL.md"):
        view.anchorClicked.emit(QUrl(link))
        app.settle()
        assert "Bus, bus and train." in view.toPlainText()
    app.sees("That link is dead: ../other/SKILL.md")
    view.anchorClicked.emit(QUrl("{baseDir}/run.py"))
    app.settle()
    assert editor(app).text() == "print('hi')\n"


def test_one_file_is_restored(app, space):
    swap(space, "Step 1.", "Pack.")
    space.skills.delete_file("trip", "run.py")
    app.click("History")
    wait_for(lambda: len(app.rows("Revisions")) == 3)
    app.click_row("Revisions", app.rows("Revisions")[-1])
    app.click("Restore one file…")
    app.click_row("Files that differ", "run.py")
    app.click("Restore")
    assert (text_of(space, path="run.py"), "Pack." in text_of(space)) == ("print('hi')\n", True)


def test_a_rename_saves_first_and_stays_on_the_skill(app, space):
    type_over(app, "Step 1.", "Pack.")
    app.click("More")
    app.choose("Rename…")
    app.fill("Name", "voyage")
    app.click("Rename")
    assert editor(app).text() == text_of(space, "voyage")
    assert "Pack." in editor(app).text()


def test_no_two_commands_of_a_tab_share_a_key(app):
    for number in range(1, 6):
        app.press(f"Alt+{number}")
        keys = [command.keys for command in app.view.all_commands() if command.keys]
        assert app.page.opened.heading.tabs.current() == number - 1
        assert len(keys) == len(set(keys))
    app.press("Esc")
    assert "trip" in cards(app)
