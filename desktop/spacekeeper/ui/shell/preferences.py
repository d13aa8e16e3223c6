"""What the app remembers for this user, whichever space is open."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from spacekeeper.base.system import home
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_derived, strings
from spacekeeper.ui.theme import Mode

_MOST_RECENT = 8
# By page, what it had open. The last page is the one that was showing.
LeftOpen = dict[str, list[str]]


@dataclass(frozen=True)
class Preferences:
    appearance: Mode = "system"
    recent: tuple[str, ...] = ()  # Spaces' folders, the last opened first.
    notifies: bool = True
    stays_in_tray: bool = False
    geometry: str = ""
    left_open: dict[str, LeftOpen] = field(default_factory=dict)  # By a recent space's folder.

    @classmethod
    def load(cls) -> "Preferences":
        return read_derived(_file(), cls._from_json) or cls()

    @classmethod
    def _from_json(cls, saved: Any) -> "Preferences":
        known = {part.name: saved[part.name] for part in fields(cls) if part.name in saved}
        return replace(cls(**known), recent=tuple(strings(saved.get("recent", []))))

    def save(self) -> None:
        write_atomically(_file(), json.dumps(asdict(self), indent=2).encode())

    def having_opened(self, folder: Path) -> "Preferences":
        recent = tuple(dict.fromkeys((str(folder), *self.recent)))[:_MOST_RECENT]
        return replace(self, recent=recent)

    def having_left(self, folder: Path, left_open: LeftOpen) -> "Preferences":
        kept = {other: pages for other, pages in self.left_open.items() if other in self.recent}
        return replace(self, left_open=kept | {str(folder): left_open})


def _file() -> Path:
    return home.data_folder() / "window.json"
