"""What set-up has done in a space, so that it can be taken back."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state, strings
from spacekeeper.store.core.paths import PRIVATE_FOLDER

_LOSS = "It listed what set-up did, so that can now be taken back only one connection at a time."


@dataclass
class Done:
    connections: list[str] = field(default_factory=list)  # Each as "agent folder".
    jobs: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)  # Folders.
    unread: list[str] = field(default_factory=list)  # Folders that are read in part.
    model: list[str] = field(default_factory=list)  # The fields of the one before.
    chosen: list[str] = field(default_factory=list)  # Those of the one that it chose.

    @classmethod
    def of(cls, space: Path) -> "Done":
        def build(stored: dict[str, Any]) -> "Done":
            return cls(**{key: strings(values) for key, values in stored.items()})

        return read_state(file_in(space), build, _LOSS) or cls()

    def save(self, space: Path) -> None:
        write_atomically(file_in(space), json.dumps(asdict(self)).encode(), private=True)


def file_in(space: Path) -> Path:
    return space / PRIVATE_FOLDER / "setup.json"
