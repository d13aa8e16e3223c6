"""Where other people's programs are found, and the environment that they inherit."""

import os
import re
import shutil
import sys
from pathlib import Path

from spacekeeper.adapters.agents.catalog import PROGRAMS, AgentProgram
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.keychain import SECRET_PREFIX

_WITHHELD = (SECRET_PREFIX, "SPACEKEEPER_API_KEY")
# Under the home folder: what installers and Node's version managers add to a shell's PATH.
_USUAL = (
    ".local/bin",
    *(program.installed_in for program in PROGRAMS.values() if program.installed_in),
    *(".npm-global/bin", ".yarn/bin", ".volta/bin", ".bun/bin"),
    *(".asdf/shims", ".local/share/mise/shims"),
    *(".local/share/pnpm", ".local/share/pnpm/bin", "Library/pnpm", "Library/pnpm/bin"),
    *(".nvm/versions/node/*/bin", ".config/nvm/versions/node/*/bin"),
    *(
        f"{fnm}/node-versions/*/installation/bin"
        for fnm in (".local/share/fnm", ".fnm", "Library/Application Support/fnm")
    ),
    "AppData/Roaming/fnm/node-versions/*/installation",
)


def find_program(name: str) -> str | None:
    path = shutil.which(name, path=os.pathsep.join(_folders()))
    return os.path.abspath(path) if path else None


def is_installed(program: AgentProgram) -> bool:
    if program.executable and find_program(program.executable):
        return True
    return program.home.is_installed() if program.is_app else not program.executable


def require_program(name: str) -> str:
    """The path of an agent's executable, by its name in the catalog."""
    program = PROGRAMS[name]
    if path := find_program(program.executable):
        return path
    raise SpaceError(
        "not_installed",
        f"{program.title} is not installed: there is no `{program.executable}` on the PATH. "
        "Install it, or choose another agent.",
    )


def inherited_variables(program: str = "") -> dict[str, str]:
    """Ours without our secrets, and with a PATH on which `program` finds its own `node`."""
    folders, own = _folders(), os.path.dirname(program)
    if own and own not in os.get_exec_path():
        folders.insert(0, own)
    ours = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
    return ours | {"PATH": os.pathsep.join(dict.fromkeys(folders))}


def _folders() -> list[str]:
    """An app that starts from the desktop lacks what a shell adds to its PATH."""
    usual = [
        folder
        for pattern in _USUAL
        for folder in sorted(Path.home().glob(pattern), key=_version, reverse=True)
    ]
    if sys.platform == "darwin":
        usual += [Path("/opt/homebrew/bin"), Path("/usr/local/bin")]
    return [*os.get_exec_path(), *(str(folder) for folder in usual if folder.is_dir())]


def _version(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(folder))]
