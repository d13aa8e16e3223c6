"""What the connections of one project share: its skills' copies, and git's local list."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from spacekeeper.adapters.agents.catalog import CONNECTABLE
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.services.connect import git_exclude, installer, registry
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.copy_folder import CopyFolder
from spacekeeper.services.connect.installer import skills_folder


def sharing_skills(connection: Connection) -> list[Connection]:
    """Itself included."""
    return [c for c in registry.every() if skills_folder(c) == skills_folder(connection)]


def keep_out_of_git(project: Path, coming: Iterable[Path] = ()) -> None:
    """All that its connections have written, and the copies that are `coming`."""
    connections = registry.of_project(project) if project.is_dir() else []
    copies = set(coming)
    for folder in set(map(skills_folder, connections)):
        copies |= {folder / name for name in CopyFolder(folder).copies}
    configs = {path.resolve() for c in connections for path in installer.added_by(c)}
    inside = sorted(copy.relative_to(project) for copy in copies if copy.is_relative_to(project))
    exceptions = "".join(f"!/{path.as_posix()}\n" for path in inside).encode()
    for agent, program in CONNECTABLE.items():
        if not program.connector.exceptions_file:
            continue
        file = project / program.connector.exceptions_file
        if any(connection.agent == agent for connection in connections):
            configs.add(file.resolve())
            if disk.read_if_there(file) != exceptions:
                disk.write_atomically(file, exceptions)
        elif file.is_file():
            file.unlink()
    git_exclude.Exclusion(project).cover(configs | copies)


def require_no_overlooked_edits(connection: Connection) -> None:
    """Git overlooks the whole of a tracked config, so the person's own edit must not go unsaid."""
    overlooked = git_exclude.Exclusion(connection.project).overlooked
    configs = {p: a for p, a in installer.added_by(connection).items() if p.resolve() in overlooked}
    for file, _ in installer.plan(configs, {}):
        staged = git_exclude.as_staged(connection.project, file.path.resolve())
        if staged.split() != (file.content or b"").decode().split():
            message = f"{file.path} differs from git's, which does not see that while connected."
            raise SpaceError("edit_overlooked", message)


def remove(connection: Connection) -> tuple[str, ...]:
    """It works without the space, and answers with warnings. No file of the person's is deleted."""
    with registry.lock():
        planned = installer.plan(installer.added_by(connection), {})
        is_in_project = not connection.record.get("is_per_user")
        is_last = is_in_project and len(sharing_skills(connection)) == 1
        warnings = _remove_copies(connection) if is_last else ()
        installer.uninstall(connection, planned)
        try:
            if is_in_project:
                keep_out_of_git(connection.project)
        except SpaceError as error:
            warnings += (error.message,)
        installer.remove_unused_folders()
    return warnings


def _remove_copies(connection: Connection) -> tuple[str, ...]:
    folder, left = CopyFolder(skills_folder(connection)), []
    for name in list(folder.copies):
        place, is_edited = folder.folder / name, True
        if folder.is_foreign(name):
            del folder.copies[name]
            continue
        with suppress(SpaceError):
            is_edited = bool(folder.edits(name))
        if is_edited:
            del folder.copies[name]
        else:
            folder.remove(name)
        if place.is_dir():
            git_exclude.ignore_whole(place, on=True)
            what = "edits" if is_edited else "files"
            left.append(f"{place} has {what} that the space lacks, and was left. Git ignores it.")
    folder.save()
    return tuple(left)
