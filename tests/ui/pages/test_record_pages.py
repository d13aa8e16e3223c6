"""Knowledge, Routines and Sync, in the real window."""

from PySide6.QtWidgets import QFileDialog

from spacekeeper import Space
from spacekeeper.ui.widgets.plain_text import PlainText
from tests.support.inspecting import drop
from tests.support.jobs import run_script
from tests.support.remotes import bare, git
from tests.support.team import hours_later, text
from tests.ui.driver import wait_for
from tests.ui.room_driver import said


def test_a_person_corrects_and_prunes_lines_and_history_keeps_them(launch, space, agent):
    agent.knowledge.event("Counted <b>4</b> boats")
    app = launch(space.path)
    app.click("Record")
    app.sees("Counted <b>4</b> boats")
    app.sees("Unreviewed event")
    app.click("Correct…")
    app.write("Text", "Counted 5 boats")
    app.click("Save")
    assert "scribe: Counted 5 boats\n" in text(space, "knowledge/events.md")
    app.click("Remove")
    app.sees("No events yet")
    app.click("History")
    assert app.rows("Record") == ["Counted 5 boats", "Counted <b>4</b> boats"]


def test_a_ledger_that_changed_meanwhile_shows_both_and_can_still_be_saved(launch, space):
    space.knowledge.write_ledger("page 1", "links")
    app = launch(space.path)
    app.click("Record")
    app.click("Routines’ notes")
    app.click("Correct…")
    app.write("Text", "page 7")
    space.knowledge.write_ledger("page 2", "links")
    app.click("Save")
    assert text(space, "knowledge/ledgers/links.md") == "page 2\n"
    app.click("Keep mine")
    assert text(space, "knowledge/ledgers/links.md") == "page 7\n"


def test_a_routine_is_written_run_paused_and_started_when_due(launch, space, monkeypatch):
    space.profiles.add("shell", command="sh")
    app = launch(space.path)

    def runs():
        wait_for(lambda: not app.view.session.running.count())
        return len(space.jobs.list())

    app.click("Routines")
    app.click("New routine…")
    app.fill("Name", "Links")
    app.write("Prompt", "echo All **40** answer")
    app.fill("Schedule", "every other day")
    app.sees("“other” is not understood")
    app.fill("Schedule", "every Monday at 6:30")
    app.sees("At 06:30 on Monday. Next: Mon ")
    picker = app.front.schedule
    assert (picker.repeat.currentText(), picker.time.value()) == ("Every Monday", "06:30")
    picker.repeat.setFocus()
    app.press("Up", "Up")
    app.sees("At 06:30 every day")
    app.click("Add")
    app.click("Run now")
    wait_for(lambda: any("All 40 answer" in words for words in said(app)))
    assert app.rows("Routines") == ["check-in", "Links"]
    assert runs() == 1
    wait_for(lambda: app.view.session.duties._slots)
    hours_later(monkeypatch, 100)
    for _ in range(2):
        app.view.session.duties.try_again("routines")
        app.settle()
        assert runs() == 2
    app.click("Pause")
    assert "active: false" in text(space, "routines/links.md")
    drop(space, "routines/links.md", "echo Other\n")
    app.click("Trust it…")
    app.click("Trust it")
    app.button("Run now")


def test_syncing_cloning_backing_up_and_restoring(launch, space, tmp_path, monkeypatch):
    remote = bare(tmp_path / "team.git")
    space.memory.add("The ferry leaves at nine.")
    app = launch(space.path)
    app.click("Sync")
    app.fill("Address", str(remote))
    app.click("Save")
    app.sees("Changes to the space are not sent yet.")
    app.click("Sync now")
    app.sees("A sync sends 2 files")
    app.click("Cancel")
    assert git(remote, "branch") == ""
    app.click("Sync now")
    assert "memory/the-ferry-leaves-at-nine.md" in app.shown(PlainText)[0].toPlainText()
    app.click("Send")
    app.sees("Everything here has been sent.")
    git(remote, "update-ref", "refs/heads/space", "space~1")
    app.click("Sync now")
    app.sees("has been rewritten")
    app.click("Accept the rewrite")
    app.sees("Sent 1 change.")

    archive = (str(tmp_path / "backup.zip"), "")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: archive)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: archive)
    app.click("Back up…")
    app.sees("Backed up")
    app.click("Restore…")
    app.fill("A new or empty folder", str(tmp_path / "restored"))
    app.click("Restore")
    wait_for(lambda: app.view and app.view.session.space.path.name == "restored")
    app.press("Ctrl+K")
    app.type("clone a")
    app.press("Return")
    app.fill("Git address", str(remote))
    app.click("Clone")
    wait_for(lambda: app.view and app.view.session.space.path.name == "team")
    for folder in (tmp_path / "restored", app.view.session.space.path):
        with Space.open(folder) as copy:
            assert copy.memory.search("ferry")


def test_an_event_leads_to_its_run_and_shows_no_path(launch, space):
    space.knowledge.event(f"Counted boats ({run_script(space, 'echo Twelve').run})")
    app = launch(space.path)
    app.go("Record")
    assert app.rows("Record") == ["Counted boats"]
    app.click_row("Record", "Counted boats")
    app.press("U")
    wait_for(lambda: app.page.title == "Files" and "echo-twelve.md" in app.words())


def test_a_form_grows_to_show_all_of_why_it_is_refused(app):
    app.go("Routines")
    app.click("New routine…")
    app.fill("Schedule", "Monday at 9 and Friday at 1")
    app.type("7")
    app.sees("add a routine for each")
    assert app.front.height() >= app.front.sizeHint().height()
