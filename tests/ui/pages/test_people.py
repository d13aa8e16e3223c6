"""What reaches a person, and the documents that they read, in the real window."""

from pathlib import Path

import pytest
from PySide6.QtGui import QDesktopServices, QTextTable
from PySide6.QtWidgets import QFileDialog

from spacekeeper.ui.widgets.markdown_view import MarkdownView
from tests.support.documents import docx, pdf, xlsx
from tests.support.jobs import run_script
from tests.support.team import as_person, promoted
from tests.ui.driver import wait_for
from tests.ui.room_driver import ask, hears, send


@pytest.fixture
def omar(space):
    space.profiles.add("scout", command="cat")
    space.team.form()
    space.team.add("Omar")
    with as_person(space, "Omar") as opened:
        yield opened


@pytest.fixture
def opened(monkeypatch):
    """The paths that the desktop was asked to open."""
    paths = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda u: not paths.append(u.toLocalFile()))
    return paths


def document(app, words):
    return wait_for(lambda: [v for v in app.shown(MarkdownView) if words in v.toPlainText()])[0]


def test_a_task_arrives_with_a_notification_and_the_board_filters_by_person(omar, app, space):
    app.view.session.notified.connect((told := []).append)
    omar.board.add("Sign the lease", "Ana", due="2020-01-06")
    wait_for(lambda: told == ["A task is waiting for you"])
    app.go("Inbox")
    app.sees("From Omar")
    app.click("Show on the Board")
    app.sees("Was due Monday 6 January 2020")
    app.click("New task")
    app.write("What to do", "Call the bank")
    app.front.assignee.set_value("person:Omar")
    app.fill("Due", "tomorrow")
    app.click("Add")
    app.sees("Due tomorrow")
    app.page.shown.person.set_value("person:Omar")
    wait_for(lambda: app.rows("Open") == ["Call the bank"])
    app.go("Inbox")
    app.click("Got it")
    app.sees("Nothing to review")


def test_a_reply_runs_at_once_and_a_card_says_how_it_was_decided(omar, launch, space, agent):
    agent.team_memory.propose("Ferries leave at nine.")
    app = launch(space.path)
    app.go("Room")
    app.click("Promote")
    app.sees("Promoted by you")
    ask(app, "Is it late?")
    ask(app, "Make it shorter.")
    hears(app, "Make it shorter.")
    send(app, "@Omar send the invoice")
    app.sees("Task for Omar")
    assert len(space.jobs.list()) == 2 and [t.assignee_name for t in space.board.list()] == ["Omar"]


def test_only_what_a_person_may_do_is_offered(omar, launch, space, monkeypatch):
    omar.team_memory.revert(promoted(omar, "Ferries leave at nine."))
    monkeypatch.setenv("SPACEKEEPER_PERSON", "Omar")
    app = launch(space.path)
    app.go("Room", "Team memory")
    app.click("Bring it back")
    app.sees("Given to every job")
    app.go("Room", "Roster:person:Ana")
    app.click("Let them decide held actions…")
    app.click("Allow")
    app.button("Stop them deciding held actions")
    assert not app.has_button("Remove") and not app.has_button("Change the role…")
    app.go("Memory")
    space.team.remove("Omar")
    app.sees("You are not on this team")
    app.go("Inbox")
    assert app.page.title == "Room" and not app.view.sidebar.items["Memory"].isEnabled()


def test_a_share_is_read_as_a_table_saved_replaced_and_brought_back(
    launch, space, tmp_path, opened, monkeypatch
):
    (tmp_path / "prices.xlsx").write_bytes(data := xlsx(Spring=[["Item", "Price"], ["Net", 12]]))
    (tmp_path / "holiday.pdf").write_bytes(pdf("Greetings from *sunny* Lisbon"))
    space.shares.add(tmp_path / "prices.xlsx")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "copy"), ""))
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "holiday.pdf"), "")
    )
    app = launch(space.path)
    app.go("Room", "Shared")
    app.click("Open")
    (table,) = document(app, "Net").document().rootFrame().childFrames()
    assert isinstance(table, QTextTable) and (table.rows(), table.columns()) == (2, 2)
    for name in ("Open", "Show in folder", "Save as…"):
        app.click(name)
    assert opened == [str(space.path / "shared/prices.xlsx"), str(space.path / "shared")]
    assert (tmp_path / "copy").read_bytes() == data

    app.go("Room", "Shared")
    app.click("New version…")
    app.sees("little in common with prices.xlsx")
    app.click("Replace it")
    wait_for(lambda: app.rows("Files and links") == ["prices.pdf"])
    space.shares.revoke("prices.pdf")
    app.button("Bring it back")
    app.click("Open")
    document(app, "Greetings from *sunny* Lisbon")
    app.click("Open")
    assert Path(opened[-1]).read_bytes() == (tmp_path / "holiday.pdf").read_bytes()
    assert not app.has_button("Show in folder")
    app.go("Room", "Shared")
    app.click("Bring it back")
    assert not space.shares.get("prices.pdf").revoked


def test_a_run_and_an_agents_files_open_rendered_and_a_script_is_not_opened(launch, space):
    writes = "printf 'a;b\\n1;2' > t.csv; echo '**Bold**' > n.md; echo ls > x.sh"
    job = run_script(space, f"cd Spaces/harbour/artifacts; {writes}")
    app = launch(space.path)
    app.go("Files", job.run)
    assert "---" not in document(app, "Request").toPlainText() and not app.has_button("Edit")
    app.go("Files", "artifacts/t.csv")
    assert document(app, "2").document().rootFrame().childFrames()[0].columns() == 2
    app.go("Files", "artifacts/x.sh")
    app.button("Save as…")
    assert not app.has_button("Open")
    app.go("Files", "artifacts/n.md")
    assert document(app, "Bold").toPlainText() == "Bold"
    app.click("Edit")
    wait_for(lambda: app.page.files.open.current.current_text() == "**Bold**\n")


def test_a_wide_table_scrolls_sideways_and_breaks_no_word(launch, space):
    space.documents.write("docs/wide.csv", ("Harbourmaster," * 19 + "Last\n") * 2)
    app = launch(space.path)
    app.go("Files", "docs/wide.csv")
    view = document(app, "Last")
    wait_for(lambda: view.horizontalScrollBar().maximum() > 0)
    assert view.document().find("Harbourmaster").block().layout().lineCount() == 1


def test_a_word_files_clauses_show_their_own_numbers(launch, space, tmp_path):
    (tmp_path / "terms.docx").write_bytes(docx("Terms", "4. Nets", "1. Rope"))
    space.shares.add(tmp_path / "terms.docx")
    app = launch(space.path)
    app.go("Files", "shared/terms.docx")
    assert document(app, "Rope").toPlainText().endswith("4. Nets\n1. Rope")


def test_a_request_to_join_names_who_asks_before_and_after_the_answer(launch, space):
    space.team.form()
    with as_person(space, "Zed") as zed:
        zed.team.ask_to_join("I am new in sales")
    app = launch(space.path)
    app.go("Room", "team")
    app.sees("Zed: I am new in sales")
    assert space.threads.messages("team")[-1].text == "Request to join the team: Zed"
