"""The `routine` commands."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import runs
from spacekeeper.cli.arguments import arg, count, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, done, written
from spacekeeper.cli.terminal import agrees, can_ask
from spacekeeper.space import Space

if TYPE_CHECKING:
    from spacekeeper.services.runner.routines import RoutineStatus

commands = Commands()
_NAME = arg("name", "a routine's name")
_SETTINGS = (
    arg("--schedule", 'such as "every Monday at 9", or in cron', metavar="WHEN"),
    arg("--agent", "by default the space's only one", metavar="NAME"),
    arg("--teamwork", "off keeps its runs out of the events", choices=("full", "events", "off")),
)


@commands.in_space("routine list")
def list_all(space: Space, _arguments: Arguments) -> Answer:
    """List the routines, with their next and last runs."""
    found = space.routines.list()
    return Answer([_data(space, standing) for standing in found], "\n".join(map(_lines, found)))


@commands.in_space("routine show", _NAME)
def show(space: Space, arguments: Arguments) -> Answer:
    """Print a routine, with its prompt."""
    standing = space.routines.get(arguments.name)
    return Answer(_data(space, standing), _in_full(standing))


@commands.in_space("routine add", _NAME, text_arg("prompt", "what it asks"), *_SETTINGS)
def add(space: Space, arguments: Arguments) -> Answer:
    """Add a routine that this machine runs."""
    outcome = space.routines.add(arguments.name, arguments.prompt, **_given(arguments))
    return _with_schedule(space, written(outcome, "Added"))


@commands.in_space("routine edit", _NAME, text_arg("--prompt", "what it asks"), *_SETTINGS)
def edit(space: Space, arguments: Arguments) -> Answer:
    """Change a routine, or give the check-in a schedule."""
    outcome = space.routines.edit(arguments.name, arguments.prompt, **_given(arguments))
    return _with_schedule(space, written(outcome, "Edited"))


@commands.in_space("routine pause", _NAME)
def pause(space: Space, arguments: Arguments) -> Answer:
    """Keep it from running on its schedule."""
    return written(space.routines.pause(arguments.name), "Paused")


@commands.in_space("routine resume", _NAME)
def resume(space: Space, arguments: Arguments) -> Answer:
    """Let it run on its schedule again."""
    return written(space.routines.pause(arguments.name, False), "Resumed")


@commands.in_space("routine claim", _NAME)
def claim(space: Space, arguments: Arguments) -> Answer:
    """In a shared space, have this machine run it."""
    return written(space.routines.claim(arguments.name), "This machine owns")


@commands.in_space("routine trust", _NAME)
def trust(space: Space, arguments: Arguments) -> Answer:
    """Let it run on this machine, exactly as it is now."""
    space.routines.trust(arguments.name)
    return done(arguments.name, f"Trusted {_in_full(space.routines.get(arguments.name))}")


@commands.in_space("routine remove", _NAME)
def remove(space: Space, arguments: Arguments) -> Answer:
    """Remove a routine. Its ledger stays."""
    return written(space.routines.remove(arguments.name), "Removed")


@commands.in_space("routine run", _NAME, runs.WAIT)
def run(space: Space, arguments: Arguments) -> Answer:
    """Run a routine now, and wait for it."""
    standing = space.routines.get(arguments.name)
    is_unsure = space.actor.is_person and not space.routines.is_trusted(standing.routine)
    question = f"{_in_full(standing)}\n\nTrust it, and run it?"
    if is_unsure and can_ask(arguments) and agrees(question):
        space.routines.trust(arguments.name, seen=standing.routine.fingerprint)
    name = standing.routine.name
    return _run(space, arguments, name, lambda watch: space.runner.routines.run(name, watch=watch))


@commands.in_space(
    "routine due",
    arg("--wait", "seconds that a held action waits (0)", metavar="SECONDS", type=count, default=0),
)
def due(space: Space, arguments: Arguments) -> Answer:
    """Run every routine that is due, and what has been approved since. For cron or a timer."""
    from spacekeeper.services.supervisor.duty import DueJob, ModelWork, Notice

    space.actor.require_person("run routines")
    answers, warnings = list[Answer](), list[str]()
    for order in space.supervisor.run_all("command line"):
        if isinstance(order, DueJob):
            if answers:
                space.refresh()
            try:
                answers.append(_run(space, arguments, order.name, order.run))
            except SpaceError as error:
                if error.code not in ("not_due", "thread_busy"):
                    warnings.append(f"{order.name}: {error.message}")
        elif isinstance(order, ModelWork):
            warnings += order.run(space)
        else:
            warnings.append(order.text if isinstance(order, Notice) else order.message)
    for routine, _, _, _, obstacle, is_ours, _ in space.routines.list():
        if obstacle and is_ours and routine.is_active and routine.schedule:
            warnings.append(f"{routine.name} cannot run. {obstacle.message}")
    warnings += [warning for answer in answers for warning in answer.warnings]
    data = {"status": "applied", "runs": [a.data for a in answers], "warnings": warnings}
    failures = [answer.data["error"] for answer in answers if answer.exit_code]
    data |= {"error": failures[0]} if failures else {}
    text = "\n\n".join(answer.text for answer in answers)
    return Answer(data, text, warnings, exit_code=int(bool(failures)))


def _run(space: Space, arguments: Arguments, name: str, start: runs.Start) -> Answer:
    answer = runs.attend(space, arguments, start)
    return replace(answer, data={"id": name} | answer.data | {"routine": name})


def _with_schedule(space: Space, answer: Answer) -> Answer:
    """So that a person sees at once how their words were understood."""
    standing = space.routines.get(answer.data["id"])
    data = _data(space, standing) | answer.data
    return replace(answer, data=data, text=f"{answer.text}\n{_lines(standing)}")


def _given(arguments: Arguments) -> dict[str, str]:
    values = fields(arguments, "schedule", "agent", "teamwork")
    return {key: value for key, value in values.items() if value is not None}


def _data(space: Space, standing: RoutineStatus) -> dict[str, Any]:
    routine, last = standing.routine, standing.last_run
    return {
        "id": routine.name,
        "name": routine.title,
        "path": routine.path or None,
        "prompt": routine.prompt,
        "schedule": routine.schedule or None,
        "in_words": standing.in_words,
        "agent": routine.agent or None,
        "teamwork": routine.teamwork,
        "active": routine.is_active,
        "trusted": space.routines.is_trusted(routine),
        "owned": standing.is_ours,
        "next_run": standing.next_run and standing.next_run.isoformat(),
        "next_runs": [time.isoformat() for time in standing.next_runs],
        "last_run": last and last.time,
        "last_state": last and (last.ending or "done"),
        "problem": standing.obstacle and standing.obstacle.message,
    }


def _lines(standing: RoutineStatus) -> str:
    routine, last = standing.routine, standing.last_run
    upcoming = ", ".join(f"{time.astimezone():%a %Y-%m-%d %H:%M}" for time in standing.next_runs)
    notes = (
        "" if routine.is_active else "Paused.",
        "" if standing.is_ours or not routine.schedule else "This machine does not own it.",
        standing.obstacle.message if standing.obstacle else "",
        "It is due now." if standing.is_due else "",
        upcoming and f"Next: {upcoming}",
        f"Last: {last.time[:16]}Z, {last.ending or 'done'}" if last else "",
    )
    return "\n  ".join([f"{routine.title}  {standing.in_words}", *filter(None, notes)])


def _in_full(standing: RoutineStatus) -> str:
    routine = standing.routine
    settings = f"Agent: {routine.agent or 'none named'}; teamwork: {routine.teamwork}"
    return f"{_lines(standing)}\n  {settings}\n\n{routine.prompt}".rstrip()
