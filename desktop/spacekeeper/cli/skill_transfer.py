"""The `skill` commands that bring skills in and take them out."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, listed, written
from spacekeeper.cli.inbox import patch_of
from spacekeeper.cli.skills import WHY, why
from spacekeeper.cli.terminal import agrees, ask, can_ask, progress_line
from spacekeeper.space import Space

if TYPE_CHECKING:
    from spacekeeper.records.skills.installer import OnClash
    from spacekeeper.records.skills.personal import Original
    from spacekeeper.records.skills.survey import FoundSkill, Survey

commands = Commands()
_ANSWERS: dict[str, OnClash] = {"u": "update", "k": "keep_both", "s": "skip"}


@commands.in_space(
    "skill install",
    arg("paths", "a folder, .zip, .skill, SKILL.md or git address", metavar="PATH", nargs="+"),
    arg("--only", "install this one; repeat it for more", metavar="NAME", action="append"),
    arg("--on-clash", "when a name is taken", choices=("update", "keep-both", "keep_both", "skip")),
    flag("--move-originals", "move aside your agents' own skills of these names"),
    *WHY,
)
def install(space: Space, arguments: Arguments) -> Answer:
    """Install skills. The source is only read, and nothing in it is run."""
    may_ask = space.actor.is_person and can_ask(arguments) and sys.stdout.isatty()
    with space.skills.survey(arguments.paths) as survey:
        chosen = _chosen(survey, arguments.only or (_ask_which(survey.found) if may_ask else []))
        on_clash = {
            found.name: _on_clash(found, arguments.on_clash, may_ask=may_ask) for found in chosen
        }
        result = space.skills.install(chosen, on_clash=on_clash, why=why(space, arguments))
    result.refused[:0] = survey.refused
    result.require_any()
    warnings = [*result.warnings, *(f"{r.source}: {r.message}" for r in result.refused)]
    moved = _originals(space, result.installed, arguments.move_originals, may_ask, warnings)
    waits = bool(result.proposals and not result.installed)
    data = vars(result) | {
        "status": "proposed" if waits else "applied",
        "id": next(iter(result.proposals if waits else result.installed), None),
        "warnings": warnings,
        "moved": moved,
    }
    lines = [f"{'Updated' if n in result.updated else 'Installed'} {n}" for n in result.installed]
    lines += [f"Proposed as {proposal}. It waits in the Inbox." for proposal in result.proposals]
    lines += map(_original, moved)
    return Answer(data, "\n".join(lines) or "Nothing was installed.", warnings)


@commands.in_space(
    "skill update",
    arg("name", "a skill's name; without one, every source is checked", nargs="?", default=""),
    flag("--check", "only show what would change"),
    arg("--seen", "refuse any other change than --check showed", metavar="STATE"),
    *WHY,
)
def update(space: Space, arguments: Arguments) -> Answer:
    """Fetch a skill's source again, keeping the edits made here."""
    skills, name = space.skills, arguments.name
    if name and not arguments.check:
        return written(
            skills.update(name, seen=arguments.seen, why=why(space, arguments)), "Updated"
        )
    with progress_line(arguments) as show:
        check = skills.check_updates(
            [name] if name else [], progress=lambda done, total, _: show("Checking", done, total)
        )
    updates, lines = [], []
    for pending in check.pending:
        found, diff = skills.assess(pending.changes), "".join(map(patch_of, pending.changes))
        facts = fields(found, "added", "removed", "cautions") | {"diff": diff}
        updates.append(fields(pending, "name", "state", "conflicts") | facts)
        lines += [f"{pending.name}: {found.lines}", *(f"  {c.message}" for c in found.cautions)]
        lines += [f"  You changed {path} too, so yours stays." for path in pending.conflicts]
        take = f"spacekeeper skill update {pending.name} --seen {pending.state}"
        lines += [diff.rstrip(), f"To take it: {take}\n"]
    lines.append(f"{counted(len(updates), 'update')}; {len(check.current):,} up to date.")
    data = {"updates": updates, "current": check.current, "warnings": check.failed}
    return Answer(data, "\n".join(lines), check.failed)


@commands.in_space(
    "skill originals",
    arg("names", "by default all", metavar="NAME", nargs="*"),
    flag("--move-aside", "move them to a backup, so that agents load the space's"),
    flag("--put-back", "return them to where they were"),
)
def originals(space: Space, arguments: Arguments) -> Answer:
    """List your agents' own skills that clash with the space's, or were moved aside."""
    skills = space.skills
    if arguments.move_aside and arguments.put_back:
        raise SpaceError("invalid", "Give --move-aside or --put-back, not both.")
    if arguments.put_back:
        back = skills.put_originals_back(arguments.names)
        return listed(back, (f"Put back {original.path}" for original in back))
    found = (skills.move_originals if arguments.move_aside else skills.originals)(arguments.names)
    return listed(found, map(_original, found), "None of your agents' own skills clashes.")


@commands.in_space(
    "skill export",
    arg("name", "a skill's name, or several with commas between them"),
    arg("to", "a file or a folder; by default here", nargs="?", default="."),
    flag("--force", "replace an earlier zip"),
)
def export(space: Space, arguments: Arguments) -> Answer:
    """Write a skill to a zip."""
    path = space.skills.export(arguments.name.split(","), arguments.to, force=arguments.force)
    return Answer({"name": arguments.name, "path": str(path)}, f"Wrote {path}")


@commands.in_space(
    "skill found", arg("paths", "by default your agents' folders", metavar="PATH", nargs="*")
)
def found(space: Space, arguments: Arguments) -> Answer:
    """List the skills that could be installed."""
    skills = space.skills
    survey = skills.survey(arguments.paths) if arguments.paths else skills.skills_in_agent_folders()
    survey.close()
    data = [fields(f, "name", "description", "clash") | {"path": f.place} for f in survey.found]
    lines = (f"{f.name}{' (name taken)' if f.clash else ''}  {f.place}" for f in survey.found)
    refusals = tuple(f"{refusal.source}: {refusal.message}" for refusal in survey.refused)
    return Answer(data, "\n".join(lines) or "No skills were found.", refusals)


def _originals(
    space: Space, names: Sequence[str], wanted: bool, may_ask: bool, warnings: list[str]
) -> list[Original]:
    """Those that were moved aside. Any that stay are added to the warnings."""
    from spacekeeper.records.skills.personal import MOVING, effect_of

    found = [o for o in space.skills.originals(names) if not o.backup] if names else []
    said = [f"{original.name}: {effect_of(original.path)}" for original in found]
    if found and (wanted or (may_ask and agrees("\n".join([*said, MOVING, "Move them aside?"])))):
        return space.skills.move_originals(names)
    remedy = "spacekeeper skill originals {} --move-aside"
    warnings += (f"{s} Run `{remedy.format(o.name)}`." for s, o in zip(said, found, strict=True))
    return []


def _original(original: Original) -> str:
    state = f"is moved aside, to {original.backup}" if original.backup else "clashes with it"
    return f"{original.name}: {original.path} {state}"


def _chosen(survey: Survey, names: Sequence[str]) -> list[FoundSkill]:
    if survey.found and (missing := set(names) - {found.name for found in survey.found}):
        causes = "".join(f" {r.source}: {r.message}" for r in survey.refused)
        raise SpaceError("not_found", f"{', '.join(sorted(missing))} was not found there.{causes}")
    return [found for found in survey.found if not names or found.name in names]


def _ask_which(skills: Sequence[FoundSkill]) -> list[str]:
    if len(skills) < 2:
        return []
    listing = "".join(f"  {skill.name}  {shorten(skill.description, 70)}\n" for skill in skills)
    return ask(f"{listing}Install which? Names, or Enter for all:").replace(",", " ").split()


def _on_clash(skill: FoundSkill, given: str | None, *, may_ask: bool) -> OnClash:
    if not given and skill.clash and may_ask:
        given = ask(f"The name {skill.name} is taken. [u]pdate, [k]eep both or [S]kip?")
    return _ANSWERS.get((given or "")[:1].lower(), "skip")
