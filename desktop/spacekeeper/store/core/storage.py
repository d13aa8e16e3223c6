"""The parts of a store, and reading what they have recorded."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from spacekeeper.base.system import disk
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.cache import Cache, Projection, Tracked
from spacekeeper.store.core.change import Edit, Problem, content_hash
from spacekeeper.store.core.event_log import EventLog
from spacekeeper.store.core.history import History
from spacekeeper.store.core.kept import KeptCopies
from spacekeeper.store.core.landing import Lander
from spacekeeper.store.core.machines import Machines
from spacekeeper.store.core.paths import PRIVATE_FOLDER, SETTINGS_FILE
from spacekeeper.store.core.roots import name_of
from spacekeeper.store.core.settings import Settings, as_uuid, first_id
from spacekeeper.store.core.timeline import Timeline
from spacekeeper.store.machine.local import LocalState
from spacekeeper.store.secrets.gate import Gate
from spacekeeper.store.secrets.own import OwnSecrets
from spacekeeper.store.secrets.quarantine import Quarantine


class Storage:
    """A space's or a root's folder, history, cache and secrets. It takes no lock: `Store` does."""

    def __init__(self, root: Path, actor: Actor, tables: Sequence[Projection]) -> None:
        self.root = root
        self.root_name = name_of(root)  # "Agent" or "User"; empty for a space.
        self.actor = actor
        self.private = root / PRIVATE_FOLDER
        self.history = History(self.private / "history")
        self.first_settings = self.history.last_good_settings(root)
        # Secrets and the quarantine are filed under the id, so no edit of the settings moves it.
        self.id = first_id(root) or self.first_settings.id or as_uuid(root.as_uri())
        self.local = LocalState(self.id)
        self.machines = Machines(root, self.local)
        self.own_secrets = OwnSecrets(self.id, self.local)
        self.quarantine = Quarantine(self.id)
        self.cache = Cache(root, tables, self.own_secrets.mask)
        self.timeline = Timeline(self.cache)
        self.kept = KeptCopies(root)
        self.log = EventLog(root, self.cache, self.gate)
        self.lander = Lander(root, self.history, self.cache, self.log)
        self._settings: tuple[str, Settings] | None = None

    def close(self) -> None:
        self.cache.close()
        self.history.close()

    @property
    def settings(self) -> Settings:
        """As history has them, so a broken `space.toml` leaves the last good ones in force."""
        file = self.cache.file(SETTINGS_FILE)
        if file is None:
            return self.history.last_good_settings(self.root)
        if self._settings is None or self._settings[0] != file.hash:
            self._settings = (file.hash, Settings.parse(self.content(file)))
        return self._settings[1]

    def gate(self) -> Gate:
        return Gate(self.id, self.own_secrets, self.local)

    def shown(self, text: str) -> str:
        """Masked as far as can be, for what is shown even while a secret's value is missing."""
        return self.own_secrets.mask(text) if self.own_secrets.missing() else self.gate().mask(text)

    def content(self, file: Tracked) -> bytes:
        """The recorded bytes, never an outside edit that has yet to pass the gate."""
        with suppress(OSError):
            found = disk.read_if_there(self.root / file.path)
            if found is not None and content_hash(found) == file.hash:
                return found
        return self.history.content(file.hash)

    def read(self, path: str) -> bytes | None:
        file = self.cache.file(path)
        return self.content(file) if file else None

    def file_problems(self) -> list[Problem]:
        rows = self.cache.db.execute("SELECT code, path, message FROM problems ORDER BY path")
        return [Problem(*row) for row in rows]

    def alters(self, edit: Edit) -> bool:
        after = Tracked(edit.path, edit.hash, edit.executable) if edit.hash else None
        return self.cache.file(edit.path) != after
