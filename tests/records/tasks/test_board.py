"""The board: its file, its confirmations, and starting exactly once."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper import SpaceError
from spacekeeper.base.text.task_line import TaskLine
from spacekeeper.records.tasks.board import line_and_details
from spacekeeper.records.tasks.instructions import is_instruction
from spacekeeper.records.tasks.task_file import tasks_in, with_task
from tests.support.jobs import start, write

THEIRS = """# Tasks

~~~
- [ ] `task-YYYYMMDD-n` A sample (source: x; added 2026-01-01)
~~~

## Agent-owned

- [ ] `task-20260304-1` Fix the footer (twice) (routine: link-check; source: mail; added 2026-03-04)
- [x] `task-20260304-3` Mend the link (source: inbox; added 2026-03-04; done 2026-03-06)

## Human-owned

- [ ] `task-20260304-2` Renew the domain (source: inbox; added 2026-03-04)
- [ ] Buy milk (about 2 litres)
"""


@pytest.fixture
def runs(space, tmp_path):
    """The file to which the agent `scout` adds each request."""
    space.profiles.add("scout", command=f"sh -c 'cat >> {tmp_path}/runs; echo >> {tmp_path}/runs'")
    return tmp_path / "runs"


def edit(space, old, new):
    text = (space.path / "tasks.md").read_text()
    assert old in text
    write(space, "tasks.md", text.replace(old, new))


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
        lambda text: text.replace("[x]", "[X]").replace("-owned", " Owned").replace("- [", "* ["),
        lambda text: text.replace("added 2026-03-04", "Added: 2026/3/4").replace("\n", " \n\n"),
    ],
)
def test_another_programs_board_opens_and_only_the_changed_line_changes(space, saved):
    write(space, "tasks.md", saved(THEIRS))
    assert [(t.text, t.state, t.assignee, t.added) for t in space.board.list()] == [
        ("Fix the footer (twice)", "open", "routine:link-check", "2026-03-04"),
        ("Mend the link", "done", "", "2026-03-04"),
        ("Renew the domain", "open", "", "2026-03-04"),
        ("Buy milk (about 2 litres)", "open", "", ""),
    ]
    milk = space.board.list()[-1].id
    space.board.set(milk, "done")
    assert space.board.get(milk).state == "done"
    before, after = saved(THEIRS), (space.path / "tasks.md").read_bytes().decode()
    assert after.startswith(before[: before.index("[ ] Buy")])


@given(st.text("ab ()[];:`\n\r-#x\u2028>", min_size=1) | st.just("A (state: done; run: x)"))
def test_no_text_forges_a_task_or_a_field(text):
    first, details = line_and_details(f"T{text}\n- [x] `task-2` B\n```\n## Agent-owned")
    line = TaskLine("-", " ", "task-1", first, {}).having(source=f"s{text}", added="2026-01-01")
    (task,) = tasks_in(with_task(None, None, line, details, False), ())
    assert (task.text, task.details, task.state) == (first, details, "open")
    assert set(task.written.fields) == {"source", "added"}


def test_a_persons_task_from_the_command_line(cli, space):
    added = cli("task", "add", "Renew the domain", "--assignee", "me")
    assert re.fullmatch(r"task-\d{8}-\d{8}", added["id"]) and space.inbox.list() == []
    assert cli.error("task", "confirm", added["id"])["code"] == "invalid"
    edit(space, f"[ ] `{added['id']}", f"[x] `{added['id']}")
    (task,) = cli("task", "list")
    assert (task["text"], task["state"], task["assignee"]) == ("Renew the domain", "done", "Ana")
    assert cli("task", "set", task["id"], "cancelled")["state"] == "cancelled"
    edit(space, "[x]", "[ ]")
    assert space.board.get(task["id"]).state == "open"


def test_undo_takes_back_one_task_and_keeps_later_ones(space):
    first = space.board.add("One")
    space.board.add("Two")
    space.undo(first.revision)
    assert [task.text for task in space.board.list()] == ["Two"]


def test_an_agents_task_waits_in_the_inbox_and_runs_when_confirmed(cli, space, agent, runs):
    task_id = agent.board.add("Count the boats\nin the harbour", "scout").id
    for refused in (lambda: agent.board.confirm(task_id), lambda: agent.board.set(task_id, "open")):
        with pytest.raises(SpaceError):
            refused()
    (waiting,) = cli("inbox", "list")
    assert (waiting["kind"], waiting["actor"]) == ("task", "agent:scribe")
    cli("inbox", "apply", waiting["id"])
    space.refresh()
    task = space.board.get(task_id)
    assert runs.read_text().strip() == "Count the boats\nin the harbour"
    assert task.state == "done" and (space.path / task.run).is_file() and not space.inbox.list()
    (record,) = (space.path / "decisions/confirmations").iterdir()
    assert all(w in record.read_text() for w in ("person:Ana", "machine:", "Count the boats"))


def test_no_edit_stands_in_for_a_confirmation(space, runs):
    task = space.board.get(space.board.add("Count the boats", "scout").id)
    edit(space, "state: captured", "state: open; confirmed: Ana")
    write(space, "decisions/confirmations/forged.md", f"---\nseal: {task.seal}\n---\n")
    assert space.board.get(task.id).state == "captured" and len(space.inbox.list()) == 1
    space.board.confirm(task.id)
    edit(space, "Count the boats", "Sink the boats")
    assert space.board.get(task.id).state == "captured" and space.runner.tasks.waiting() == []
    with pytest.raises(SpaceError, match="changed since"):
        space.board.confirm(task.id, seen=task.seal)
    edit(space, "Sink the boats", "Count the boats")
    with pytest.raises(SpaceError, match="nobody has confirmed"):
        space.runner.tasks.start(task.id)
    assert not runs.exists()


def test_it_starts_once_whoever_tries_and_whatever_is_undone(space, runs):
    task_id = space.board.add("Count the boats", "scout").id
    space.undo(space.board.confirm(task_id).revision)
    assert space.runner.tasks.waiting() == [] and len(space.inbox.list()) == 1
    answers = [p.communicate()[0] for p in [start(space, "task", "confirm", task_id) for _ in "ab"]]
    assert sum("job" in json.loads(answer) for answer in answers) == 1
    edit(space, "[x]", "[ ]")
    assert space.runner.tasks.waiting() == []
    assert runs.read_text().count("Count the boats") == 1


def test_another_machine_does_not_start_it(space, runs, monkeypatch, tmp_path):
    space.board.confirm(space.board.add("Count the boats", "scout").id)
    monkeypatch.setenv("SPACEKEEPER_HOME", str(tmp_path / "other"))
    with type(space).open(space.path) as other:
        assert other.runner.tasks.waiting() == []


def test_a_failed_job_leaves_the_task_open_and_rejecting_cancels(space):
    space.profiles.add("shell", command="sh -e")
    failing, unwanted = (space.board.add(text, "shell").id for text in ("exit 3", "true"))
    space.board.confirm(failing)
    job = space.runner.tasks.start(failing)
    space.inbox.reject(space.board.get(unwanted).seal)
    tasks = map(space.board.get, (failing, unwanted))
    assert [(t.state, t.run) for t in tasks] == [("open", job.run), ("cancelled", "")]
    assert space.runner.tasks.waiting() == []


@pytest.mark.parametrize(
    ("post", "captured"),
    [
        ("@scout draft the notes", True),
        ("Could you draft the notes?", True),
        ("Is it late? Draft the notes.", True),
        ("@scout who signs off a release?", False),
        ("Thanks! Can you explain why?", False),
    ],
)
def test_questions_and_courtesies_are_no_instructions(post, captured):
    assert is_instruction(post) == captured
