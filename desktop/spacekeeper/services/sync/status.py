"""How this machine stands to its remote, from what is known here."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spacekeeper.services.sync.remote import DAMAGED, remote_of
from spacekeeper.store.core.change import Problem
from spacekeeper.store.core.history import BRANCHES
from spacekeeper.store.core.kinds import branch_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.survey import printable

if TYPE_CHECKING:
    from spacekeeper.services.sync.state import State

# Unlike being offline, these do not pass by themselves.
_LASTING = ("rewritten", "another_space", "not_private", "read_only", "damaged")
_UNREACHABLE = (
    "Could not resolve|(Failed|unable|Could.{0,3}n.t) (to )?connect|Connection (refused|timed out)"
    "|unreachable|No route to host|does not appear to be a git repository"
)


@dataclass(frozen=True)
class SyncStatus:
    url: str = ""  # Empty without a remote.
    is_trusted: bool = False
    transcripts: bool = False
    synced: str = ""  # When all that the remote had was last taken in.
    unsent: tuple[str, ...] = ()  # The branches with changes that the remote lacks.
    error_code: str = ""
    error: str = ""
    refused: tuple[Problem, ...] = ()
    is_agreed: bool = False  # A person has synced with this remote.
    is_manual: bool = False  # By a person's choice.
    is_automatic: bool = False  # Nothing keeps it from syncing by itself.
    warning: str = ""  # How old the record is, unless it is fresh.

    @property
    def needs_a_person(self) -> bool:
        return self.error_code in _LASTING

    @property
    def is_offline(self) -> bool:
        return self.error_code == "timeout" or bool(re.search(_UNREACHABLE, self.error))

    @property
    def delivery(self) -> str:
        """What has become of this machine's latest change. Empty without a remote."""
        if not (self.url and self.unsent):
            return "It has been sent." if self.url else ""
        if not self.is_automatic:
            return "It is not sent until you sync."
        return (
            "It is not sent yet, as sync is failing." if self.error else "It is sent in a moment."
        )

    @property
    def word(self) -> str:
        """“Synced” only while nothing is known to wait, here or on the remote."""
        if self.error:
            return "Offline" if self.is_offline else "Failed"
        if not self.url:
            return ""
        if not self.is_automatic:
            return "Manual" if self.is_manual and not self.unsent else "Not sent"
        if self.unsent:
            return "Sending…"
        if any(problem.code != "untracked" for problem in self.refused):
            return "In part"
        return "Checking…" if self.warning else "Synced"


def status_of(store: Store) -> SyncStatus:
    if (remote := remote_of(store)) is None:
        return SyncStatus()
    if not remote.url:
        return SyncStatus(error_code="damaged", error=DAMAGED)
    from spacekeeper.services.sync.state import State
    from spacekeeper.store.core.contact import last_contact

    state, heads = State.load(store, remote.url), store.history.heads()
    behind = (b for b in BRANCHES if not state.is_level(b, heads.get(b)))
    code, error = next((state.errors[b] for b in BRANCHES if b in state.errors), ("", ""))
    held, is_trusted = sorted(state.held.items()), remote.is_trusted(store)
    contact = last_contact(store.root) if state.synced else None
    is_manual = remote.is_manual or os.environ.get("SPACEKEEPER_SYNC") == "manual"
    return SyncStatus(
        url=remote.url,
        is_trusted=is_trusted,
        transcripts=remote.transcripts,
        synced=contact.heard if contact else state.synced,
        unsent=tuple(b for b in behind if b != "space" or not _has_only_private(store, state)),
        error_code=code,
        error=error,
        refused=tuple(Problem(h.code, printable(path), h.message) for path, h in held if h.code),
        is_agreed=state.is_agreed,
        is_manual=is_manual,
        # To have synced the record alone is no consent to sending the rest.
        is_automatic=bool(state.synced) and is_trusted and not (is_manual or store.read_only),
        warning=contact.warning if contact else "",
    )


def _has_only_private(store: Store, state: "State") -> bool:
    """Whether all that happened since the last sync was to files that stay here."""
    from spacekeeper.services.sync.privacy import Privacy

    level = state.levels.get("space")
    if not (level and (number := store.timeline.number_of(level.change))) or state.held:
        return False
    paths = [p for p in store.timeline.paths_since(number) if branch_of(p) == "space"]
    if not paths or not all(p.startswith(("runs/", "proposals/")) for p in paths):
        return False
    # A file that is gone may be on the remote, which is not asked here.
    privacy = Privacy(store, lambda path: False)
    return all(store.cache.file(path) and privacy.keeps(path) for path in paths)
