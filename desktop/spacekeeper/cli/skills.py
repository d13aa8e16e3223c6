"""The `skill` commands that look at skills and change them."""

from __future__ import annotations

import base64
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import arg, flag, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, listed, written
from spacekeeper.cli.inbox import patch_of
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome

if TYPE_CHECKING:
    from spacekeeper.records.skills.writer import Why
    from spacekeeper.services.skills.library import LibrarySkill

commands = Commands()
NAME = arg("name", "a skill's name")
NAMES = arg("names", "skills' names", metavar="NAME", nargs="+")
WHY = (
    arg("--reason", "why, for its history and for whoever reviews it", default=""),
    arg("--job", "the job that this comes from", default=""),
)
_FILE = arg("file", "a path in the skill")
_SECTIONS = {
    "scripts": "Scripts",
    "addresses": "Addresses",
    "tools": "Tools it asks for",
    "comments": "Comments that a preview hides",
    "invisible": "Invisible characters",
    "secrets": "Secrets, masked or allowed",
    "unrecorded": "Files that the space refused",
    "dead_links": "Links to files that are missing",
}


def why(space: Space, arguments: Arguments) -> Why:
    from spacekeeper.context.writeback.same_job import ThisJob

    return space.area(ThisJob).why(arguments.reason, arguments.job)


@commands.in_space(
    "skill list",
    arg("query", "words in a name, a description or any file", nargs="?", default=""),
    arg(
        "--only",
        "written, imported, not_reviewed, self_evolving, off, waiting, problems, clashes, "
        "never_used or overlaps",
    ),
    arg("--project", "those that it gets", metavar="DIR_OR_NAME"),
    arg("--sort", "the most first", choices=("name", "use", "changed", "cost"), default=""),
    arg("--group", "under headings", choices=("source", "tag")),
    flag("--removed", "the removed ones instead"),
)
def list_all(space: Space, arguments: Arguments) -> Answer:
    """List skills."""
    if arguments.removed:
        removed = space.skills.removed()
        lines = (f"{r.name}  removed {r.time[:19]}Z by {r.actor}" for r in removed)
        return listed(removed, lines, "None was removed.")
    from spacekeeper.services.skills.library import cost_of, grouped

    library, every = space.library, space.library.list()
    if arguments.project is not None:
        project = space.projects.named(arguments.project)
        every = [skill for skill in every if skill.is_for(project)]
    skills = library.narrowed(
        every, arguments.query, only=arguments.only or "", sort=arguments.sort
    )
    cards = list(map(_card, skills))
    if arguments.group:
        groups = groupby(grouped(skills, arguments.group), lambda pair: pair[0])
        cards = ["\n".join([f"# {name}", *(_card(s) for _, s in run), ""]) for name, run in groups]
    return listed(map(_data, skills), cards and [*cards, f"{cost_of(every)}."], "No skills.")


@commands.in_space("skill show", NAME)
def show(space: Space, arguments: Arguments) -> Answer:
    """Print a skill: its state, its files and its SKILL.md."""
    files = space.skills.files(arguments.name)
    skill = next(skill for skill in space.library.list() if skill.name == arguments.name)
    text = decode(space.skills.read(arguments.name).data)
    data = _data(skill) | {"files": files, "text": text}
    names = ", ".join(file.path for file in files)
    problems = tuple(f"Line {p.line}: {p.message} {p.fix}" for p in skill.problems)
    return Answer(data, f"{_card(skill)}\n  Files: {names}\n\n{text}".rstrip(), problems)


@commands.in_space(
    "skill new", NAME, arg("--description", "what it does, and when to use it", default=""), *WHY
)
def new(space: Space, arguments: Arguments) -> Answer:
    """Start a skill from the template."""
    outcome = space.skills.new(arguments.name, arguments.description, why=why(space, arguments))
    return written(outcome, "Created")


@commands.in_space(
    "skill write",
    NAME,
    _FILE,
    text_arg("text", "the whole file"),
    arg("--base", "refuse unless the file still has this hash", metavar="HASH"),
    arg("--executable", "set or clear its run bit", choices=("on", "off")),
    *WHY,
)
def write(space: Space, arguments: Arguments) -> Answer:
    """Write one of a skill's files. An agent's change may wait as a proposal."""
    outcome = space.skills.write(
        arguments.name,
        arguments.file,
        arguments.text,
        base=arguments.base,
        executable=arguments.executable and arguments.executable == "on",
        why=why(space, arguments),
    )
    return written(outcome, "Wrote to")


@commands.in_space(
    "skill read",
    NAME,
    arg("file", "by default SKILL.md", nargs="?", default="SKILL.md"),
    arg("--revision", "as it was then"),
)
def read(space: Space, arguments: Arguments) -> Answer:
    """Print one of a skill's files."""
    if arguments.revision:
        file = space.skills.read_at(arguments.name, arguments.revision, arguments.file)
    else:
        file = space.skills.read(arguments.name, arguments.file)
    data = fields(file, "path", "hash", "executable", "text")
    if file.text is None:
        data["base64"] = base64.b64encode(file.data).decode()
        return Answer(data, f"{file.path} is not text; it has {len(file.data):,} bytes.")
    return Answer(data, file.text.removesuffix("\n"))


@commands.in_space("skill delete-file", NAME, _FILE, *WHY)
def delete_file(space: Space, arguments: Arguments) -> Answer:
    """Delete a file or a folder from a skill."""
    outcome = space.skills.delete_file(arguments.name, arguments.file, why=why(space, arguments))
    return written(outcome, "Deleted from")


@commands.in_space("skill rename-file", NAME, _FILE, arg("new", "its new path"), *WHY)
def rename_file(space: Space, arguments: Arguments) -> Answer:
    """Rename a file or a folder in a skill."""
    name, file, new = arguments.name, arguments.file, arguments.new
    return written(space.skills.rename_file(name, file, new, why=why(space, arguments)), "Changed")


@commands.in_space("skill rename", NAME, arg("new", "its new name"), *WHY)
def rename(space: Space, arguments: Arguments) -> Answer:
    """Rename a skill. Its history and its waiting proposals follow."""
    outcome = space.skills.rename(arguments.name, arguments.new, why=why(space, arguments))
    return written(outcome, "Renamed to")


@commands.in_space(
    "skill duplicate", NAME, arg("new", "the copy's name", nargs="?", default=""), *WHY
)
def duplicate(space: Space, arguments: Arguments) -> Answer:
    """Copy a skill."""
    outcome = space.skills.duplicate(arguments.name, arguments.new, why=why(space, arguments))
    return written(outcome, "Copied to")


@commands.in_space("skill enable", NAMES)
def enable(space: Space, arguments: Arguments) -> Answer:
    """Let agents use a skill."""
    return _to_all(space.skills.enable(arguments.names), "Switched on", arguments)


@commands.in_space("skill disable", NAMES)
def disable(space: Space, arguments: Arguments) -> Answer:
    """Keep a skill, but out of agents' sight."""
    return _to_all(space.skills.disable(arguments.names), "Switched off", arguments)


@commands.in_space(
    "skill assign",
    NAMES,
    arg("--tag", "its tags; '' for none", metavar="T", action="append"),
    arg("--project", "those that get it; '' for all", metavar="DIR_OR_NAME", action="append"),
)
def assign(space: Space, arguments: Arguments) -> Answer:
    """Set skills' tags, or the projects that get them."""
    outcome = space.library.assign(arguments.names, tags=arguments.tag, projects=arguments.project)
    return _to_all(outcome, "Assigned", arguments)


@commands.in_space("skill inspect", NAME)
def inspect(space: Space, arguments: Arguments) -> Answer:
    """Show a skill's scripts, addresses, tools, hidden text and secrets."""
    found = space.skills.inspect(arguments.name)
    lines = []
    for key, heading in _SECTIONS.items():
        notes = getattr(found, key)
        lines.append(f"{heading}:{'' if notes else ' none'}")
        lines += [f"  {note.file}:{note.line}  {note.text}" for note in notes]
    lines.append(f"To mark it: spacekeeper skill review {arguments.name} --seen {found.state}")
    return Answer({"name": arguments.name, **fields(found, "state", *_SECTIONS)}, "\n".join(lines))


@commands.in_space(
    "skill review",
    NAMES,
    arg("--seen", "refuse if it has changed since `inspect`", metavar="STATE"),
)
def review(space: Space, arguments: Arguments) -> Answer:
    """Mark a skill as reviewed, and allow what it runs on this machine."""
    if len(names := arguments.names) == 1:
        return written(space.skills.review(names[0], seen=arguments.seen), "Reviewed")
    if arguments.seen:
        raise SpaceError("invalid", "--seen is the state of one skill.")
    outcome = space.skills.review_many(dict.fromkeys(names))
    return written(replace(outcome, note=space.workspace.reason_of(outcome.revision)))


@commands.in_space("skill evolve", NAME, arg("switch", "on or off", choices=("on", "off")))
def evolve(space: Space, arguments: Arguments) -> Answer:
    """Let agents' changes to a reviewed skill apply at once, or not."""
    outcome = space.skills.evolve(arguments.name, arguments.switch == "on")
    return written(outcome, f"Self-evolving is {arguments.switch} for")


@commands.in_space("skill history", NAME)
def history(space: Space, arguments: Arguments) -> Answer:
    """List a skill's revisions, newest first."""
    found = space.skills.history(arguments.name)
    lines = (f"{r.revision[:8]}  {r.time[:19]}Z  {r.actor}  {r.reason}" for r in found)
    return Answer(found, "\n".join(lines))


@commands.in_space(
    "skill diff",
    NAME,
    arg("old", "by default the revision before NEW", nargs="?"),
    arg("new", "by default the latest", nargs="?"),
)
def diff(space: Space, arguments: Arguments) -> Answer:
    """Compare two revisions of a skill."""
    changes = space.skills.compare(arguments.name, arguments.old, arguments.new)
    patch = "".join(map(patch_of, changes))
    data = {"files": [change.path for change in changes], "diff": patch}
    return Answer(data, patch.rstrip() or "No differences.")


@commands.in_space(
    "skill restore",
    NAME,
    arg("revision", "not needed for a removed skill", nargs="?"),
    arg("--file", "only this file", default=""),
    *WHY,
)
def restore(space: Space, arguments: Arguments) -> Answer:
    """Go back to an earlier revision, or bring back a removed skill."""
    outcome = space.skills.restore(
        arguments.name, arguments.revision, file=arguments.file, why=why(space, arguments)
    )
    return written(outcome, "Restored")


@commands.in_space("skill remove", NAMES, *WHY)
def remove(space: Space, arguments: Arguments) -> Answer:
    """Remove a skill. `undo` or `skill restore` brings it back."""
    return _to_all(
        space.skills.remove(arguments.names, why=why(space, arguments)), "Removed", arguments
    )


def _to_all(outcome: Outcome, done: str, arguments: Arguments) -> Answer:
    answer, others = written(outcome, done), "".join(f", {n}" for n in arguments.names[1:])
    return replace(answer, text=answer.text + others) if outcome.revision else answer


def _data(skill: LibrarySkill) -> dict[str, Any]:
    keys = ("code", "message", "line", "fix", "blocks")
    problems = [fields(problem, *keys) for problem in skill.problems]
    return vars(skill) | {"path": skill.path, "problems": problems, "tokens": skill.tokens}


def _card(skill: LibrarySkill) -> str:
    facts = {
        skill.origin: True,
        "not reviewed": not skill.reviewed,
        "held back from agents": skill.held_back,
        "self-evolving": skill.self_evolving,
        "switched off": not skill.enabled,
        f"{len(skill.proposals)} waiting": skill.proposals,
        "format problems": skill.problems,
        f"used by {counted(skill.uses, 'job')}": skill.uses,
        f"overlaps with {' and '.join(skill.overlaps)}": skill.overlaps,
        f"only for {' and '.join(skill.projects)}": skill.projects,
        f"clashes with {' and '.join(skill.clashes)}": skill.clashes,
    }
    state = ", ".join(fact for fact, holds in facts.items() if holds)
    return f"{skill.name} ({state})\n  {' '.join(skill.description.split())}"
