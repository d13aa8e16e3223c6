"""Who makes a Change."""

import getpass
import json
import os
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state, strings
from spacekeeper.base.text.lines import shorten

ActorKind = Literal["person", "agent", "supervisor", "outside"]
# In place of an id: the agent is at work in a person's own terminal or editor, in no thread.
PERSONAL = "personal"
_LONGEST_NAME = 80
_PROFILE_LOSS = (
    "It held your name and this machine's id. Put back a good copy if you have one; otherwise "
    "give your name again, and take over the routines that ran here."
)


@dataclass(frozen=True)
class Actor:
    kind: ActorKind
    name: str = ""
    id: str = ""
    routine: str = ""  # The one whose run this is.

    @classmethod
    def agent(cls, name: str, routine: str = "", *, is_personal: bool = False) -> "Actor":
        return cls("agent", _clean(name) or "unnamed", PERSONAL if is_personal else "", routine)

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}" if self.name else self.kind

    @property
    def is_person(self) -> bool:
        return self.kind == "person"

    def require_person(self, deed: str) -> None:
        if not self.is_person:
            raise SpaceError("refused", f"Only a person can {deed}; this is {self}.")


SUPERVISOR = Actor("supervisor")
OUTSIDE = Actor("outside")


def job_thread() -> str:
    """The thread of the job that this process runs in; empty if there is none."""
    return os.environ.get("SPACEKEEPER_THREAD", "")


def this_person() -> Actor:
    profile = _profile()
    if name := _clean(os.environ.get("SPACEKEEPER_PERSON", "")):
        # Two names at one account are two people, each with an undo of their own.
        own_id = name == profile["name"]
        return Actor("person", name, profile["id"] if own_id else _derived(profile["id"], name))
    return Actor(
        "person", profile["name"] or profile.get("offered") or _login_name(), profile["id"]
    )


def is_of_this_account(actor: str, actor_id: str) -> bool:
    """Whether a revision's author is a person at this account, under any name."""
    (kind, _, name), own = actor.partition(":"), _profile()["id"]
    return kind == "person" and actor_id in (own, _derived(own, name))


def is_person_named() -> bool:
    return bool(os.environ.get("SPACEKEEPER_PERSON") or _profile()["name"])


def name_person(name: str) -> None:
    if not _clean(name):
        raise SpaceError("invalid", "A name cannot be empty.")
    _save(_profile() | {"name": _clean(name)})


def _git_name() -> str:
    from pygit2 import Config, GitError

    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    chosen = os.environ.get("GIT_CONFIG_GLOBAL")
    for file in [chosen] if chosen else [Path.home() / ".gitconfig", settings / "git" / "config"]:
        with suppress(KeyError, OSError, ValueError, GitError):
            if name := _clean(Config(str(file))["user.name"] or ""):
                return name
    return ""


def _login_name() -> str:
    try:
        return _clean(getpass.getuser())
    except (KeyError, OSError):
        return "someone"


def machine_id() -> str:
    return _profile()["machine"]


def _derived(namespace: str, name: str) -> str:
    return str(uuid.uuid5(uuid.UUID(namespace), name))


def _clean(name: str) -> str:
    # Git ends a name at an angle bracket, and trims this punctuation from its ends.
    return shorten(name.replace("<", " ").replace(">", " "), _LONGEST_NAME).strip(" .,:;\"'\\")


def _profile() -> dict[str, str]:
    found = read_state(home.data_folder() / "person.json", _checked, _PROFILE_LOSS)
    # Git's name is taken once: rosters know a person by name, so it must not follow git's.
    ids = {} if found else {"id": str(uuid.uuid4()), "machine": str(uuid.uuid4())}
    return found or _save(ids | {"name": "", "offered": _git_name()})


def _checked(profile: Any) -> dict[str, str]:
    strings([profile["id"], profile["name"], profile["machine"], profile.get("offered", "")])
    uuid.UUID(profile["id"])
    return dict(profile)


def _save(profile: dict[str, str]) -> dict[str, str]:
    write_atomically(home.data_folder() / "person.json", json.dumps(profile, indent=2).encode())
    return profile
