"""`space.projects`: which project a folder is. A repository is one in every worktree and clone."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.repositories import main_folder, remotes
from spacekeeper.base.system.state_files import read_derived
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.records.memory import table
from spacekeeper.records.memory.record import project_name
from spacekeeper.store.core.store import Store

# The folder that a job works in, for the commands and the server that it starts elsewhere.
FOLDER_VARIABLE = "SPACEKEEPER_PROJECT"
_WORKTREE = re.compile(r"/\.(?:claude/)?worktrees/.*")  # One that is gone says no more than this.
_MOST_CLONES_OF_CLONES = 5


class Projects:
    """A folder keeps the name that it was first given, which this machine remembers."""

    def __init__(self, store: Store) -> None:
        self._store = store.roots.reached_from or store
        self._file = self._store.private / "projects.json"
        self._found: dict[str, str] = {}

    def names(self) -> list[str]:
        """Those that have memories, and those that jobs here have worked in."""
        found = (*self._remembered().values(), *table.projects(self._store.cache.db))
        return sorted({name.casefold(): name for name in found}.values(), key=str.casefold)

    def named(self, given: str) -> str:
        """The project of a folder, or the one of that name. Empty for everywhere."""
        name = project_name(given)
        if known := next((n for n in self.names() if n.casefold() == name.casefold()), ""):
            return known
        folder = Path(os.path.expanduser(given))
        if name and os.path.isdir(folder):
            return self.of(folder.resolve())
        if folder.is_absolute() or given.startswith(("./", "../")):
            raise SpaceError("not_found", f"{given} is not a folder. Give one, or a plain name.")
        return name

    def of(self, folder: str | Path) -> str:
        """Empty for a folder that is no project, such as the person's home."""
        if str(folder) not in self._found:
            top = self._top(str(folder))
            self._found[str(folder)] = self._name_for(top) if top else ""
        return self._found[str(folder)]

    def here(self) -> str:
        """That of the job that this process serves, or of the folder that it runs in."""
        if (named := os.environ.get(FOLDER_VARIABLE)) is not None:
            return self.of(named)
        with suppress(OSError):
            folder = Path.cwd()
            if _repository(folder):
                return self.of(folder)
            remembered = self._remembered()
            above = (remembered.get(str(each)) for each in (folder, *folder.parents))
            return next(filter(None, above), "")
        return ""

    def is_known(self, folder: Path) -> bool:
        return str(folder) in self._remembered()

    def folder_of(self, project: str) -> Path | None:
        """Where it is on this machine."""
        folders = (
            f for f, name in self._remembered().items() if name.casefold() == project.casefold()
        )
        return next(map(Path, filter(os.path.isdir, folders)), None)

    def _top(self, folder: str) -> Path | None:
        if not (os.path.isabs(folder) and is_utf8(folder) and folder.isprintable()):
            return None
        place = Path(
            os.path.realpath(folder if os.path.isdir(folder) else _WORKTREE.sub("", folder))
        )
        if repository := _repository(place):
            return repository
        is_ours = place.is_relative_to(home.data_folder().resolve()) or place == self._store.root
        is_home = Path.home().resolve().is_relative_to(place)
        return None if is_ours or is_home or place.is_relative_to(self._store.private) else place

    def _name_for(self, top: Path) -> str:
        remembered = self._remembered()
        if str(top) not in remembered:
            remembered[str(top)] = self._free_name(top, remembered)
            with suppress(OSError):  # A sandboxed agent cannot, and gets the same name next time.
                if self._store.private.is_dir() and not self._store.read_only:
                    write_atomically(self._file, json.dumps(remembered).encode(), private=True)
        return remembered[str(top)]

    def _free_name(self, top: Path, remembered: dict[str, str]) -> str:
        addresses = _addresses(top)
        others = {f: name for f, name in remembered.items() if _repository(Path(f)) == Path(f)}
        for folder, name in others.items():
            if _compared(addresses) & _compared(_addresses(Path(folder))):
                return name
        *_, owner, plain = ["", *addresses[0].split("/")]
        in_use = {name.casefold(): name for name in table.projects(self._store.cache.db)}
        # Another repository may have the plain name, here or on a teammate's machine.
        longer = project_name(f"{owner}/{plain}")
        is_taken = plain.casefold() in map(str.casefold, others.values()) and _repository(top)
        name = longer if is_taken or longer.casefold() in in_use else project_name(plain)
        return in_use.get(name.casefold(), name)

    def _remembered(self) -> dict[str, str]:
        return read_derived(self._file, lambda stored: dict(stored.items())) or {}


def _repository(folder: Path) -> Path | None:
    """Not one that holds the whole home, as people keep their settings in."""
    with suppress(OSError):
        top = main_folder(folder)
        return top if top and not Path.home().resolve().is_relative_to(top) else None
    return None


def _addresses(top: Path, depth: int = 0) -> list[str]:
    """All that the repository goes by, with what every clone of it shares first."""
    found = []
    for address in remotes(top) if _repository(top) else ():
        source = top / address.removeprefix("file://")
        if depth < _MOST_CLONES_OF_CLONES and os.path.isdir(source / ".git"):
            found += _addresses(source.resolve(), depth + 1)
        else:
            found.append(re.sub(r"^(?:\w+://)?(?:[^/]*@)?", "", address).replace(":", "/"))
    found.append(top.as_posix())
    return [re.sub(r"/?\.git$", "", each.replace("\\", "/").rstrip("/")) for each in found]


def _compared(addresses: list[str]) -> set[str]:
    """Hosts take any letter case, and SSH may need a port that the web does not."""
    return {
        each if os.path.isabs(each) else re.sub(r"^([^/]+)/\d+/(?=.+/)", r"\1/", each.casefold())
        for each in addresses
    }
