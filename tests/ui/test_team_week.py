"""A team's week in the real window: at each step the page, the file, and what a job receives."""

import shlex
import sys

from PySide6.QtWidgets import QComboBox

from tests.support.team import as_agent, hours_later, text
from tests.ui import room_driver as room
from tests.ui.driver import wait_for

# It stands where a model would: it keeps all that it is given, and cites the charter.
LISTENER = """
import os, pathlib, sys
given = [sys.stdin.read(), open(os.environ["SPACEKEEPER_CONTEXT_FILE"]).read()]
pathlib.Path(sys.argv[1], "told").write_text("\\n".join(given))
files = [f.read_text() for f in pathlib.Path().rglob("*.md")]
pathlib.Path(sys.argv[1], "reach").write_text("\\n".join(given + files))
print("As charter.md:1 says.")
"""


def test_a_teams_week(launch, space, tmp_path, monkeypatch):
    space.profiles.add("scout", command=shlex.join([sys.executable, "-c", LISTENER, str(tmp_path)]))
    app = launch(space.path)

    def next_job():
        """What it was told, and all that it could reach."""
        app.go("Room", "threads/team")
        room.ask(app, "Is there any news?")
        return (tmp_path / "told").read_text(), (tmp_path / "reach").read_text()

    def more(deed):
        app.click("More")
        app.choose(deed)

    # Monday: the team is formed, and its handbook reaches the first job.
    app.click("Room")
    app.click("Handbook")
    app.click("Form this team")
    app.write("Target: what is the team for?", "Keep the harbour open.")
    app.write("Guardrails, one to a line", "Never sell a berth.")
    app.click("Form the team")
    wait_for(lambda: "Never sell a berth." in app.page.shown.text.toPlainText())
    assert "- Never sell a berth.\n" in text(space, "charter.md")
    app.click("Roster")
    app.click("Add a member…")
    app.fill("Name", "Ben")
    app.fill("Role", "Pilot")
    app.click("Add")
    app.click_row("Roster", "scout")
    app.click("Make it the lead")
    assert app.rows("Roster") == ["scout", "Ana", "Ben"]
    assert "- scout — lead" in text(space, "roster.md")
    wait_for((space.path / "access.md").exists)
    wait_for(lambda: "Ben — Pilot" in text(space, "access.md"))
    assert "Never sell a berth." in next_job()[0]

    # The handbook changes, and the reply's citation still opens it as it was.
    app.click("Handbook")
    app.click("Edit")
    app.press("Ctrl+End")
    app.type("Lock the gate at six.")
    app.click("Save")
    assert text(space, "charter.md").endswith("Lock the gate at six.")
    app.press("Esc")
    room.click_link(app, "charter.md:1")
    app.sees("It has changed since.")
    app.click("Room")
    assert "Lock the gate at six." in next_job()[0]

    # Tuesday: a learning waits, is promoted from its card, and counts from the next reply.
    with as_agent(space, "scout") as scout:
        scout.team_memory.propose("Gulls predict rain.", thread="team")
        app.click("Keep it out")
        scout.team_memory.propose("Fog closes the north channel.", thread="team")
    app.sees("Learning proposed for team memory")
    assert "Fog" not in next_job()[1]
    app.click("Promote")
    assert "Fog closes" in text(space, "smriti.md") and "Gulls" not in text(space, "smriti.md")
    assert "Fog closes the north channel." in next_job()[0]

    # Wednesday: a document is pinned, acknowledged, replaced and revoked.
    (guide := tmp_path / "tides.md").write_text("High water is at noon.\n")
    for version in (1, 2):
        app.click("Shared")
        app.drop(guide)
        app.front.findChild(QComboBox).set_value("pinned")
        app.click("Share")
        app.sees(f"Version {version}")
        assert app.words().count("Acknowledged by scout") == version - 1
        assert guide.read_text() == text(space, "shared/tides.md")
        assert guide.read_text() in next_job()[0]
        guide.write_text("High water is at dusk.\n")
    app.click("Shared")
    wait_for(lambda: app.words().count("Acknowledged by scout") == 2)
    more("Revoke")
    app.sees("Revoked: no agent gets it")
    assert not (space.path / "shared/tides.md").exists() and "High water" not in next_job()[1]

    # Thursday: an instruction becomes a task, waits, is raised once, and runs once.
    room.send(app, "Count the boats")
    app.sees("Confirming starts scout")
    wait_for(lambda: "Count the boats" in text(space, "decisions/pending.md"))
    notified = []
    app.window.tray.notify = notified.append
    hours_later(monkeypatch, 49)
    for _ in range(2):
        app.view.session.duties.try_again("reminders")
        app.settle()
    raised = [m for m in space.threads.messages("team") if "after 48 hours" in m.text]
    assert len(raised) == len(notified) == 1
    app.go("Room", "Pending")
    app.sees("In its thread, after 48 hours")
    jobs = len(space.jobs.list())
    app.click("Decide in the Inbox")
    app.click("Confirm and start")
    app.go("Room", "Board")
    wait_for(lambda: app.rows("Done") == ["Count the boats"])
    assert len(space.jobs.list()) == jobs + 1 and "run: runs/" in text(space, "tasks.md")
    assert (tmp_path / "told").read_text().startswith("Count the boats")

    # Friday: a decision is recorded, the learning is reverted, and the log tells it all.
    app.click("Decisions")
    app.click("Record a decision")
    app.write("Text", "Berth 9 is for visitors.")
    app.click("Record")
    assert app.rows("Decisions")[0] == "Berth 9 is for visitors."
    assert "Berth 9 is for visitors. [by: person:Ana" in text(space, "decisions/log.md")
    app.click("Team memory")
    app.click("Revert")
    app.sees("Reverted: no agent gets it")
    assert "- ~~Fog closes" in text(space, "smriti.md")
    reach = next_job()[1]
    assert "Fog" not in reach and "Berth 9" in reach

    app.go("Activity")
    activity = app.page
    activity.kind.set_value("learning")
    activity.actor.set_value("person:Ana")
    app.settle()
    assert [title.split()[0] for title in app.rows("Revisions")] == ["Reverted", "Promoted"]
    app.click("Undo this")
    assert "Undid" in text(space, "events.log").splitlines()[-1]
    assert "Fog closes the north channel." in next_job()[0]
    assert space.health.check().ok


def test_someone_outside_the_team_can_only_ask_to_join(launch, space, monkeypatch):
    space.team.form()
    monkeypatch.setenv("SPACEKEEPER_PERSON", "Cy")
    app = launch(space.path)
    app.click("Room")
    app.sees("You are not on this team")
    assert app.view.banner.isHidden()
    app.click("Ask to join")
    app.click("Ask")
    app.sees("You have asked to join")
    space.refresh()
    space.inbox.apply(space.team.requests()[0].id)
    wait_for(lambda: app.has_button("New thread"))


def test_someone_who_is_removed_and_let_in_again_is_not_still_told_off(launch, space, monkeypatch):
    space.team.form()
    space.team.add("Cy")
    monkeypatch.setenv("SPACEKEEPER_PERSON", "Cy")
    app = launch(space.path)
    app.click("Room")
    space.team.remove("Cy")
    app.sees("You are not on this team")
    app.view.session.change(lambda: app.view.session.space.board.add("Mend the gate"))
    app.sees("Cy is not on this team")
    space.team.add("Cy")
    wait_for(lambda: app.has_button("New thread"))
    wait_for(lambda: "not on this team" not in app.words())
