"""Connecting agents to a space."""

from __future__ import annotations

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacekeeper.adapters.agents.catalog import CONNECTABLE, acting_agent, connectable
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import launch
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, done
from spacekeeper.cli.terminal import can_ask, require_consent
from spacekeeper.services.connect import project, registry
from spacekeeper.services.connect.connection import Connection
from spacekeeper.space import Space
from spacekeeper.store.core.actors import Actor

if TYPE_CHECKING:
    from spacekeeper.services.connect.health import ConnectionHealth
    from spacekeeper.services.connect.preview import ConnectPreview

commands = Commands()
_AGENTS = ", ".join(CONNECTABLE)
_PROJECT = arg("--project", "its folder; by default the working one", metavar="DIR", type=Path)


@commands.in_space(
    "connect",
    arg("agent", f"{_AGENTS}; without one, list the connections", nargs="?"),
    _PROJECT,
    flag("--dry-run", "only show what would be written"),
    flag("--yes", "do not ask before writing"),
    flag("--snippet", "print the config for any other MCP client, which AGENT then names"),
)
def connect(space: Space, arguments: Arguments) -> Answer:
    """Give an agent the space in a project, and learn from its jobs there."""
    connections = space.connections
    if arguments.snippet:
        snippet = connections.snippet(*filter(None, [arguments.agent]))
        return Answer(json.loads(snippet), snippet)
    if not arguments.agent:
        return _listing(space)
    preview = connections.preview(arguments.agent, arguments.project or Path.cwd())
    if arguments.dry_run:
        return Answer(preview, _preview_text(preview))
    if can_ask(arguments) and space.actor.is_person:
        require_consent(f"{_preview_text(preview)}\n")
    health = connections.connect(preview.agent, preview.project)
    warnings = [] if health.installed else [f"{health.title} is not installed here yet."]
    if health.per_user and arguments.project:
        warnings.append(f"{health.title} has no projects, so it is connected for all its chats.")
    warnings += preview.warnings
    warnings += (obstacle.message for obstacle in space.model.obstacles())
    written = "".join(f"Wrote {file.path}\n" for file in preview.files if file.change != "none")
    return done(
        health.agent, f"{written}Connected {_health_text(health)}", warnings, **_data(health)
    )


@commands.anywhere(
    "disconnect",
    arg("agent", f"{_AGENTS}; or all", nargs="?"),
    _PROJECT,
    flag("--all", "in every project of the space, or with --project every agent there"),
)
def disconnect(arguments: Arguments) -> Answer:
    """Take out what `connect` added. It works even if the space is gone."""
    if agent := acting_agent():
        Actor.agent(agent).require_person("disconnect an agent")
    removed, warnings, failures = [], list[str](), []
    for connection in _chosen(arguments):
        try:
            warnings += _remove(connection)
            removed.append(fields(connection, "agent", "project"))
        except SpaceError as error:
            failures.append(error)
    lines = [f"Disconnected {each['agent']} in {each['project']}." for each in removed]
    if failures:
        raise SpaceError(failures[0].code, " ".join([*(e.message for e in failures), *lines]))
    text = "\n".join(lines) or "Nothing was connected."
    return done(arguments.agent or "all", text, warnings, removed=removed)


@commands.anywhere(
    "hook",
    arg("event", "start, before-tool, after-tool, turn, end or work"),
    arg("connection", "the connection's folder"),
)
def hook(arguments: Arguments) -> Answer:
    """What a connected agent runs. `connect` writes these commands for you."""
    from spacekeeper.cli.hook import main

    main(arguments.event, arguments.connection)


def _chosen(arguments: Arguments) -> list[Connection]:
    is_all = arguments.all or arguments.agent == "all"
    if not (arguments.agent or is_all):
        raise SpaceError("invalid", f"Name an agent ({_AGENTS}), or pass --all.")
    agent = connectable(arguments.agent).name if arguments.agent not in (None, "all") else None
    root = launch.find_space(arguments)
    if agent and CONNECTABLE[agent].is_per_user:
        found = registry.every()
    elif arguments.project:
        found = registry.of_project(arguments.project.expanduser().resolve())
    else:
        found = [] if is_all else registry.around(Path.cwd())
        if not (found or root):
            raise SpaceError("no_space", "No space was found. Pass --space or --project.")
        found = found or registry.of_space((root or Path()).expanduser().resolve())
    found = [connection for connection in found if agent in (None, connection.agent)]
    if len(found) > 1 and not is_all:
        places = ", ".join(str(connection.project) for connection in found)
        raise SpaceError("ambiguous", f"{agent} is connected in {places}. Pass --project or --all.")
    return found


def _remove(connection: Connection) -> tuple[str, ...]:
    try:
        space = Space.open(connection.space)
    except SpaceError:
        return project.remove(connection)
    with space:
        return space.connections.disconnect(connection.agent, connection.project)


def _listing(space: Space) -> Answer:
    found = space.connections.list()
    installed = [name for name, is_there in space.connections.installed().items() if is_there]
    parts = [*map(_health_text, found)] or ["No agent is connected."]
    parts.append(f"Installed here: {', '.join(installed) or 'none of ' + _AGENTS}.")
    return Answer(list(map(_data, found)), "\n\n".join(parts))


def _data(health: ConnectionHealth) -> dict[str, Any]:
    return fields(health) | {"state": health.state, "last_error": next(iter(health.errors), None)}


def _health_text(health: ConnectionHealth) -> str:
    lines = [
        f"{health.title}{' (untested)' if health.untested else ''} in {health.project}",
        f"Last brief:   {_moment(health.last_brief)}",
        f"Last capture: {_moment(health.last_capture)}",
        f"Skills:       {len(health.skills):,}",
    ]
    if health.per_user:
        lines = [health.title, f"Last used:    {_moment(health.last_used)}"]
        lines += [] if health.last_used else [f"To do:        Restart {health.title}."]
    lines += [
        *(f"Not copied:   {name}, as the agent has its own" for name in health.skipped_skills),
        *(f"Left:         {name}, for the files of yours in it" for name in health.left_skills),
        *(f"Done:         {step.title}" for step in health.approvals if step.done),
        *(f"To do:        {step.how}" for step in health.approvals if not step.done),
        *(f"Error:        {error.message} {error.fix}" for error in health.errors),
    ]
    return "\n  ".join(lines)


def _moment(time: str | None) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}" if time else "none yet"


def _preview_text(preview: ConnectPreview) -> str:
    return "\n\n".join(
        [*(f"{file.heading}:\n{file.adds}" for file in preview.files), preview.summary]
    )
