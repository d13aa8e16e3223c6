"""Where a program is found, and the environment variables that it gets."""

import os
import shutil
import sys
from pathlib import Path

from spacekeeper.agents.programs.base import Assignment
from spacekeeper.errors import SpaceError
from spacekeeper.store.secrets.own import VARIABLE_PREFIX

MCP_SERVER = "spacekeeper"

# A vendor's own variable, such as OPENAI_API_KEY, stays: the agent may log in with it.
_WITHHELD = (VARIABLE_PREFIX, "SPACEKEEPER_API_KEY")
# What our server needs to find itself, this person's data and the keyring.
_FOR_OUR_SERVER = ("SPACEKEEPER_", "XDG_", "DBUS_SESSION_", "PYTHONPATH", "PYTHON_KEYRING_BACKEND")


def find_program(name: str) -> str | None:
    return shutil.which(name, path=_search_path())


def require_program(name: str, title: str) -> str:
    if path := find_program(name):
        return os.path.abspath(path)
    raise SpaceError(
        "not_installed",
        f"{title} is not installed: there is no `{name}` on the PATH. "
        "Install it, or choose another agent.",
    )


def agent_environment(assignment: Assignment) -> dict[str, str]:
    # Some programs believe PWD rather than their working folder.
    place = {"PATH": _search_path(), "PWD": str(assignment.folder)}
    return {**_ours(), **place, **assignment.secrets, **assignment.environment}


def server_environment(assignment: Assignment) -> dict[str, str]:
    """For our MCP server, since some programs pass on almost nothing to theirs."""
    needed = {name: value for name, value in _ours().items() if name.startswith(_FOR_OUR_SERVER)}
    return {**needed, **assignment.environment}


def _ours() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}


def _search_path() -> str:
    """An app that starts from the desktop lacks what installers add to a shell's PATH."""
    usual = [Path.home() / name for name in (".local/bin", ".opencode/bin", ".npm-global/bin")]
    if sys.platform == "darwin":
        usual += [Path("/opt/homebrew/bin"), Path("/usr/local/bin")]
    folders = [*os.get_exec_path(), *(str(folder) for folder in usual if folder.is_dir())]
    return os.pathsep.join(dict.fromkeys(folders))
