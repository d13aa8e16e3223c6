"""The `thread` commands."""

from typing import Any

from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import TEXT, arg, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, done, listed, written
from spacekeeper.records.threads.record import Thread
from spacekeeper.space import Space

commands = Commands()
_THREAD = arg("thread", "a thread's name")
_ITEM = arg("item", "its number or its text")


@commands.in_space(
    "thread new",
    arg("title", "by default the name of what it starts from", nargs="?", default=""),
    arg("--agent", "a participant; give it again for more", action="append", default=[]),
    text_arg("--goal", "what it is for", metavar="TEXT", default=""),
    arg("--from", "a reusable goal or a workflow", metavar="NAME", dest="starter", default=""),
)
def new(space: Space, arguments: Arguments) -> Answer:
    """Start a thread."""
    goal, starter = arguments.goal, arguments.starter
    outcome = space.threads.new(arguments.title, arguments.agent, goal=goal, start_from=starter)
    return written(outcome, "Started")


@commands.in_space("thread list")
def list_all(space: Space, _arguments: Arguments) -> Answer:
    """List threads, the latest first."""
    threads = space.threads.list()
    lines = (f"{thread.name}  {thread.updated[:10]}  {thread.title}" for thread in threads)
    return listed(map(_data, threads), lines, "No threads.")


@commands.in_space("thread show", _THREAD)
def show(space: Space, arguments: Arguments) -> Answer:
    """Print a thread: its goal, checklist, notes and conversation."""
    threads, name = space.threads, arguments.thread
    thread, items, messages = threads.get(name), threads.checklist(name), threads.messages(name)
    data = _data(thread) | {
        "goal": threads.goal(name),
        "checklist": items,
        "notes": threads.notes(name),
        "messages": messages,
        "folder": str(space.runner.folder(name)),
        "project": space.runner.project(name) or None,
    }
    lines = [thread.title, ", ".join(thread.participants), threads.goal(name), *threads.notes(name)]
    lines += (f"{item.number}. [{item.status}] {item.text}" for item in items)
    for message in messages:
        job = f"  job {message.job}, {message.ending}" if message.job else ""
        said = "\n  ".join(f"{message.text}\n{message.error}".strip().splitlines())
        lines.append(f"\n{message.sender}  {message.time[:16]}{job}\n  {said}")
    return Answer(data, "\n".join(filter(None, lines)))


@commands.in_space("thread post", _THREAD, TEXT)
def post(space: Space, arguments: Arguments) -> Answer:
    """Say something in a thread, without starting a job."""
    message = space.threads.post(arguments.thread, arguments.text)
    return done(message.path, f"Posted {message.path}")


@commands.in_space("thread rename", _THREAD, arg("title", "the new title"))
def rename(space: Space, arguments: Arguments) -> Answer:
    """Give a thread another title."""
    return written(space.threads.rename(arguments.thread, arguments.title), "Renamed")


@commands.in_space("thread agents", _THREAD, arg("agents", "profiles' names", nargs="*"))
def agents(space: Space, arguments: Arguments) -> Answer:
    """Say which agents take part in a thread."""
    return written(space.threads.set_agents(arguments.thread, arguments.agents), "Changed")


@commands.in_space("thread goal", _THREAD, TEXT)
def goal(space: Space, arguments: Arguments) -> Answer:
    """Set a thread's goal. An empty text removes it."""
    return written(space.threads.set_goal(arguments.thread, arguments.text), "Changed")


@commands.in_space("thread add-item", _THREAD, TEXT)
def add_item(space: Space, arguments: Arguments) -> Answer:
    """Add an item to a thread's checklist."""
    return written(space.threads.add_item(arguments.thread, arguments.text), "Changed")


@commands.in_space(
    "thread mark", _THREAD, _ITEM, arg("status", "todo, doing, blocked, done or cancelled")
)
def mark(space: Space, arguments: Arguments) -> Answer:
    """Set the status of an item on a thread's checklist."""
    outcome = space.threads.set_status(arguments.thread, arguments.item, arguments.status)
    space.workspace.follow_thread(space.threads.get(arguments.thread))
    return written(outcome, "Changed")


@commands.in_space("thread remove-item", _THREAD, _ITEM)
def remove_item(space: Space, arguments: Arguments) -> Answer:
    """Take an item off a thread's checklist."""
    return written(space.threads.set_status(arguments.thread, arguments.item, None), "Changed")


@commands.in_space("thread delete", _THREAD)
def delete(space: Space, arguments: Arguments) -> Answer:
    """Delete a thread. `undo` brings it back."""
    return written(space.threads.delete(arguments.thread), "Deleted")


@commands.in_space("thread starters")
def starters(space: Space, _arguments: Arguments) -> Answer:
    """List the reusable goals and workflows that a thread can start from."""
    found = space.threads.starters()
    lines = (f"{starter.name}  ({starter.path})" for starter in found)
    empty = "None. Write one at goals/NAME/GOAL.md or workflows/NAME.md."
    return listed(found, lines, empty)


def _data(thread: Thread) -> dict[str, Any]:
    return fields(thread) | {"path": thread.path}
