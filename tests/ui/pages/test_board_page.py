"""The Board, and a task's way from the Room to its run, in the real window."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.support.jobs import write
from tests.ui.driver import wait_for


def open_board(app):
    app.view.go_to("Room", "Board")
    app.settle()
    return app.page.shown


def state_of(space):
    space.refresh()
    return [task.state for task in space.board.list()]


def drag(app, board, source, target):
    cards, left = board.columns[source].list.viewport(), Qt.MouseButton.LeftButton
    there = cards.mapFromGlobal(board.columns[target].mapToGlobal(QPoint(60, 200)))
    QTest.mousePress(cards, left, pos=QPoint(40, 30))
    QTest.mouseMove(cards, there)
    QTest.mouseRelease(cards, left, pos=there)
    app.settle()


def test_adding_and_moving_by_keyboard_by_drag_and_in_an_editor(app, space):
    board = open_board(app)
    app.sees("No tasks yet")
    app.press("Ctrl+N")
    app.click("Add")
    app.sees("A task needs some text")
    app.front.text.setPlainText("Renew the domain")
    app.click("Add")
    wait_for(lambda: app.rows("Open") == ["Renew the domain"])
    app.press("Shift+Right")
    assert state_of(space) == ["running"] and app.rows("Running") == ["Renew the domain"]
    app.press("Space")
    assert state_of(space) == ["done"]
    drag(app, board, "done", "open")
    assert state_of(space) == ["open"]
    write(space, "tasks.md", (space.path / "tasks.md").read_text().replace("[ ]", "[x]"))
    wait_for(lambda: app.rows("Done") == ["Renew the domain"])


def test_dragging_an_agents_task_asks_and_the_inbox_confirms_too(launch, space, agent):
    space.profiles.add("scout", command="cat")
    for text in ("Count the boats", "Count the nets"):
        agent.board.add(text, "scout")
    app = launch(space.path)
    drag(app, open_board(app), "captured", "running")
    app.sees("Start scout?")
    app.sees("asks for no approvals")
    assert state_of(space) == ["captured"] * 2
    app.click("Confirm and start")
    wait_for(lambda: app.rows("Done") == ["Count the boats"])
    app.view.go_to("Inbox")
    app.sees("Count the nets")
    app.click("Confirm and start")
    wait_for(lambda: state_of(space) == ["done"] * 2)
    assert len(space.jobs.list()) == 2


def test_an_instruction_in_a_teams_room_is_captured_and_one_press_runs_it(launch, space):
    space.profiles.add("scout", command="cat")
    space.team.form()
    app = launch(space.path)
    app.view.go_to("Room")
    app.settle()
    composer = app.page.shown.pane.composer
    composer.field.setPlainText("Count the boats")
    composer.send.click()
    app.sees("Confirming starts scout")
    assert state_of(space) == ["captured"] and space.jobs.list() == []
    space.tend()
    assert "Count the boats" in (space.path / "decisions/pending.md").read_text()
    app.click("Confirm and start")
    app.button("Open its run")
    (job,) = space.jobs.list()
    assert state_of(space) == ["done"] and space.board.list()[0].run == job.run
    assert [m.text for m in space.threads.messages(job.thread)] == ["Count the boats"] * 2
