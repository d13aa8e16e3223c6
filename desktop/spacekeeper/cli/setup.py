"""The `setup` command."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacekeeper.adapters.agents.catalog import WITH_HOME, acting_agent
from spacekeeper.adapters.models.kinds import KINDS
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import inbox, launch, model
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, done
from spacekeeper.cli.terminal import can_ask, progress_line, require_consent
from spacekeeper.space import Space
from spacekeeper.store.core.actors import Actor

if TYPE_CHECKING:
    from spacekeeper.services.setup.readers import Reader
    from spacekeeper.services.setup.survey import FoundProject, Survey

commands = Commands()


@commands.anywhere(
    "setup",
    flag("--dry-run", "only show what was found"),
    flag("--yes", "do not ask first"),
    arg("--model", "in place of the best one that is here", metavar="KIND", choices=KINDS),
    arg("--project", "only this one; repeat for more", metavar="DIR", type=Path, action="append"),
    flag("--stop-own-memory", "leave remembering to Spacekeeper in those projects"),
    flag("--only-read", "read their jobs with the space's model, and connect nothing"),
    flag("--undo", "take back all that it did"),
)
def setup(arguments: Arguments) -> Answer:
    """Find your agents and projects, make a space, connect them, and read the earlier jobs."""
    from spacekeeper.services.setup.setup import SPACE_NAME, usual_folder
    from spacekeeper.services.setup.survey import found_projects, survey

    if agent := acting_agent():
        Actor.agent(agent).require_person("set up a space")
    at_hand = launch.find_space(arguments)
    is_meant = arguments.space or arguments.undo
    folder = (at_hand if at_hand and is_meant else usual_folder(at_hand)).expanduser()
    if arguments.undo:
        return _take_back(folder)
    named = [path.expanduser().resolve() for path in arguments.project or ()]
    if missing := [path for path in named if not path.is_dir()]:
        raise SpaceError("not_found", f"{missing[0]} is not a folder.")
    if arguments.only_read and not arguments.dry_run:
        with Space.open(folder) as space:
            return _read(space, _among(found_projects(named), named), arguments, {}, [])
    found = survey(folder, named)
    projects = [each for each in _among(found.projects, named) if each.path not in found.left_out]
    reader = _reader(found, arguments.model)
    data, summary = (
        _data(found, projects, reader, folder),
        _summary(found, projects, reader, folder),
    )
    if arguments.dry_run:
        return Answer(data, summary)
    if can_ask(arguments):
        require_consent(f"{summary}\n")
    elif not arguments.yes:
        raise SpaceError("invalid", "Nobody is there to ask. See `--dry-run`, then pass `--yes`.")
    with Space.open_or_create(folder, SPACE_NAME) as space:
        space.setup.choose(reader.choice)
        failures = space.setup.connect(
            projects, own_memory=False if arguments.stop_own_memory else None
        )
        return _read(space, projects, arguments, data, failures)


def _read(
    space: Space,
    projects: "Sequence[FoundProject]",
    arguments: Arguments,
    data: dict[str, Any],
    failures: list[str],
) -> Answer:
    space.setup.mark_unread(projects)
    try:
        model.download(space, arguments)
        with progress_line(arguments) as show:
            failures += space.setup.read(projects, partial(show, "Reading")).failed
    except SpaceError as error:  # The space and its connections stand all the same.
        failures.append(f"Reading stopped. {error.message}")
    proposals = space.inbox.list()
    steps = dict.fromkeys(
        s.how for each in space.connections.list() for s in each.approvals if not s.done
    )
    connected = counted(len(space.connections.list()), "connection")
    lines = [
        f"{space.name} is in {space.path}, with {connected}.",
        *(f"To do: {step}" for step in steps),
        f"{counted(len(proposals), 'proposal')} to review: `spacekeeper inbox list` in a project."
        if proposals
        else "Nothing to review yet. Correct an agent there, and a proposal waits afterwards.",
    ]
    data |= {"proposals": list(map(inbox.data_of, proposals)), "failed": failures}
    return done(str(space.path), "\n".join(lines), failures, **data)


def _take_back(folder: Path) -> Answer:
    with Space.open(folder) as space:
        warnings = space.setup.take_back()
        text = f"Set-up is taken back. The space is still in {space.path}: delete it, or keep it."
        return done(str(space.path), text, warnings)


def _among(projects: "Sequence[FoundProject]", named: Sequence[Path]) -> "list[FoundProject]":
    return [each for each in projects if not named or each.path in named]


def _reader(found: "Survey", kind: str | None) -> "Reader":
    if reader := next((each for each in found.readers if kind in (None, each.choice.kind)), None):
        return reader
    here = ", ".join(dict.fromkeys(each.choice.kind for each in found.readers))
    raise SpaceError("not_found", f"This machine has: {here}. `model set` chooses any other.")


def _data(
    found: "Survey", projects: "Sequence[FoundProject]", reader: "Reader", folder: Path
) -> dict[str, Any]:
    models = [
        fields(each.choice, "kind", "name", "url")
        | fields(each, "title", "goes_to")
        | {
            "recommended": each is found.readers[0],
            "estimated_tokens": found.tokens_for(each, projects),
        }
        for each in found.readers
    ]
    return fields(found, "agents", "memories", "skills") | {
        "space": folder,
        "projects": [fields(each) | {"jobs": len(each.jobs)} for each in projects],
        "left_out": [{"path": path, "reason": why} for path, why in found.left_out.items()],
        "models": models,
        "model": reader.choice.kind,
        "estimated_tokens": found.tokens_for(reader, projects),
    }


def _summary(
    found: "Survey", projects: "Sequence[FoundProject]", reader: "Reader", folder: Path
) -> str:
    def titles(names: Sequence[str]) -> str:
        return ", ".join(WITH_HOME[name].title for name in names)

    lines = [
        f"Installed: {titles(found.agents) or 'no agent that we know'}.",
        "Projects to connect:",
    ]
    lines += [f"  {each.path}: {each.summary}" for each in projects] or [
        "  None. Name one with --project."
    ]
    lines += (f"Left out: {path}. {why}." for path, why in found.left_out.items())
    if own := sorted({name for each in projects for name in each.with_own_memory}):
        lines.append(f"{titles(own)} keeps a memory of its own. --stop-own-memory switches it off.")
    lines += (f"To import later: {place.tool}, {place.path}" for place in found.memories)
    lines += [f"To install later: {counted(len(found.skills), 'skill')}."] if found.skills else []
    lines += [f"Reader: {reader.title}. {found.cost_of(reader, projects)}", f"Space: {folder}"]
    return "\n".join(lines)
