from PySide6.QtWidgets import QFileDialog

from spacekeeper import Space
from tests.support.jobs import run_script
from tests.support.remotes import Team, everything_on
from tests.ui.driver import seconds_pass, wait_for


def test_the_sidebar_and_the_page_say_what_is_true(launch, tmp_path, monkeypatch):
    monkeypatch.delenv("SPACEKEEPER_SYNC")
    monkeypatch.setattr("spacekeeper.services.sync.background.start_detached", lambda *_: None)
    with Team(tmp_path) as team:
        ben = team.found("Ben")
        ben.team.form()
        run_script(ben, "echo Twelve crates")
        ben.sync.run()
        Space.clone(team.url, tmp_path / "mine").close()
    app = launch(tmp_path / "mine")

    def sidebar_says(word):
        wait_for(lambda: app.button("Sync").accessibleDescription() == word)

    sidebar_says("Synced")
    app.click("Jobs")
    app.sees("It ran on another machine")
    app.sees("Twelve crates")
    app.click("Room")
    app.click("Ask to join")
    app.click("Ask")
    app.sees("It is sent in a moment.")
    sidebar_says("Sending…")
    away = team.remote.rename(tmp_path / "away")
    seconds_pass(app, monkeypatch, 30)
    sidebar_says("Offline")
    app.sees("It is not sent yet, as sync is failing.")
    away.rename(team.remote)
    app.click("Sync")
    app.sees("Last synced just now.")
    app.click("Sync automatically")
    app.click("Sync now")
    sidebar_says("Manual")
    app.click("Room")
    app.sees("It has been sent.")


def test_the_roots_get_a_remote_and_a_backup(app, space, tmp_path, monkeypatch):
    memory = space.root("User").memory.add("I like short answers.").id
    (drive := tmp_path / "drive").mkdir()
    archive = (str(tmp_path / "backup.zip"), "")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(drive))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: archive)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: archive)
    app.click("Sync")
    app.click("Choose a folder for your roots")
    app.sees("Changes to your roots are not sent yet.")
    app.click("Sync the roots")
    app.click("Send")
    app.sees("Everything here has been sent.")
    assert "short answers" in everything_on(drive)
    app.click("Include your roots")
    app.click("Back up…")
    app.sees("1 file of your User and Agent roots")
    space.root("User").memory.delete(memory)
    app.click("Restore the roots…")
    app.sees("Put back 1 file of your roots.")


def test_the_sidebar_shows_a_failing_private_remote(launch, space, tmp_path, monkeypatch):
    monkeypatch.delenv("SPACEKEEPER_SYNC")
    monkeypatch.setattr("spacekeeper.services.sync.background.start_detached", lambda *_: None)
    space.sync.private.set_remote(str(tmp_path / "private"))
    space.sync.private.run()
    app = launch(space.path)
    assert app.button("Sync").accessibleDescription() == ""
    (tmp_path / "private").rename(tmp_path / "away")
    seconds_pass(app, monkeypatch, 30)
    wait_for(lambda: app.button("Sync").accessibleDescription() == "Offline")


def test_the_inbox_says_that_what_is_applied_goes_to_the_team(launch, space, agent, tmp_path):
    agent.memory.add("I prefer short answers.")
    space.sync.set_remote(str(tmp_path / "drive"))
    launch(space.path).sees("Once applied, it goes to the team.")
