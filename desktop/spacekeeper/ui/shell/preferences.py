"""What the app remembers for this user, whichever space is open."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from spacekeeper.store import home
from spacekeeper.store.disk import read_if_there, write_atomically
from spacekeeper.ui.theme import Mode

_MOST_RECENT = 8


@dataclass(frozen=True)
class Preferences:
    appearance: Mode = "system"
    recent: tuple[str, ...] = ()  # Spaces' folders, the last opened first.

    @classmethod
    def load(cls) -> "Preferences":
        try:
            saved = json.loads(read_if_there(_file()) or b"{}")
        except ValueError:
            return cls()
        return cls(saved.get("appearance", "system"), tuple(saved.get("recent", ())))

    def save(self) -> None:
        write_atomically(_file(), json.dumps(asdict(self), indent=2).encode())

    def having_opened(self, folder: Path) -> "Preferences":
        return replace(
            self, recent=tuple(dict.fromkeys((str(folder), *self.recent)))[:_MOST_RECENT]
        )


def _file() -> Path:
    return home.data_folder() / "window.json"
