"""Typed text outlasts closing, a switch of space, a signal, a collision and a deletion."""

import os
import signal
import sys

import pytest
from PySide6.QtWidgets import QApplication, QLineEdit

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.home import data_folder
from spacekeeper.space import Space
from spacekeeper.store.core.bases import base_of
from spacekeeper.ui.editing.form_dialog import FormDialog
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.plain_text import GrowingText, PlainText
from spacekeeper.ui.widgets.text_editor import TextEditor
from tests.support.made_up import github_token
from tests.ui.driver import unkept_fields, wait_for

TYPED = "Words worth keeping"


@pytest.fixture
def app(launch, space, agent):
    space.profiles.add("scout", command="cat")
    space.threads.new("Release", goal="Ship it.")
    agent.memory.add("The van is blue.")
    return launch(space.path)


def field(app, name):
    def find():
        shown = [*app.shown(GrowingText), *app.shown(QLineEdit), *app.shown(TextEditor)]
        return [f for f in shown if f.accessibleName() == name and f.isEnabled()]

    return wait_for(find)[0]


def type_in(app, name, text=TYPED):
    field(app, name).setFocus()
    app.press("Ctrl+End" if not isinstance(field(app, name), QLineEdit) else "End")
    app.type(text)


def thread(app):
    app.go("Room", "threads/release")


def new_thread(app):
    app.go("Room")
    app.press("Ctrl+N")


def details(app):
    thread(app)
    app.click("Details")


def profile(app):
    app.go("Agents", "agent:scout")


def proposal(app):
    app.go("Inbox")
    app.button("Apply")
    if not app.shown(TextEditor):
        app.press("E")


def form(page):
    def open_form(app):
        app.go(page)
        app.press("Ctrl+N")
        wait_for(QApplication.activeModalWidget)

    return open_form


FIELDS = [
    (thread, "Message"),
    (new_thread, "Message"),
    (new_thread, "Goal"),
    (new_thread, "Title"),
    (details, "Add an item"),
    (proposal, "Text to apply"),
]
ASKED_ABOUT = [(details, "Goal"), (profile, "Instructions"), (profile, "Scope")]


def type_everywhere(app, fields):
    for number, (reach, name) in enumerate(fields):
        reach(app)
        type_in(app, name, f"{TYPED} {number}")


def assert_all_are_back(app, fields):
    for number, (reach, name) in enumerate(fields):
        reach(app)
        assert field(app, name).text().endswith(f"{TYPED} {number}")
    assert "is not saved" not in app.words()


def leave(app, close):
    close()
    app.settle()
    app.window.wait()


def test_closing_keeps_every_field_and_asks_nothing(app, launch, space):
    type_everywhere(app, FIELDS)
    leave(app, app.window.close)
    assert app.view is None
    assert_all_are_back(launch(space.path), FIELDS)


def test_switching_space_keeps_every_field_in_its_own_space(app, space, tmp_path):
    Space.create(tmp_path / "other", name="Other").close()
    type_everywhere(app, FIELDS)
    app.window.open_folder(tmp_path / "other")
    app.settle()
    new_thread(app)
    assert field(app, "Goal").text() == ""
    app.window.open_folder(space.path)
    app.settle()
    assert_all_are_back(app, FIELDS)


def test_an_end_with_nobody_to_ask_keeps_the_rest_too(app, launch, space):
    type_everywhere(app, ASKED_ABOUT)
    leave(app, app.window.close_unasked)
    again = launch(space.path)
    assert_all_are_back(again, ASKED_ABOUT)
    again.window.close()
    again.click("Save")
    again.window.wait()
    space.refresh()
    assert space.threads.goal("release") == f"Ship it.{TYPED} 0"
    assert (space.profiles.get("scout").scope, space.unsaved.all()) == (f"{TYPED} 2", {})


def test_do_not_save_gives_up_only_what_was_asked_about(app, space):
    type_everywhere(app, [(thread, "Message"), *ASKED_ABOUT])
    app.window.close()
    leave(app, lambda: app.click("Don’t save"))
    assert [draft.text for draft in space.unsaved.all().values()] == [f"{TYPED} 0"]


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal.")
def test_sigterm_keeps_the_last_keys(desktop, launch, space):
    running = desktop.start(sys.executable, "-m", "spacekeeper", space.path)
    desktop.xdotool("windowfocus", "--sync", desktop.window("Harbour"), "sleep", 2)
    desktop.xdotool("key", "ctrl+7", "sleep", 2, "type", "Early")
    wait_for(lambda: "Early" in str(space.unsaved.all()))
    desktop.xdotool("type", " and late")
    desktop.xdotool("sleep", 0.4)
    running.send_signal(signal.SIGTERM)
    assert running.wait(60) == 0

    app = launch(space.path)
    assert field(app, "Message").text() == "Early and late"


def test_what_was_sent_or_applied_leaves_no_draft(app, space):
    type_everywhere(app, [(details, "Add an item")])
    app.press("Return")
    type_everywhere(app, [(proposal, "Text to apply")])
    app.press("Ctrl+Return")
    new_thread(app)
    type_in(app, "Goal")
    type_in(app, "Title")
    app.click("Start")
    assert "is not saved" not in app.words()
    leave(app, app.window.close)
    assert space.unsaved.all() == {}


@pytest.mark.parametrize(
    ("reach", "name", "remove"),
    [
        (thread, "Message", lambda space: space.threads.delete("release")),
        (details, "Goal", lambda space: space.threads.delete("release")),
        (profile, "Instructions", lambda space: space.profiles.remove("scout")),
        (proposal, "Text to apply", lambda space: space.inbox.reject(space.inbox.list()[0].id)),
    ],
)
def test_text_whose_field_is_gone_is_offered(app, launch, space, reach, name, remove):
    reach(app)
    type_in(app, name)
    space.refresh()
    remove(space)
    app.sees("is not saved")
    app.settle()
    leave(app, app.window.close)

    again = launch(space.path)
    again.click("Show the text")
    assert again.shown(PlainText)[0].text().endswith(TYPED)
    again.click("Copy it")
    assert QApplication.clipboard().text().endswith(TYPED)
    again.click("Show the text")
    again.click("Discard it")
    assert "is not saved" not in again.words()
    leave(again, again.window.close)
    assert space.unsaved.all() == {}


GOAL = (
    details,
    "Goal",
    lambda space: space.threads.set_goal("release", "Theirs."),
    lambda space: space.threads.goal("release"),
)
INSTRUCTIONS = (
    profile,
    "Instructions",
    lambda space: space.profiles.edit("scout", instructions="Theirs."),
    lambda space: space.profiles.get("scout").instructions,
)


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", TYPED), ("Take theirs", "Theirs.")])
@pytest.mark.parametrize(("reach", "name", "change", "saved"), [GOAL, INSTRUCTIONS])
def test_a_collision_keeps_both_until_one_is_chosen(
    app, space, reach, name, change, saved, choice, kept
):
    reach(app)
    type_in(app, name)
    change(space)
    app.view.save_all(lambda: None)
    app.sees("changed while you were editing")
    space.refresh()
    assert saved(space) == "Theirs." and field(app, name).text().endswith(TYPED)
    app.click(choice)
    space.refresh()
    assert saved(space).endswith(kept) and field(app, name).text() == saved(space)
    assert not app.view.unsaved()


def test_a_form_comes_back_as_it_was_left(app, launch, space):
    form("Routines")(app)
    type_everywhere(app, [(lambda _: None, "Name"), (lambda _: None, "Prompt")])
    leave(app, app.window.close_unasked)

    again = launch(space.path)
    again.sees("the form “New routine” is not saved")
    form("Routines")(again)
    again.fill("Schedule", "often")
    again.click("Add")
    assert [field(again, name).text() for name in ("Name", "Prompt")] == [
        f"{TYPED} 0",
        f"{TYPED} 1",
    ]
    again.press("Esc")
    form("Routines")(again)
    assert field(again, "Prompt").text() == f"{TYPED} 1"
    again.click("Cancel")
    assert "is not saved" not in again.words()
    leave(again, again.window.close)
    assert space.unsaved.all() == {}


def test_a_routine_s_form_overwrites_nobody(launch, space):
    space.profiles.add("scout", command="cat")
    space.routines.add("links", "Check.", schedule="0 6 1 1 *", agent="scout")
    app = launch(space.path)
    app.go("Routines", "links")
    app.press("E")
    type_in(app, "Prompt")
    space.routines.edit("links", "Theirs.", schedule="0 7 1 1 *")
    app.click("Save")
    app.sees("changed while you were editing")
    app.click("Keep mine")
    space.refresh()
    routine = space.routines.get("links").routine
    assert (routine.prompt, routine.schedule) == (f"Check.{TYPED}", "0 7 1 1 *")


def test_a_task_is_not_saved_over_a_newer_text(space):
    task = space.board.add("Paint the shed").id
    space.board.set(task, text="Paint the gate")
    with pytest.raises(SpaceError, match="in the meantime"):
        space.board.set(task, text="Mine", base=base_of("Paint the shed"))
    space.board.set(task, text="Mine", base=base_of("Paint the gate"))


def test_drafts_are_private_and_hold_no_secret(app, space, home):
    thread(app)
    type_in(app, "Message", f"Use {github_token()} now")
    key = line_field("Key", secret=True)
    FormDialog(app.window, app.view.session, "A key", {"Key": key}, "Save", lambda: None).open()
    app.fill("Key", "plain-looking")
    leave(app, app.window.close_unasked)
    (file,) = home.rglob("unsaved/*/*")
    assert "now" in file.read_text() and github_token() not in file.read_text()
    assert space.path not in file.parents
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0


def test_closing_asks_if_no_copy_could_be_kept(launch, space):
    app = launch(space.path)
    (data_folder() / "unsaved").write_text("In the folder's way.")
    new_thread(app)
    type_in(app, "Goal")
    app.sees("No copy can be kept")
    app.window.close()
    app.sees("Lose what you typed?")
    app.click("Leave anyway")
    assert app.view is None


def test_a_field_without_a_draft_is_noticed(app):
    forgotten = GrowingText("Forgotten", "body", 2, 4)
    forgotten.setParent(app.window)
    assert unkept_fields(app.window) == ["Forgotten"]
    forgotten.setParent(None)
