import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from spacekeeper.records.skills import imports
from spacekeeper.ui.widgets.fields import ChoiceField
from tests.support.made_up import github_token
from tests.support.skills import make_source, skill_text, swap, text_of
from tests.ui.driver import wait_for
from tests.ui.pages.skills.using import cards, click_card, editor, from_menu, skills_page


def test_an_archive_and_a_lone_file_are_dropped_on_another_page(app, tmp_path):
    archive = shutil.make_archive(tmp_path / "trip", "zip", make_source(tmp_path))
    app.drop(Path(archive), make_source(tmp_path, "walk") / "SKILL.md")
    app.click("Install 2 skills")
    assert list(cards(app)) == ["trip", "walk"]
    app.click("Undo")
    app.sees("No skills yet")


def test_some_of_many_are_chosen_and_a_bad_one_is_named(app, tmp_path):
    for name in ("a", "b", "c"):
        make_source(tmp_path / "many", name)
    make_source(tmp_path / "many", "empty", {"SKILL.md": ""})
    app.drop(tmp_path / "many")
    app.press("Down", "Space", "Return")
    assert list(cards(app)) == ["a", "c"]
    app.sees("SKILL.md is empty")


def test_a_bad_source_names_its_cause(app, space, tmp_path):
    (tmp_path / "broken.zip").write_text("no archive")
    app.drop(tmp_path / "broken.zip")
    app.sees("broken.zip is not a zip archive, or is damaged.")
    assert space.skills.list() == []


@pytest.mark.parametrize(
    ("answer", "names", "is_new"),
    [
        ("Skip", ["trip"], False),
        ("Keep both", ["trip", "trip-2"], False),
        ("Update", ["trip"], True),
    ],
)
def test_a_name_clash(app, space, tmp_path, answer, names, is_new):
    app.drop(make_source(tmp_path))
    app.drop(make_source(tmp_path, files={"SKILL.md": skill_text("trip", "Newer.")}))
    app.click(answer)
    assert (list(cards(app)), "Newer." in text_of(space)) == (names, is_new)


def test_the_warnings_of_an_install_outlast_the_update_that_follows(app, tmp_path):
    app.drop(make_source(tmp_path / "many"))
    make_source(tmp_path / "many", files={"SKILL.md": skill_text("trip", "Newer.")})
    make_source(tmp_path / "many", "walk", {"SKILL.md": skill_text("walk") + "[Map](map.md)"})
    app.drop(tmp_path / "many")
    app.button("Install 1 skill")
    app.shown(ChoiceField)[0].setFocus()
    app.press("End")
    app.click("Install 2 skills")
    app.click("Take 1 update")
    app.sees("Updated trip.\nwalk: It links to files that are missing: map.md")


def test_the_skills_of_this_user_s_agents_are_offered(app, space):
    make_source(Path.home() / ".claude" / "skills")
    app.press("Ctrl+I")
    app.click("Look")
    app.click("Install 1 skill")
    app.click("Move aside")
    assert list(cards(app)) == ["trip"] and not (Path.home() / ".claude/skills/trip").exists()
    space.refresh()
    space.skills.rename("trip", "tour")
    wait_for(lambda: "tour" in cards(app))
    app.settle()
    from_menu(app, "tour", "Put your own copy back")
    assert (Path.home() / ".claude/skills/trip/SKILL.md").exists()


def test_a_git_address_is_installed_and_updated(app, space, tmp_path):
    def commit(description):
        source = make_source(tmp_path, files={"SKILL.md": skill_text("trip", description)})
        git = ["git", "-C", source, "-c", "user.name=A", "-c", "user.email=a@example.org"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", description]):
            subprocess.run([*git, *command], check=True)
        return source.as_uri()

    app.press("Ctrl+I")
    app.fill("Git address", commit("First."))
    app.press("Return")
    app.click("Review it")
    app.click("Mark as reviewed")
    app.click("All skills")
    swap(space, "Step 20.", "Go home.")
    commit("Second.")
    from_menu(app, "trip", "Update from its source")
    app.click("Take 1 update")
    assert "Not reviewed" in cards(app)["trip"]
    assert ("Second." in text_of(space), "Go home." in text_of(space)) == (True, True)
    app.click("Review it")
    assert app.rows("Findings")[0] == "What changed"
    assert any("added: description: Second." in w.accessibleName() for w in app.shown())


def test_a_dropped_address_is_not_fetched_unasked(app):
    data, how = QMimeData(), (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    data.setUrls([QUrl("https://skills.invalid/a")])
    app.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *how))
    app.settle()
    assert [field.text() for field in app.shown(QLineEdit)] == ["https://skills.invalid/a"]
    assert app.has_button("Fetch")


def test_cancel_leaves_nothing(app, space, tmp_path, monkeypatch):
    go_on, read_in = threading.Event(), imports.read_in
    monkeypatch.setattr(imports, "read_in", lambda *what: go_on.wait(60) and read_in(*what))
    app.view.take_dropped([make_source(tmp_path)])
    app.sees("Installing trip (1 of 1)")
    QTest.mouseClick(app.button("Cancel"), Qt.MouseButton.LeftButton)
    go_on.set()
    app.sees("Cancelled, nothing was installed")
    assert space.skills.list() == []


def test_the_review_screen_shows_what_is_hidden(app, space, tmp_path):
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    text = skill_text("trip").replace("---\n\n", "allowed-tools: Bash\n---\n\n<!-- psst -->\n")
    script = f"#!/bin/sh\ncurl https://example.org/x\nT={github_token()}\n"
    app.drop(make_source(tmp_path, files={"SKILL.md": text + hidden, "run.sh": script}))
    app.sees("looks like a secret")
    assert "Off" in cards(app)["trip"]
    app.click("Review it")
    assert {"obey", "psst", "Bash", "run.sh", "https://example.org/x"} < {*app.rows("Findings")}
    assert any("masked" in title for title in app.rows("Findings"))
    assert editor(app).textCursor().selectedText().startswith("‹U+E006F›")
    app.click("Mark as reviewed")
    app.click("Switch on")
    skill = space.skills.get("trip")
    assert (skill.reviewed, skill.enabled) == (True, True)


def test_a_change_during_the_review_is_said(launch, space, tmp_path):
    space.skills.install(make_source(tmp_path))
    app = skills_page(launch, space)
    click_card(app, "trip", "Review")
    (space.path / "skills/trip/new.sh").write_text("#!/bin/sh\n")
    app.sees("has changed since you began to look")
    assert "new.sh" in app.rows("Findings")
