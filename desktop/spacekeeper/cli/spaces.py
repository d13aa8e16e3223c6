"""Commands on the space as a whole: its health, history and settings."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from spacekeeper import desktop_menu
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import arg, flag, limit, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, as_logged, done, written
from spacekeeper.space import Space
from spacekeeper.store.core.activity import Filter, day_of
from spacekeeper.store.core.change import Revision

commands = Commands()


def path_in(space: Space, given: str) -> str:
    """A path as the shell completes it, from the working folder, becomes one in the space."""
    file = Path(given)
    if given and os.path.exists(file) and file.resolve().parent.is_relative_to(space.path):
        return file.resolve().relative_to(space.path).as_posix()
    return given


@commands.in_space(
    "check",
    arg("--dismiss", "dismiss a problem first", metavar="ID", action="append", default=[]),
    arg("--put-back", "put back what another program deleted", metavar="ID"),
    arg("--confirm", "record what another program deleted, so that it travels", metavar="ID"),
)
def check(space: Space, arguments: Arguments) -> Answer:
    """Verify the files, the log and history, and list every problem."""
    from spacekeeper.base.system.log import log_file

    for problem_id in arguments.dismiss:
        space.health.dismiss(problem_id)
    if arguments.put_back:
        space.health.put_back_loss(arguments.put_back)
    if arguments.confirm:
        space.health.confirm_loss(arguments.confirm)
    report = space.health.check()
    data = fields(report, "ok", "problems", "warnings") | {"log": str(log_file())}
    lines = []
    for problem in (*report.problems, *report.warnings):
        lines.append(f"{problem.path}: {problem.message}")
        if problem.code == "vanished":
            lines += (
                f"  spacekeeper check --{way} {problem.id}" for way in ("put-back", "confirm")
            )
        elif problem.id:
            remedy = "quarantine restore" if problem.code == "quarantined" else "check --dismiss"
            lines.append(f"  spacekeeper {remedy} {problem.id}")
        elif problem.code == "conflict_copy":
            lines.append(f"  spacekeeper file merge {shlex.quote(problem.path)}")
    lines = [*(lines or ["No problems."]), f"Faults are logged in {log_file()}."]
    return Answer(data, "\n".join(lines), exit_code=0 if report.ok else 1)


@commands.in_space("file merge", arg("path", "as `check` names it"))
def merge_copy(space: Space, arguments: Arguments) -> Answer:
    """Turn a conflict copy from Dropbox, iCloud or the like into a proposal."""
    return written(space.documents.merge_copy(path_in(space, arguments.path)), "Merged")


@commands.in_space(
    "brief",
    text_arg("--request", "the job's, to choose the lines", default=""),
    arg("--project", "the job's; by default that of this folder", metavar="DIR_OR_NAME"),
    flag("--for-chat", "to paste into a chat: whole memories, and no paths or tools"),
)
def brief(space: Space, arguments: Arguments) -> Answer:
    """Print what a job starts with."""
    build = space.brief_for_chat if arguments.for_chat else space.brief
    built = build(arguments.request, arguments.project)
    parts = [fields(part) | {"share": part.characters / built.budget} for part in built.parts]
    data = fields(built, "text", "left_out", "budget") | {"parts": parts}
    unsaid = [f"Left out: {each.title}." for each in built.left_out] if arguments.for_chat else []
    return Answer(data, built.text.rstrip(), unsaid)


@commands.in_space("report", arg("--project", "of this one alone", metavar="DIR_OR_NAME"))
def report(space: Space, arguments: Arguments) -> Answer:
    """Count the mistakes that recur, those that ended, and what reading and briefs cost."""
    found = space.effects.report(arguments.project)
    repeats = [
        fields(each, "text", "kind", "since", "jobs_since")
        | {"jobs": len(each.jobs), "memory": each.memory and each.memory.id}
        | {"ended": each.has_ended, "proposal": each.proposal or None}
        for each in found.repeats
    ]
    weeks = {str(monday): count for monday, count in found.weeks.items()}
    lines = []
    for title, group in found.groups.items():
        lines += [f"{title}:", *(f"  {each.text}\n    {each.summary}" for each in group), ""]
    lines = [
        *(lines or ["Nothing has come up twice."]),
        f"Guards stopped {counted(found.stopped, 'command')}.",
        "Tokens: {reading:,} for reading jobs, {briefs:,} for what jobs were given.".format_map(
            found.tokens
        ),
    ]
    return Answer(
        fields(found, "stopped", "tokens") | {"repeats": repeats, "weeks": weeks}, "\n".join(lines)
    )


@commands.in_space(
    "log",
    limit(),
    arg("--actor", "such as person:Ana, Ana or agent", default=""),
    arg("--kind", "such as learning, or learning.revert", default=""),
    arg("--since", "from this day on", metavar="DATE", default=""),
    arg("--until", "up to and with this day", metavar="DATE", default=""),
)
def log(space: Space, arguments: Arguments) -> Answer:
    """List every change, newest first."""
    days = (day_of(arguments.since), day_of(arguments.until))
    wanted = Filter(arguments.actor, arguments.kind, *days)
    return revisions(space.activity.list(wanted, arguments.limit))


@commands.in_space("history", arg("path", "a path in the space, or a memory's id"))
def history(space: Space, arguments: Arguments) -> Answer:
    """List the changes to one file or folder, newest first."""
    root, given = space.workspace.locate(path_in(space, arguments.path))
    holder, path = (space.root(root), given) if root else space.holder_of(given)
    return revisions(holder.history(path) if path or holder is space else holder.log())


@commands.in_space("undo", arg("revision", "by default your last", nargs="?"))
def undo(space: Space, arguments: Arguments) -> Answer:
    """Take a change back, keeping what came after it."""
    return as_logged(space, space.undo(arguments.revision))


@commands.in_space("redo")
def redo(space: Space, _arguments: Arguments) -> Answer:
    """Take back your last undo."""
    return as_logged(space, space.redo())


@commands.in_space("config get", arg("key", "by default all", nargs="?"))
def config_get(space: Space, arguments: Arguments) -> Answer:
    """Print a setting, or all of them."""
    if arguments.key is None:
        values = space.config.all()
        lines = (f"{key} = {json.dumps(v, ensure_ascii=False)}" for key, v in values.items())
        return Answer(values, "\n".join(lines))
    value = space.config.get(arguments.key)
    text = value if isinstance(value, str) else json.dumps(value)
    return Answer({"key": arguments.key, "value": value}, text)


@commands.in_space(
    "config set", arg("key", "as `config get` lists it"), text_arg("value", "the new value")
)
def config_set(space: Space, arguments: Arguments) -> Answer:
    """Change a setting."""
    return written(space.config.set(arguments.key, arguments.value), "Set")


@commands.anywhere("add-to-menu")
def add_to_menu(_arguments: Arguments) -> Answer:
    """Add the app to this user's desktop menu."""
    entry = desktop_menu.add()
    return done(str(entry), f"Wrote {entry}.")


def revisions(found: Sequence[Revision]) -> Answer:
    keys = ("revision", "time", "actor", "reason", "action", "change")
    data = [fields(revision, *keys) for revision in found]
    lines = (f"{r.revision[:8]}  {r.time[:19]}Z  {r.actor}  {r.reason}" for r in found)
    return Answer(data, "\n".join(lines))
