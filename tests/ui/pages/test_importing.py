import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.support import made_up
from tests.ui.driver import wait_for

LIST = "Memories to import"


@pytest.fixture
def hermes(home):
    (home / ".hermes/memories").mkdir(parents=True)
    entries = ["Builds run on Debian", "Deploys need the VPN", "Tea", made_up.github_token()]
    (home / ".hermes/memories/MEMORY.md").write_text("\n§\n".join(entries), encoding="utf-8")


def test_the_offer_leads_to_a_preview_and_one_undo(hermes, launch, space):
    app = launch(space.path)
    app.sees("memories from Hermes")
    app.click("Review and import…")
    app.sees("1 skipped")
    app.click_row(LIST, "Tea")
    assert app.front.text.text() == "Tea"
    app.press("Space")
    rows = app.front.list
    box = QPoint(28, rows.rowViewportPosition(1) + 18)
    QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=box)
    app.click("Import 1 memory")
    wait_for(lambda: QApplication.activeModalWidget() is None)
    assert [memory.text for memory in space.memory.list()] == ["Builds run on Debian"]
    assert not app.has_button("Review and import…")
    app.click("Undo")
    assert space.memory.list() == []


def test_a_declined_offer_stays_away(hermes, launch, space):
    app = launch(space.path)
    app.sees("memories from Hermes")
    app.click("Dismiss")
    assert not launch(space.path).has_button("Review and import…")


def test_a_chosen_file_that_cannot_be_read_says_why(app, tmp_path, monkeypatch):
    (tmp_path / "a.json").write_text("{")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([tmp_path / "a.json"], ""))
    app.click("Import…")
    app.sees("No other tool’s memories were found")
    app.click("File…")
    app.sees("not valid JSON")


def test_a_dropped_instruction_file_is_imported_from_the_keyboard(app, space, tmp_path):
    (tmp_path / "AGENTS.md").write_text("- Use tabs\n- Ship weekly\n")
    app.drop(tmp_path / "AGENTS.md")
    assert app.rows(LIST) == ["Use tabs", "Ship weekly"]
    app.press("Down", "Space", "Ctrl+Return")
    assert [memory.text for memory in space.memory.list()] == ["Use tabs"]


def test_every_warning_can_be_read(app, tmp_path):
    includes = "".join(f"@lost{number}.md\n" for number in range(5))
    (tmp_path / "AGENTS.md").write_text(f"- Use tabs\n\n{includes}")
    app.drop(tmp_path / "AGENTS.md")
    app.sees("And 2 more.")
    app.click("Show all")
    app.sees("5 warnings")
