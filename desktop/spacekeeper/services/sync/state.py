"""What this machine remembers between syncs. History alone decides what is sent and taken."""

import json
from collections.abc import Container, Iterable
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.base.system.disk import read_if_there, write_atomically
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
    synced: str = ""  # Set once a person has synced everything. A `Contact` has later times.
    agreed: bool = False  # A person has synced with this remote.
    failures: int = 0  # In a row.
    failed: float = 0  # When the last of them was.
    errors: dict[str, list[str]] = field(default_factory=dict)  # A code and a message by branch.

    @classmethod
    def load(cls, store: Store, url: str) -> "State":
        state = read_derived(folder_of(store) / "state.json", cls._from_json)
        return state if state and state.url == url else cls(url)

    @classmethod
    def _from_json(cls, stored: Any) -> "State":
        known = {each.name for each in fields(cls)}
        state = cls(**{name: value for name, value in stored.items() if name in known})
        state.levels = {branch: Level(*level) for branch, level in state.levels.items()}
        state.held = {
            path: HeldDifference(
                base and TreeFile(*base), vouched and TreeFile(*vouched), code, message
            )
            for path, (base, vouched, code, message) in state.held.items()
        }
        return state

    def save(self, store: Store) -> None:
        """Only if it has changed, since the window then reads its status again."""
        file, content = folder_of(store) / "state.json", json.dumps(asdict(self)).encode()
        if read_if_there(file) != content:
            write_atomically(file, content)

    def is_level(self, branch: str, head: str | None) -> bool:
        if any(not why.code and branch_of(path) == branch for path, why in self.held.items()):
            return False
        return (self.levels[branch].local if branch in self.levels else None) == head

    @property
    def is_agreed(self) -> bool:
        """Until then nothing is sent but by a person, who is shown what will go."""
        return self.agreed or bool(self.synced)

    def note_failure(self, branches: Iterable[str], code: str, message: str) -> None:
        self.errors |= {branch: [code, message] for branch in branches}
        self.failures, self.failed = self.failures + 1, clock.seconds()

    def note_success(self, branches: Container[str]) -> None:
        self.errors = {b: said for b, said in self.errors.items() if b not in branches}
        self.failures = 0
