"""What this user has decided about a space. It is kept outside, where no edit or sync reaches."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_vital, strings

Topic = Literal[
    "trusted",
    "false_alarms",
    "secret_names",
    "secret_variables",
    "written_at",
    "offered",
    "allowed",
    "announced",
    "answers",
]
_LOSS = (
    "Without it you must name this space's own secrets again, and trust its model, agents, "
    "routines and remote again."
)


def fingerprint(*settings: object) -> str:
    """Of all that decides what a thing does, so that trust in it ends when any of that changes."""
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()


class LocalState:
    """Sets of strings by topic. Change them under the space's lock."""

    def __init__(self, space_id: str) -> None:
        self._file: Path = home.data_folder() / "spaces" / f"{space_id}.json"

    def get(self, topic: Topic) -> set[str]:
        """Nothing, of a damaged file."""
        try:
            return set(self._load().get(topic, ()))
        except SpaceError:
            return set()

    def trusts(self, mark: str) -> bool:
        return mark in self.get("trusted")

    def trust(self, *marks: str, in_place_of: str = "") -> None:
        self._set("trusted", (self.get("trusted") - {in_place_of}) | set(marks))

    def require_sound(self) -> None:
        self._load()

    def add(self, topic: Topic, *values: str) -> None:
        self._set(topic, self.get(topic) | set(values))

    def remove(self, topic: Topic, value: str) -> None:
        self._set(topic, self.get(topic) - {value})

    def _set(self, topic: Topic, values: set[str]) -> None:
        state = self._load()
        if state.get(topic, []) != sorted(values):
            content = json.dumps(state | {topic: sorted(values)}, indent=2).encode()
            write_atomically(self._file, content, private=True)

    def _load(self) -> dict[str, list[str]]:
        return read_vital(self._file, _topics, _LOSS) or {}


def _topics(state: Any) -> dict[str, list[str]]:
    return {topic: strings(values) for topic, values in state.items()}
