"""Writing a connection into an agent's config files, and taking it out again."""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.adapters.agents.configs.addition import Addition, commands_of, value_at
from spacekeeper.adapters.agents.configs.config_file import ConfigFile
from spacekeeper.adapters.agents.connector import Additions, Connector
from spacekeeper.adapters.agents.hook_command import never_fails
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import PROGRAM
from spacekeeper.base.system import disk
from spacekeeper.base.system.state_files import read_state, strings
from spacekeeper.services.connect import registry
from spacekeeper.services.connect.connection import RECORD, Connection


class PlannedConfig(NamedTuple):
    file: ConfigFile
    owned: list[Addition]  # Without what the person had put there before.


def connector_of(connection: Connection) -> Connector:
    return PROGRAMS[connection.agent].connector(
        agent=connection.agent,
        project=connection.project,
        space=connection.space,
        folder=connection.folder,
    )


def skills_folder(connection: Connection) -> Path:
    """Resolved, as people link one agent's folder to another's."""
    return (connection.project / PROGRAMS[connection.agent].skills_folder).resolve()


def added_by(connection: Connection) -> Additions:
    files = connection.record.get("files", {})
    return {Path(path): [Addition(*fields) for fields in files[path]] for path in files}


def commands_in(additions: Additions) -> set[str]:
    return {
        c for each in additions.values() for addition in each for c in commands_of(addition.value)
    }


def plan(old: Additions, new: Additions) -> list[PlannedConfig]:
    """What stays the same keeps its place, as an agent may know an approved hook by that."""
    notes, planned = _made()["files"], []
    for path in new | old:
        file = ConfigFile(path, notes.get(str(path)))
        had, wanted = old.get(path, []), new.get(path, [])
        had = [_reworded(file, addition, wanted) for addition in had]
        for addition in reversed(had):
            if addition not in wanted:
                file.remove(addition)
        owned = [a for a in wanted if file.add(a) or a in had or _is_left_by_us(file, a)]
        planned.append(PlannedConfig(file, owned))
    return planned


def upgrade(connection: Connection) -> None:
    """Bring an earlier version's hooks up to date. What a person took out stays out.

    An agent that would skip a changed hook keeps its own until the next Connect.
    """
    had, connector = added_by(connection), connector_of(connection)
    wanted = connector.additions()
    known = {event for event, _ in _hooks_in(had)}
    is_current = all(map(never_fails, commands_in(had))) and _hooks_in(had) >= _hooks_in(wanted)
    if connector.approves_hooks or (is_current and _has_own_files(connector)):
        return
    notes, planned = _made()["files"], []
    for path, additions in had.items():
        file = ConfigFile(path, notes.get(str(path)))
        owned = [_reworded(file, addition, wanted.get(path, [])) for addition in additions]
        exceptions = (a for a in wanted.get(path, []) if a.value == connector.exceptions_file)
        new_hooks = (
            a for a in wanted.get(path, []) if commands_of(a.value) and a.keys[-1] not in known
        )
        owned += filter(file.add, (*exceptions, *new_hooks))
        planned.append(PlannedConfig(file, owned))
    install(Connection(connection.folder, connection.record | {"program": PROGRAM[0]}), planned)


def _hooks_in(additions: Additions) -> set[tuple[str, str]]:
    """Each one's event, and the tools that it is for."""
    hooks = (a for each in additions.values() for a in each if commands_of(a.value))
    return {(hook.keys[-1], hook.value.get("matcher", "")) for hook in hooks}


def _has_own_files(connector: Connector) -> bool:
    files = connector.own_files().items()
    return all(disk.read_if_there(path) == text.encode() for path, text in files)


def _reworded(file: ConfigFile, old: Addition, wanted: list[Addition]) -> Addition:
    """A hook gets its new command where it stands, with all else that a person changed in it."""
    new = next((each.value for each in wanted if each.keys == old.keys), None)
    for before, after in zip(commands_of(old.value), commands_of(new), strict=False):
        file.swap(before, after)
        if new and "matcher" in old.value:
            file.swap(old.value["matcher"], new["matcher"])
            old = old._replace(value=old.value | {"matcher": new["matcher"]})
        hook = old.value["hooks"][0] | {"command": after}
        return old._replace(value=old.value | {"hooks": [hook]})
    return old


def install(connection: Connection, planned: list[PlannedConfig]) -> Connection:
    """Call it under the registry's lock. If a file cannot be written, none is changed."""
    record_file = connection.folder / f"{RECORD}.json"
    earlier = disk.read_if_there(record_file)
    record = connection.record | {
        "files": {str(file.path): owned for file, owned in planned if owned},
    }
    made = _made()
    places = [skills_folder(connection), *(file.path.parent for file, _ in planned)]
    missing = {str(f) for place in places for f in (place, *place.parents) if not f.exists()}
    made["folders"] = sorted({*made["folders"], *missing})
    # The record comes first, so that after a crash Disconnect still knows what to take out.
    connection.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _save(record_file, record)
    for path, text in connector_of(connection).own_files().items():
        disk.write_atomically(path, text.encode())
    try:
        _save_all([file for file, _ in planned], made)
    except (OSError, SpaceError):
        if earlier:
            disk.write_atomically(record_file, earlier)
        else:
            shutil.rmtree(connection.folder)
        raise
    return Connection(connection.folder)


def uninstall(connection: Connection, planned: list[PlannedConfig]) -> None:
    _save_all([file for file, _ in planned], _made())
    shutil.rmtree(connection.folder)


def remove_unused_folders() -> None:
    made, others = _made(), registry.every()
    in_use = {str(path) for other in others for path in added_by(other)}
    needed = {f for other in others for f in (skills_folder(other), *skills_folder(other).parents)}
    for folder in sorted(made["folders"], reverse=True):
        with suppress(OSError):
            if Path(folder) not in needed:
                os.rmdir(folder)
    folders = [f for f in made["folders"] if os.path.isdir(f) or Path(f) in needed]
    files = {path: notes for path, notes in made["files"].items() if path in in_use}
    _save(_made_file(), {"files": files, "folders": folders})


def _save_all(files: Iterable[ConfigFile], made: dict[str, Any]) -> None:
    notes = made["files"] | {str(file.path): file.notes for file in files}
    _save(_made_file(), made | {"files": notes})
    try:
        for file in files:
            file.save()
    except (OSError, SpaceError):
        for file in files:
            file.restore()
        _save(_made_file(), made)
        raise


def _is_left_by_us(file: ConfigFile, addition: Addition) -> bool:
    """For what is there without a record, as after this user's data was deleted."""
    if addition.kind == "entry" and value_at(file.data, addition.keys) != addition.value:
        raise SpaceError(
            "exists",
            f"{file.path} already has another server named {addition.keys[-1]}, so it was left "
            "alone. Take that entry out or rename it, then connect again.",
        )
    return addition.kind == "entry" or registry.folder().name in json.dumps(addition.value)


def _made() -> dict[str, Any]:
    """The files, folders and containers that we made. Connections can share them."""
    loss = "It listed the files that Connect made, so Disconnect may leave empty ones behind."
    return read_state(_made_file(), _checked_made, loss) or {"files": {}, "folders": []}


def _checked_made(made: dict[str, Any]) -> dict[str, Any]:
    return made | {"files": dict(made["files"]), "folders": strings(made["folders"])}


def _made_file() -> Path:
    return registry.folder() / "made.json"


def _save(file: Path, data: dict[str, Any]) -> None:
    disk.write_atomically(file, json.dumps(data, indent=1).encode(), private=True)
