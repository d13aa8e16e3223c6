"""An agent's profile, `agents/NAME.md`: its program in front matter, its instructions below."""

import re
from dataclasses import dataclass

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.store.core.store import Store
from spacekeeper.store.machine.local import fingerprint

FOLDER = "agents"
BUILT_IN = "builtin"
# It is a file's name on every system, and stands among a task's fields.
NAME = re.compile(r"[^\W_][^\x00-\x1f<>:\"/\\|?*,;()\[\]@`]{0,39}(?<![. '])")
_PATH = re.compile(rf"{FOLDER}/({NAME.pattern})\.[mM][dD]")


@dataclass(frozen=True)
class Profile:
    name: str
    path: str
    program: str
    command: str
    instructions: str
    scope: str  # What it may decide alone while it is the team's lead.
    hash: str

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.name, self.program, self.command)

    @property
    def conduct(self) -> str:
        """What a person should know before starting it."""
        if self.program == BUILT_IN:
            return "It only answers from the space’s files."
        if self.program == "command":
            return "It is a command, and asks for no approvals."
        return "It asks for approvals as its program is set to."

    def grant(self, what: str) -> str:
        """What stands for a permission, which ends when the profile runs something else."""
        return f"{self.fingerprint} {what}"

    def readable_spaces(self, store: Store) -> list[str]:
        """The ids of the other spaces that it may fetch from."""
        start, allowed = self.grant("space "), store.local.get("allowed")
        return sorted(grant.removeprefix(start) for grant in allowed if grant.startswith(start))


def all_profiles(store: Store) -> list[Profile]:
    """By name. The file's name is the agent's, as two files cannot share one."""
    profiles = []
    for file in store.cache.files(FOLDER):
        if named := _PATH.fullmatch(file.path):
            document = Document.parse(decode(store.content(file)))
            command = document.get("command")
            program = document.get("program").lower() or ("command" if command else "")
            details = (program, command, document.text, document.get("scope"))
            profiles.append(Profile(named[1], file.path, *details, file.hash))
    return sorted(profiles, key=lambda profile: profile.name.casefold())


def find_profile(store: Store, name: str) -> Profile | None:
    return next((p for p in all_profiles(store) if p.name.casefold() == name.casefold()), None)
