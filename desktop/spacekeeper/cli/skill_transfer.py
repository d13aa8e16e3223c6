"""The `skill` commands that bring skills in and take them out."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import shorten
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, written
from spacekeeper.cli.skills import NAME, WHY, why
from spacekeeper.cli.terminal import ask, can_ask
from spacekeeper.space import Space

if TYPE_CHECKING:
    from spacekeeper.records.skills.installer import OnClash
    from spacekeeper.records.skills.survey import FoundSkill, Survey

commands = Commands()
_ANSWERS: dict[str, OnClash] = {"u": "update", "k": "keep_both", "s": "skip"}


@commands.in_space(
    "skill install",
    arg("paths", "a folder, .zip, .skill, SKILL.md or git address", metavar="PATH", nargs="+"),
    arg("--only", "install this one; repeat it for more", metavar="NAME", action="append"),
    arg("--on-clash", "when a name is taken", choices=("update", "keep-both", "keep_both", "skip")),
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
        result = space.skills.install(chosen, on_clash=on_clash, why=why(arguments))
    result.refused[:0] = survey.refused
    result.require_any()
    warnings = [*result.warnings, *(f"{r.source}: {r.message}" for r in result.refused)]
    waits = bool(result.proposals and not result.installed)
    data = vars(result) | {
        "status": "proposed" if waits else "applied",
        "id": next(iter(result.proposals if waits else result.installed), None),
        "warnings": warnings,
    }
    lines = [f"{'Updated' if n in result.updated else 'Installed'} {n}" for n in result.installed]
    lines += [f"Proposed as {proposal}. It waits in the Inbox." for proposal in result.proposals]
    return Answer(data, "\n".join(lines) or "Nothing was installed.", warnings)


@commands.in_space("skill update", NAME, *WHY)
def update(space: Space, arguments: Arguments) -> Answer:
    """Fetch a skill's source again, keeping the edits made here."""
    return written(space.skills.update(arguments.name, why=why(arguments)), "Updated")


@commands.in_space(
    "skill export",
    NAME,
    arg("to", "a file or a folder; by default here", nargs="?", default="."),
    flag("--force", "replace an earlier zip"),
)
def export(space: Space, arguments: Arguments) -> Answer:
    """Write a skill to a zip."""
    path = space.skills.export(arguments.name, arguments.to, force=arguments.force)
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
