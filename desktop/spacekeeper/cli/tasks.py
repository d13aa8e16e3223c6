"""The `task` commands."""

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import runs as run_commands
from spacekeeper.cli.arguments import arg, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, listed, written
from spacekeeper.records.tasks.task import Task
from spacekeeper.space import Space

commands = Commands()
_ID = arg("id", "a task's id")
_STATES = "captured, open, running, done or cancelled"
_WHO = "an agent, a person, or me"
_DAY = "a date such as 2027-03-05, tomorrow or Friday"


@commands.in_space(
    "task add",
    text_arg("text", "what to do"),
    arg("--assignee", _WHO, metavar="NAME", default=""),
    arg("--thread", "the thread that it belongs to", metavar="NAME", default=""),
    arg("--due", _DAY, metavar="DAY", default=""),
)
def add(space: Space, arguments: Arguments) -> Answer:
    """Put a task on the board. One for an agent waits for `task confirm`."""
    outcome = space.board.add(arguments.text, arguments.assignee, arguments.thread, arguments.due)
    task = space.board.get(outcome.id)
    answer = written(outcome, "Added")
    hint = f"\n`spacekeeper task confirm {task.id}` starts {task.agent}." if task.agent else ""
    return Answer(task.facts() | answer.data, answer.text + hint, answer.warnings)


@commands.in_space(
    "task list",
    arg("--state", _STATES, default=""),
    arg("--assignee", _WHO, metavar="NAME", default=""),
)
def list_all(space: Space, arguments: Arguments) -> Answer:
    """List the board's tasks."""
    tasks = space.board.list(arguments.state, arguments.assignee)
    return listed([task.facts() for task in tasks], map(line_of, tasks), "No tasks.")


@commands.in_space("task show", _ID)
def show(space: Space, arguments: Arguments) -> Answer:
    """Print a task, with all that its agent would be asked."""
    task = space.board.get(arguments.id)
    facts = task.facts()
    shown = (
        "state",
        "assignee",
        "source",
        "added",
        "due",
        "done",
        "ended",
        "thread",
        "run",
        "seal",
    )
    lines = (f"{key.capitalize()}: {facts[key]}" for key in shown if facts[key])
    return Answer(facts, "\n".join([task.id, *lines, "", task.request]))


@commands.in_space(
    "task set",
    _ID,
    arg("new_state", _STATES, metavar="STATE", nargs="?"),
    arg("--state", "the same as STATE"),
    text_arg("--text", "its new text"),
    arg("--assignee", f"{_WHO}; empty for anyone", metavar="NAME"),
    arg("--due", f"{_DAY}; empty for none", metavar="DAY"),
)
def change(space: Space, arguments: Arguments) -> Answer:
    """Change a task's state, text, assignee or due date."""
    state, parts = (
        arguments.new_state or arguments.state,
        fields(arguments, "text", "assignee", "due"),
    )
    if all(part is None for part in (state, *parts.values())):
        raise SpaceError("invalid", "Give a state, --text, --assignee or --due.")
    answer = written(space.board.set(arguments.id, state, **parts), "Changed")
    return Answer(space.board.get(arguments.id).facts() | answer.data, answer.text)


@commands.in_space(
    "task confirm",
    _ID,
    arg("--seen", "refuse if it has changed since `task show`", metavar="SEAL"),
    run_commands.WAIT,
)
def confirm(space: Space, arguments: Arguments) -> Answer:
    """Confirm a task for an agent, run it on this machine, and wait for it."""
    outcome = space.board.confirm(arguments.id, seen=arguments.seen)
    return started(space, arguments, outcome.id, written(outcome, "Confirmed"))


def started(space: Space, arguments: Arguments, task_id: str, so_far: Answer) -> Answer:
    """`so_far`, with the job that a confirmation has just allowed."""
    runs = space.runner.tasks
    try:
        job = run_commands.attend(space, arguments, lambda watch: runs.start(task_id, watch=watch))
    except SpaceError as error:
        if error.code == "not_confirmed":
            return Answer(so_far.data, f"{so_far.text}\nThe window has started it.")
        raise SpaceError(error.code, f"Confirmed, but not started. {error.message}") from error
    task = space.board.find(task_id)
    data = (task.facts() if task else {}) | so_far.data | {"job": job.data}
    data |= {"error": job.data["error"]} if job.exit_code else {}
    return Answer(data, f"{so_far.text}\n\n{job.text}", job.warnings, job.exit_code)


def line_of(task: Task) -> str:
    due = f"{'overdue since' if task.is_overdue else 'due'} {task.due}" if task.due else ""
    notes = ", ".join(filter(None, (task.assignee_name, due, task.ended)))
    return f"{task.id}  {task.state:<9}  {task.text}" + (notes and f"  ({notes})")
