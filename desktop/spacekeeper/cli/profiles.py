"""The `agent` commands."""

from typing import Any

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import arg, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, done, listed, written
from spacekeeper.records.roster.profile import Profile
from spacekeeper.space import Space
from spacekeeper.store.care import known_spaces

commands = Commands()
_NAME = arg("name", "the agent's name")
_PROGRAM = arg("--program", f"one of {', '.join(PROGRAMS)}", metavar="P")
_COMMAND = arg("--command", "a command line to run", metavar="CMD", dest="command_line")
_INSTRUCTIONS = text_arg("--instructions", "what it is told", metavar="TEXT")


@commands.in_space("agent add", _NAME, _PROGRAM, _COMMAND, _INSTRUCTIONS)
def add(space: Space, arguments: Arguments) -> Answer:
    """Add an agent that can be given jobs, and trust what it runs."""
    details = (arguments.program, arguments.command_line, arguments.instructions)
    return written(space.profiles.add(arguments.name, *(text or "" for text in details)), "Added")


@commands.in_space("agent list")
def list_all(space: Space, _arguments: Arguments) -> Answer:
    """List the space's agents."""
    found = [_data(space, profile) for profile in space.profiles.list()]
    return listed(found, map(_line, found), "No agents. `agent add` adds one.")


@commands.in_space("agent show", _NAME)
def show(space: Space, arguments: Arguments) -> Answer:
    """Print an agent's profile."""
    data = _data(space, space.profiles.get(arguments.name))
    return Answer(data, f"{_line(data)}\n\n{data['instructions']}".rstrip())


@commands.in_space(
    "agent edit",
    *(_NAME, _PROGRAM, _COMMAND, _INSTRUCTIONS),
    arg("--scope", "what it may decide alone as the team's lead", metavar="TEXT"),
)
def edit(space: Space, arguments: Arguments) -> Answer:
    """Change an agent's profile."""
    outcome = space.profiles.edit(
        arguments.name,
        program=arguments.program,
        command=arguments.command_line,
        instructions=arguments.instructions,
        scope=arguments.scope,
    )
    return written(outcome, "Edited")


@commands.in_space("agent remove", _NAME)
def remove(space: Space, arguments: Arguments) -> Answer:
    """Remove an agent's profile."""
    return written(space.profiles.remove(arguments.name), "Removed")


@commands.in_space("agent trust", _NAME)
def trust(space: Space, arguments: Arguments) -> Answer:
    """Let this machine run a profile that was changed elsewhere."""
    profile = space.profiles.get(arguments.name)
    space.profiles.trust(profile.name, seen=profile.fingerprint)
    return done(profile.name, f"Trusted {profile.name}: {profile.command or profile.program}")


@commands.in_space(
    "agent allow",
    _NAME,
    arg("what", "`secrets`, or another space's name or folder"),
    arg("switch", "on, unless given", nargs="?", choices=("on", "off"), default="on"),
)
def allow(space: Space, arguments: Arguments) -> Answer:
    """Give an agent the space's own secrets, or let it read another space."""
    is_on, what = arguments.switch == "on", arguments.what
    if what == "secrets":
        space.profiles.allow_secrets(arguments.name, is_on)
    elif other := known_spaces.named(what):
        space.profiles.allow_space(arguments.name, other.id, is_on)
    else:
        raise SpaceError("not_found", f"You have no space called {what!r}.")
    return done(arguments.name, f"{arguments.name}: {what} {arguments.switch}.")


def _data(space: Space, profile: Profile) -> dict[str, Any]:
    obstacle = space.profiles.obstacle(profile)
    return fields(profile, "name", "path", "program", "command", "instructions", "scope") | {
        "id": profile.name,
        "trusted": space.profiles.is_trusted(profile),
        "secrets": space.profiles.gets_secrets(profile),
        "spaces": space.profiles.readable_spaces(profile),
        "obstacle": obstacle.message if obstacle else None,
    }


def _line(data: dict[str, Any]) -> str:
    notes = [data["secrets"] and "Gets the space's own secrets.", data["obstacle"]]
    heading = f"{data['name']}  {data['program']}  {data['command']}".rstrip()
    return "\n  ".join([heading, *filter(None, notes)])
