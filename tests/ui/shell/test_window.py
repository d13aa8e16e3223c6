import configparser
import shlex
import subprocess
import sys
from collections import Counter

import pytest
from PySide6.QtWidgets import QFileDialog

from spacekeeper import desktop_menu
from spacekeeper.ui import theme
from tests.ui.driver import wait_for


def test_a_new_space_is_made_and_comes_back_at_the_next_start(launch):
    app = launch()
    app.click("New space…")
    app.fill("Name", "Q3 / Board & Co")
    app.click("Create")
    app.click("Memory")
    app.sees("No memories yet")
    folder = app.view.session.space.path
    app.window.close()
    app.settle()

    again = launch()
    assert again.view.session.space.path == folder
    assert again.window.windowTitle().startswith("Q3 / Board & Co")


def test_a_folder_of_notes_is_shown_before_it_is_adopted(launch, tmp_path, monkeypatch):
    (tmp_path / "memory").mkdir()
    (tmp_path / "memory" / "tea.md").write_text("Ana drinks tea.")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    app = launch()
    app.click("Open folder…")
    app.sees("would adopt 1 memory")
    assert not (tmp_path / "space.toml").exists()
    app.click("Make it a space")
    app.click("Memory")
    assert app.rows("Memories") == ["Ana drinks tea"]


def test_a_code_repository_is_offered_a_subfolder(launch, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    app = launch(tmp_path)
    app.click("Use the subfolder")
    assert app.view.session.space.path == tmp_path / "space"


def test_a_missing_folder_is_said_on_the_welcome_screen(launch, tmp_path):
    app = launch(tmp_path / "gone")
    app.sees("is not there")
    assert app.has_button("Try the demo")


@pytest.mark.skipif(sys.platform != "linux", reason="reads a freedesktop.org entry")
def test_the_menu_entry_starts_the_app(launch):
    launch().click("Add to the menu")
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(desktop_menu.entry())
    command = shlex.split(entry["Desktop Entry"]["Exec"].replace("%f", "--version"))
    assert subprocess.check_output(command).startswith(b"spacekeeper ")


def test_the_appearance_is_chosen_in_preferences(app):
    app.press("Ctrl+,")
    (look,) = wait_for(lambda: [w for w in app.shown() if w.accessibleName() == "Appearance"])
    look.set_value("dark")
    assert theme.current() is theme.DARK


def test_no_two_commands_of_a_page_share_a_key(app):
    for title in app.view.sidebar.items:
        app.view.go_to(title)
        keys = Counter(command.keys for command in app.view.all_commands() if command.keys)
        assert len(keys) > 10
        assert keys.most_common(1)[0][1] == 1, title
