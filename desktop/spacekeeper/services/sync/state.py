"""What this machine remembers between syncs. History alone decides what is sent and taken."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_derived
from spacekeeper.services.sync.remote import folder_of
from spacekeeper.store.core.git_tree import TreeFile
from spacekeeper.store.core.kinds import branch_of
from spacekeeper.store.core.store import Store

OUR_SECRET = "our_secret"  # The code of a file that is held for what this machine's version holds.


class Level(NamedTuple):
    """Where a branch and the remote's last held the same Changes."""

    change: str
    local: str
    remote: str


class HeldDifference(NamedTuple):
    """A file in which this machine and the remote knowingly differ."""

    base: TreeFile | None  # The last version that both had.
    vouched: TreeFile | None  # The remote's last version that Spacekeeper wrote.
    code: str = ""  # Why the remote's is refused. Without one, ours is yet to be sent.
    message: str = ""


@dataclass
class State:
    url: str
    levels: dict[str, Level] = field(default_factory=dict)
    seen: dict[str, str] = field(default_factory=dict)  # The remote's newest commits.
    held: dict[str, HeldDifference] = field(default_factory=dict)
    transcripts: dict[str, list[str]] = field(default_factory=dict)
    synced: str = ""  # When everything was last exchanged.
    agreed: bool = False  # A person has synced with this remote.
    tried: float = 0
    tried_record: str = ""  # The record's head at the last attempt to send it.
    errors: dict[str, list[str]] = field(default_factory=dict)  # A code and a message by branch.

    @classmethod
    def load(cls, store: Store, url: str) -> "State":
        state = read_derived(folder_of(store) / "state.json", cls._from_json)
        return state if state and state.url == url else cls(url)

    @classmethod
    def _from_json(cls, stored: Any) -> "State":
        state = cls(**stored)
        state.levels = {branch: Level(*level) for branch, level in state.levels.items()}
        state.held = {
            path: HeldDifference(
                base and TreeFile(*base), vouched and TreeFile(*vouched), code, message
            )
            for path, (base, vouched, code, message) in state.held.items()
        }
        return state

    def save(self, store: Store) -> None:
        write_atomically(folder_of(store) / "state.json", json.dumps(asdict(self)).encode())

    def is_level(self, branch: str, head: str | None) -> bool:
        if any(not why.code and branch_of(path) == branch for path, why in self.held.items()):
            return False
        return (self.levels[branch].local if branch in self.levels else None) == head

    @property
    def is_agreed(self) -> bool:
        """Until then nothing is sent but by a person, who is shown what will go."""
        return self.agreed or bool(self.synced)

    def note_synced(self) -> None:
        self.synced = clock.timestamp_now()

    def note_attempt(self, record_head: str) -> None:
        self.tried, self.tried_record = clock.seconds(), record_head
