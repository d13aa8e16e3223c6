"""What the connections of one project share: its skills' copies, and git's local list."""

from pathlib import Path

from spacekeeper.connect import git_exclude, installing, registry
from spacekeeper.connect.connection import Connection
from spacekeeper.connect.copy_folder import CopyFolder
from spacekeeper.connect.setups import skills_folder
from spacekeeper.errors import SpaceError


def sharing_skills(connection: Connection) -> list[Connection]:
    """Itself included."""
    return [c for c in registry.every() if skills_folder(c) == skills_folder(connection)]


def keep_out_of_git(project: Path) -> None:
    connections = registry.of_project(project)
    paths = {Path(path) for connection in connections for path in connection.record["created"]}
    # Gemini CLI will not read a file that git ignores.
    read_by_gemini = {skills_folder(c) for c in connections if c.agent == "gemini-cli"}
    for folder in set(map(skills_folder, connections)) - read_by_gemini:
        paths |= {folder / name for name in CopyFolder(folder).copies}
    git_exclude.exclude(project, paths)


def remove(connection: Connection) -> tuple[str, ...]:
    """It works without the space, and answers with warnings. No edited copy is deleted."""
    with registry.lock():
        planned = installing.plan(installing.added_by(connection), {})
        warnings = _remove_copies(connection) if len(sharing_skills(connection)) == 1 else ()
        installing.uninstall(connection, planned)
        keep_out_of_git(connection.project)
    return warnings


def _remove_copies(connection: Connection) -> tuple[str, ...]:
    folder, left = CopyFolder(skills_folder(connection)), []
    for name in list(folder.copies):
        try:
            is_edited = not folder.is_foreign(name) and bool(folder.edits(name))
        except SpaceError:
            is_edited = True
        if is_edited:
            left.append(f"{folder.folder / name} has edits that the space lacks, and was left.")
            del folder.copies[name]
        else:
            folder.remove(name)
    folder.save()
    return tuple(left)
