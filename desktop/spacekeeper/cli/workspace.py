"""The `file` commands, and those that span spaces."""

from spacekeeper.adapters.agents.catalog import acting_agent
from spacekeeper.base.errors import SpaceError
from spacekeeper.cli.arguments import arg, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, listed, written
from spacekeeper.cli.spaces import path_in
from spacekeeper.space import Space
from spacekeeper.store.care import known_spaces

commands = Commands()
_PATH = arg("path", "in the space, or under Agent/, User/ or Spaces/NAME/")
_REASON = arg("--reason", "why, for the log", default="")


@commands.in_space("file list", arg("folder", "by default all", nargs="?"))
def list_files(space: Space, arguments: Arguments) -> Answer:
    """List the files that history holds."""
    given = path_in(space, arguments.folder or "")
    holder, folder = space.holder_of("" if given == "." else given)
    prefix = "" if holder is space else given.removesuffix(folder).rstrip("/") + "/"
    files = [file._replace(path=prefix + file.path) for file in holder.documents.list(folder)]
    return Answer(files, "\n".join(f.path for f in files) or "No files.")


@commands.in_space(
    "file show",
    _PATH,
    arg("--revision", "as this revision left it", default=""),
    arg("--at", "as it was then, such as 2026-03-02T14:30", metavar="TIME", default=""),
)
def show_file(space: Space, arguments: Arguments) -> Answer:
    """Print a text file."""
    given = path_in(space, arguments.path)
    holder, path = space.holder_of(given)
    found = holder.documents.read(path, revision=arguments.revision, at=arguments.at)
    if (text := found.text) is None:
        raise SpaceError("not_utf8", f"{given} is not text.")
    return Answer({"path": given, "hash": found.hash, "text": text}, text.removesuffix("\n"))


@commands.in_space(
    "file write",
    _PATH,
    text_arg("text", "the whole text"),
    arg("--base", "refuse unless the file still has this hash", metavar="HASH"),
    _REASON,
)
def write_file(space: Space, arguments: Arguments) -> Answer:
    """Write a file. Where the rules ask for review, an agent's becomes a proposal."""
    holder, path = space.holder_of(path_in(space, arguments.path))
    text, base, reason = arguments.text, arguments.base, arguments.reason
    return written(holder.documents.write(path, text, base=base, reason=reason), "Wrote")


@commands.in_space("file move", _PATH, arg("to", "its new path"), _REASON)
def move_file(space: Space, arguments: Arguments) -> Answer:
    """Rename a file or a folder, keeping its history."""
    holder, path = space.holder_of(path_in(space, arguments.path))
    target, new_path = space.holder_of(arguments.to)
    if target is not holder:
        raise SpaceError("invalid", "A file stays in its space or root. See `memory move`.")
    return written(holder.documents.move(path, new_path, reason=arguments.reason), "Moved to")


@commands.in_space("file delete", _PATH, _REASON)
def delete_file(space: Space, arguments: Arguments) -> Answer:
    """Delete a file or a folder. `undo` brings it back."""
    holder, path = space.holder_of(path_in(space, arguments.path))
    return written(holder.documents.delete(path, reason=arguments.reason), "Deleted")


@commands.anywhere("spaces")
def list_spaces(_arguments: Arguments) -> Answer:
    """List every space that you have."""
    if acting_agent():
        raise SpaceError("refused", "Only a person can list every space.")
    found = [
        {"id": space.id, "name": space.name, "path": f"Spaces/{name}", "folder": str(space.folder)}
        for name, space in known_spaces.by_short_name().items()
    ]
    lines = (f"{space['name']}  {space['path']}  {space['folder']}" for space in found)
    return listed(found, lines, "No spaces. `init` makes one.")


@commands.in_space(
    "fetch",
    arg("other", "the other space's name", metavar="SPACE"),
    arg("path", "a file, or a folder to list; by default all", nargs="?"),
    arg("--line", "begin at this line", metavar="N", type=int, default=1),
)
def fetch(space: Space, arguments: Arguments) -> Answer:
    """Read another space as a job may. An agent needs `agent allow` for it."""
    found = space.workspace.fetch(arguments.other, arguments.path or "", arguments.line)
    if isinstance(found, list):
        return Answer([{"path": path} for path in found], "\n".join(found) or "No files.")
    return Answer(found, found.text.rstrip("\n"), (found.note,) if found.note else ())
