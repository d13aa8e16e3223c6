import os

import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox

from spacekeeper.adapters.agents.assignment import Ending, ToolCall
from tests.support.jobs import add_scripted_agent, run_script, write
from tests.ui.driver import wait_for
from tests.ui.room_driver import FAKE_ACP_AGENT, ask, box, finish, hears, said, send

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The agents here are shell scripts.")


@pytest.fixture
def room(launch, space):
    def room(**commands):
        for name, command in commands.items():
            space.profiles.add(name, "acp" if command == FAKE_ACP_AGENT else "command", command)
        app = launch(space.path)
        app.click("Room")
        return app

    return room


def until(file):
    return f"until [ -e '{file}' ]; do sleep 0.05; done"


def states(space):
    return [job.state for job in reversed(space.jobs.list())]


def test_a_request_streams_in_and_a_follow_up_waits_its_turn(room, space, tmp_path):
    app = room(shell="sh -e")
    send(app, f"echo '**First** part'; {until(tmp_path / 'go')}; echo; echo last")
    hears(app, "First part")
    assert app.view.sidebar.items["Room"].accessibleDescription() == "1 running"
    send(app, "echo second")
    app.sees("1 waiting")
    (tmp_path / "go").touch()
    hears(app, "second")
    finish(app)
    assert said(app)[1:] == ["First part\nlast", "echo second", "second"]
    assert states(space) == ["done", "done"] and len(app.rows("Threads")) == 1
    assert box(app, "Message").text() == ""


def test_threads_run_at_once_and_stop_ends_only_the_open_one(room, space, tmp_path):
    app = room(shell="sh -e")
    app.fill("Title", "Slow")
    send(app, f"echo slow; {until(tmp_path / 'go')}")
    hears(app, "slow")
    box(app, "Message").setPlainText("A draft")
    app.press("Ctrl+N")
    send(app, "echo kept > Thread/notes/half.md; echo endless; sleep 100")
    hears(app, "endless")
    app.click("Stop")
    app.sees("Stopped")
    app.sees("Files: 1 saved")
    app.click_row("Threads", "Slow")
    assert box(app, "Message").text() == "A draft" and states(space) == ["running", "cancelled"]
    (tmp_path / "go").touch()
    finish(app)
    assert states(space) == ["done", "cancelled"]


def test_a_failure_says_why_and_retry_asks_again(room, space, tmp_path):
    app = room(shell="sh -e")
    ask(app, f"cat '{tmp_path}/answer'")
    app.sees("No such file")
    (tmp_path / "answer").write_text("Found it")
    app.click("Retry")
    hears(app, "Found it")
    finish(app)
    assert states(space) == ["failed", "done"]


def test_tool_calls_are_folded_also_after_the_job(launch, space, monkeypatch):
    def program(_assignment, reporter):
        reporter.calls(ToolCall("1", "Bash: make", "<b>built</b>", "done"))
        reporter.calls(ToolCall("2", "Bash: make test", "1 failure", "failed"))
        reporter.says("One test fails.")
        return Ending("done")

    add_scripted_agent(space, monkeypatch, program)
    space.runner.run("Build it", "scout")
    app = launch(space.path)
    app.click("Room")
    hears(app, "One test fails.")
    assert not app.has_button("Bash: make")
    app.click("2 tool calls  ·  1 failed  ·  Bash: make test")
    app.click("Bash: make")
    assert box(app, "Tool output").text() == "<b>built</b>"


def test_each_chosen_agent_answers_and_no_agent_only_posts(room, space):
    app = room(ada="echo from ada", bo="echo from bo")
    app.click("Choose who answers")
    app.choose("Also bo")
    ask(app, "Who is there?")
    hears(app, "from bo")
    app.click("Choose who answers")
    app.choose("No agent")
    ask(app, "Thanks")
    hears(app, "Thanks")
    assert said(app) == ["Who is there?", "from ada", "from bo", "Thanks"]
    assert space.threads.list()[0].agents == ("ada", "bo") and len(states(space)) == 2


def test_a_thread_starts_from_a_workflow_in_a_project_folder(room, space, tmp_path):
    write(space, "workflows/release.md", "1. Tag it\n2. Announce it\n")
    (project := tmp_path / "project").mkdir()
    app = room(shell="sh -e")
    (starter,) = app.shown(QComboBox)
    starter.setCurrentText("Workflow: release")
    box(app, "Goal").setPlainText("Ship 2.0")
    app.fill("Project folder", str(tmp_path / "nowhere"))
    send(app, "touch here")
    app.sees("is not there")
    assert not space.threads.list() and box(app, "Message").text() == "touch here"
    app.fill("Project folder", str(project))
    app.click("Start")
    finish(app)
    assert (project / "here").exists() and app.rows("Threads") == ["release"]

    app.click("Details")
    app.click("Tag it")
    app.fill("Add an item", "Rest")
    app.press("Return")
    assert [(item.text, item.status) for item in space.threads.checklist("release")] == [
        *(("Tag it", "done"), ("Announce it", "todo"), ("Rest", "todo"))
    ]
    assert box(app, "Goal").text().startswith("Ship 2.0")
    box(app, "Goal").setPlainText("Ship 2.1")
    assert app.view.unsaved()
    app.click("Save the goal")
    assert space.threads.goal("release") == "Ship 2.1" and not app.view.unsaved()
    app.click("shell")
    assert space.threads.get("release").agents == ()
    app.click("New note…")
    app.fill("Name", "Open points")
    app.click("Create")
    app.sees("threads/release/notes/open-points.md")


@pytest.mark.parametrize(
    ("page", "choice", "answer", "verdict"),
    [
        ("Room", "Approve and release", "allow_once", "Approved by you"),
        ("Room", "Refuse", "reject_once", "Refused by you"),
        ("Inbox", "Approve and release", "allow_once", "Approved by you"),
        ("Inbox", "Refuse", "reject_once", "Refused by you"),
    ],
)
def test_a_held_action_is_answered_in_the_thread_or_the_inbox(room, page, choice, answer, verdict):
    app = room(scout=FAKE_ACP_AGENT)
    send(app, "ask")
    app.sees("Held action")
    app.view.sidebar.items[page].click()
    assert "harbour" in box(app, "What would be done").text()
    app.click(choice)
    app.click("Room")
    hears(app, answer)
    app.sees(verdict)
    assert not app.has_button("Approve and release")


def test_an_action_outlasts_the_window_and_approving_it_resumes(room, space):
    app = room(scout=FAKE_ACP_AGENT)
    send(app, "ask")
    app.sees("Held action")
    app.window.close()
    app.click("Stop and leave")
    app.window.wait()
    assert states(space) == ["held"]
    app = room()
    app.click("Approve and release")
    wait_for(lambda: states(space) == ["held", "done"])
    assert "Approved: Deploy" in space.threads.messages("ask")[-1].text


def test_closing_asks_first_and_leaves_no_process(room, space, tmp_path):
    app = room(shell="sh -e")
    send(app, f"echo x > Thread/notes/a.md; sleep 100 & echo $! > '{tmp_path}/pid'; echo on; wait")
    hears(app, "on")
    app.window.close()
    app.sees("Stop 1 running job?")
    app.click("Keep working")
    assert app.window.isVisible() and states(space) == ["running"]
    app.window.close()
    app.click("Stop and leave")
    app.window.wait()
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
    assert states(space) == ["cancelled"] and list(space.path.glob("threads/*/notes/a.md"))


@pytest.mark.parametrize("page", ["Room", "Jobs"])
def test_write_back_is_shown_and_a_rejected_file_can_be_kept(room, space, page):
    script = "echo a > stray.txt; ln -s stray.txt link; echo b > Thread/notes/b.md; cd Spaces/*"
    job = run_script(space, f"{script}; mkdir -p docs; echo c > docs/c.md")
    app = room()
    app.click(page)
    app.sees("Files: 1 saved, 1 proposed, 2 rejected")
    assert "keeps no files there" in app.words() and "It is a link" in app.words()
    keepable = [b for b in app.shown(QAbstractButton) if b.text() == "Keep as artifact"]
    assert [button.accessibleDescription() for button in keepable] == ["stray.txt"]
    app.click("Keep as artifact")
    assert (space.path / "artifacts" / job.thread / "stray.txt").read_text() == "a\n"
    assert not app.has_button("Keep as artifact")
    app.click("Proposed for the space")
    assert app.page.title == "Inbox"


def test_a_refused_request_loses_nothing_and_leads_to_the_profile(room, space):
    write(space, "agents/guest.md", "---\ncommand: echo hello\n---\n")
    app = room()
    send(app, "Say hello")
    app.sees("has trusted what guest would run: echo hello")
    assert not space.threads.list()
    app.click("Open its profile")
    app.click("Trust it")
    app.click("Room")
    app.click("Start")
    hears(app, "hello")


def test_a_long_thread_opens_at_its_end_and_can_be_renamed_and_deleted(room, space):
    name = space.threads.new("Long").id
    for number in range(32):
        space.threads.post(name, f"<i>{number}</i>")
    app = room()
    wait_for(lambda: len(said(app)) == 30)
    bar = app.page.shown.pane.conversation().scroller.verticalScrollBar()
    wait_for(lambda: bar.value() == bar.maximum() > 0)
    app.click("Show earlier messages (2)")
    wait_for(lambda: said(app) == [f"<i>{number}</i>" for number in range(32)])
    app.press("F2")
    app.fill("Title", "Longer")
    app.click("Rename")
    assert app.rows("Threads") == ["Longer"]
    app.click("More for this thread")
    app.choose("Delete this thread")
    app.sees("New thread")
    assert not space.threads.list()
