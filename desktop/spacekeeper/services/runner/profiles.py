"""`space.profiles`: the agents of a space, and what this person has allowed each."""

import builtins
import unicodedata
from collections.abc import Mapping

from pathvalidate import is_valid_filename

from spacekeeper.adapters.agents.catalog import PROGRAMS, AgentProgram
from spacekeeper.adapters.agents.executables import is_installed
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import one_line
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.profile import (
    BUILT_IN,
    FOLDER,
    NAME,
    Profile,
    all_profiles,
    find_profile,
)
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.bases import require_unchanged
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import changing

_SECRETS = "secrets"


class Profiles:
    def __init__(self, store: Store) -> None:
        self._store = store

    def list(self) -> list[Profile]:
        return all_profiles(self._store)

    def get(self, name: str) -> Profile:
        if profile := find_profile(self._store, name):
            return profile
        names = ", ".join(profile.name for profile in self.list())
        hint = f"This space has {names}." if names else "Add one first."
        raise SpaceError("not_found", f"There is no agent {name!r}. {hint}")

    def add(
        self, name: str, program: str = "", command: str = "", instructions: str = ""
    ) -> Outcome:
        """Adding a profile trusts it."""
        self._store.actor.require_person("add an agent")
        name = unicodedata.normalize("NFC", one_line(name))
        if not NAME.fullmatch(name) or not is_valid_filename(name, platform="universal"):
            raise SpaceError(
                "invalid",
                "An agent's name starts with a letter or a digit, and has up to 40 characters. "
                "It cannot hold brackets, commas or signs such as / : ? @.",
            )
        with changing(self._store, FOLDER):
            if find_profile(self._store, name):
                raise SpaceError("exists", f"There is already an agent called {name}.")
            document = Document.parse("").with_value("name", name)
            program = program or ("command" if command else "")
            document = _with_program(document, program, command).with_text(instructions)
            outcome = self._save(name, f"{FOLDER}/{name}.md", document, "add", "Added")
            self.trust(name)
        return outcome

    def edit(
        self,
        name: str,
        *,
        program: str | None = None,
        command: str | None = None,
        instructions: str | None = None,
        scope: str | None = None,
        bases: Mapping[str, str] | None = None,
    ) -> Outcome:
        """Giving both program and command trusts them; one alone is no consent to the other.

        `bases` has, by part, the hash of the text that its edit began from. A newer one stays.
        """
        with changing(self._store, FOLDER):
            old = self.get(name)
            for part, base in (bases or {}).items():
                require_unchanged(base, getattr(old, part), f"the {part} of {old.name}")
            document = Document.parse(decode_exactly(self._store.read(old.path)))
            if (program, command) != (None, None):
                program = old.program if program is None else program.lower()
                keeps_command = program in PROGRAMS and PROGRAMS[program].needs_command
                kept = old.command if keeps_command else ""
                document = _with_program(document, program, kept if command is None else command)
            if instructions is not None:
                document = document.with_text(instructions)
            if scope is not None:
                document = (
                    document.with_value("scope", scope) if scope else document.without("scope")
                )
            outcome = self._save(old.name, old.path, document, "edit", "Edited")
            if (
                self.is_trusted(old)
                or command is not None
                or (program and not self.get(name).command)
            ):
                self.trust(name)
        return outcome

    def remove(self, name: str) -> Outcome:
        with self._store.writing():
            profile, local = self.get(name), self._store.local
            outcome = self._save(profile.name, profile.path, None, "remove", "Removed")
            for grant in local.get("allowed"):
                if grant.startswith(profile.fingerprint):
                    local.remove("allowed", grant)
        return outcome

    def is_trusted(self, profile: Profile) -> bool:
        return profile.program == BUILT_IN or self._store.local.trusts(profile.fingerprint)

    def trust(self, name: str, *, seen: str | None = None) -> None:
        """With `seen`, the fingerprint that was shown, nothing else gets trusted in its place."""
        self._store.actor.require_person("trust an agent")
        with self._store.writing():
            if seen not in (None, (profile := self.get(name)).fingerprint):
                raise SpaceError("conflict", f"{name} has changed since it was shown. Look again.")
            self._store.local.trust(profile.fingerprint)

    def obstacle(self, profile: Profile) -> SpaceError | None:
        """What keeps it from running on this machine."""
        try:
            kind = _kind(profile.program, profile.command)
        except SpaceError as error:
            return SpaceError(error.code, f"{profile.path}: {error.message}")
        if not roster.is_member(self._store, Actor.agent(profile.name)):
            return SpaceError("not_member", f"{profile.name} is not on the team's roster.")
        if not self.is_trusted(profile):
            return SpaceError(
                "untrusted_agent",
                f"Nobody on this machine has trusted what {profile.name} would run: "
                f"{profile.command or kind.title}",
            )
        if not is_installed(kind):
            return SpaceError("not_installed", f"{kind.title} is not installed on this machine.")
        return None

    def gets_secrets(self, profile: Profile) -> bool:
        return profile.grant(_SECRETS) in self._store.local.get("allowed")

    def allow_secrets(self, name: str, on: bool) -> None:
        """Give its jobs the space's own secrets, as environment variables."""
        self._allow(name, _SECRETS, on)

    def readable_spaces(self, profile: Profile) -> builtins.list[str]:
        return profile.readable_spaces(self._store)

    def allow_space(self, name: str, space_id: str, on: bool) -> None:
        self._allow(name, f"space {space_id}", on)

    def _allow(self, name: str, what: str, on: bool) -> None:
        self._store.actor.require_person("change what an agent is allowed")
        with self._store.writing():
            local = self._store.local
            (local.add if on else local.remove)("allowed", self.get(name).grant(what))

    def _save(self, name: str, path: str, to: Document | None, action: str, verb: str) -> Outcome:
        store = self._store
        # As given, since the quoting in the file could hide a secret from the gate.
        store.gate().check(to.get("command") if to else "", "The command")
        with changing(store) as draft:
            draft.write(path, str(to).encode() if to else None)
            if action != "edit":
                roster.follow_profile(store, draft, name, exists=to is not None)
            return draft.submit(f"agent.{action}", f"{verb} the agent {name}", name)


def _with_program(document: Document, program: str, command: str) -> Document:
    program, command = program.strip().lower(), command.strip()
    _kind(program, command)
    document = document.with_value("program", program)
    return document.with_value("command", command) if command else document.without("command")


def _kind(program: str, command: str) -> AgentProgram:
    if program not in PROGRAMS:
        raise SpaceError("invalid", f"An agent needs a command, or one of: {', '.join(PROGRAMS)}.")
    if PROGRAMS[program].needs_command and not command:
        raise SpaceError("invalid", f"The program {program} needs a command.")
    return PROGRAMS[program]
