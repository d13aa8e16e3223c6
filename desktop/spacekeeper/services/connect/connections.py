"""`space.connections`: the agents that use this space from a terminal or an editor."""

import builtins
import json
import os
import time
from contextlib import AbstractContextManager
from pathlib import Path

from spacekeeper.adapters.agents.catalog import CONNECTABLE, connectable
from spacekeeper.adapters.agents.connector import our_places, server
from spacekeeper.adapters.agents.executables import is_installed
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import PROGRAM
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.skills.skills import Skills
from spacekeeper.services.connect import git_exclude, installer, project, registry
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.health import ConnectionHealth, health_of
from spacekeeper.services.connect.installer import skills_folder
from spacekeeper.services.connect.preview import ConnectPreview, file_preview
from spacekeeper.services.connect.rounds import Rounds
from spacekeeper.services.connect.skill_copies import SkillCopies
from spacekeeper.services.learning.past_jobs import PastJobs
from spacekeeper.store.core.foundation import is_space
from spacekeeper.store.core.kinds import TRACKED_TOP_NAMES
from spacekeeper.store.core.store import Store

Folder = str | os.PathLike[str]


class Connections:
    def __init__(self, store: Store, skills: Skills, past_jobs: PastJobs) -> None:
        self._store = store
        self._skills = skills
        self._rounds = Rounds(store, skills, past_jobs)

    def installed(self) -> dict[str, bool]:
        return {name: is_installed(program) for name, program in CONNECTABLE.items()}

    def list(self) -> list[ConnectionHealth]:
        return list(map(health_of, registry.of_space(self._store.root)))

    def preview(self, agent: str, folder: Folder) -> ConnectPreview:
        connection, planned = self._plan(agent, folder)
        copies = SkillCopies(self._store, self._skills, skills_folder(connection), agent)
        wanted, exclude = copies.wanted(), git_exclude.list_file(connection.project)
        configs = [file.path.resolve() for file, owned in planned if owned]
        hooks = installer.commands_in({file.path: owned for file, owned in planned})
        program = CONNECTABLE[agent]
        old = [c for c in registry.of_project(connection.project) if c.agent == agent]
        changes_hooks = any(installer.commands_in(installer.added_by(c)) != hooks for c in old)
        return ConnectPreview(
            agent=agent,
            title=program.title,
            project=str(connection.project),
            installed=is_installed(program),
            files=tuple(map(file_preview, planned)),
            skills_folder=str(copies.folder.folder),
            skills=tuple(name for name in wanted if not copies.folder.is_foreign(name)),
            skipped_skills=tuple(filter(copies.folder.is_foreign, wanted)),
            git_exclude=str(exclude) if exclude else None,
            tracked=tuple(map(str, git_exclude.tracked(connection.project, configs))),
            asks_again=changes_hooks and program.connector.approves_hooks,
        )

    def connect(self, agent: str, folder: Folder) -> ConnectionHealth:
        """Running it again mends what is missing, and changes nothing else."""
        self._store.actor.require_person("connect an agent")
        with self._store.writing():
            with registry.lock():
                connection, planned = self._plan(agent, folder)
                is_new = not connection.folder.is_dir()
                connection = installer.install(connection, planned)
                # The project's other agents follow a space that has moved.
                for other in registry.of_project(connection.project):
                    if other.space != connection.space:
                        installer.install(*self._plan(other.agent, folder))
            try:
                project.keep_out_of_git(connection.project)
            except (SpaceError, OSError):
                if is_new:
                    project.remove(connection)
                raise
            Projects(self._store).of(connection.project)  # From now on it is known by its name.
            self._rounds.sync_skills(connection)
            self._rounds.look_at_notes(connection, proposes=False)
        return health_of(connection)

    def disconnect(self, agent: str, folder: Folder) -> tuple[str, ...]:
        """Answers with warnings. Queued jobs and edited skills are taken in first."""
        self._store.actor.require_person("disconnect an agent")
        place = Path(folder).expanduser().resolve()
        for connection in registry.of_space(self._store.root):
            if (connection.agent, connection.project) == (agent, place):
                if self._store.read_only:
                    return project.remove(connection)
                if connection.queued():
                    self._store.gate()  # Its jobs would be lost while a secret's value is missing.
                with self._store.writing():
                    self._rounds.take_in(connection)
                    self._rounds.sync_skills(connection)
                    return project.remove(connection)
        raise SpaceError("not_found", f"{connectable(agent).title} is not connected in {place}.")

    def snippet(self, client: str = "mcp-client") -> str:
        """For any other MCP client. Its proposals are signed with `client`."""
        entry = server(self._store.root, client)
        return json.dumps({"mcpServers": {MCP_SERVER: entry}}, indent=2, ensure_ascii=False)

    def look_for_missed_jobs(self) -> None:
        """In the detached worker."""
        connections = registry.of_space(self._store.root)
        for connection in connections:
            connection.enqueue("look")
        if connections:
            connections[0].wake_worker()

    def round(self) -> AbstractContextManager[builtins.list[Connection]]:
        """What the hooks have queued is taken in before the block, and Claude's notes after."""
        self._store.gate()  # While a secret's value is missing, the queue stays as it is.
        return self._rounds.run()

    def refresh_skills(self) -> None:
        self._rounds.refresh_skills()

    def _plan(
        self, agent: str, folder: Folder
    ) -> tuple[Connection, builtins.list[installer.PlannedConfig]]:
        program, place = connectable(agent), Path(folder).expanduser().resolve()
        self._require_free(place)
        old = next((c for c in registry.of_project(place) if c.agent == agent), None)
        record = {
            "agent": agent,
            "project": str(place),
            "space": str(self._store.root),
            "program": PROGRAM[0],
            "environment": our_places(),
            "longest_brief": program.connector.longest_brief,
        }
        connection = Connection(registry.name_for(agent, place), record)
        had = installer.added_by(old) if old else {}
        wanted = installer.connector_of(connection).additions()
        has_same_hooks = installer.commands_in(had) == installer.commands_in(wanted)
        is_same = old and record.items() <= old.record.items() and has_same_hooks
        record["since"] = old.record["since"] if old else time.time()
        record["written"] = old.record["written"] if old and is_same else time.time()
        return connection, installer.plan(had, wanted)

    def _require_free(self, place: Path) -> None:
        root = self._store.root
        if not place.is_dir():
            raise SpaceError("not_found", f"{place} is not a folder.")
        if not is_utf8(f"{place}{root}"):
            raise SpaceError("not_utf8", "A config file cannot hold a path that is not UTF-8.")
        if any(place.is_relative_to(root / name) for name in (*TRACKED_TOP_NAMES, ".space")):
            raise SpaceError("invalid_path", f"{place} is one of the space's own folders.")
        for other in registry.of_project(place):
            if other.space != root and is_space(other.space):
                raise SpaceError(
                    "exists",
                    f"{place} is connected to the space in {other.space}, and a project has one "
                    "space. Disconnect it there first.",
                )
