"""Where a file that holds a secret goes: outside the space, encrypted if there is a keyring."""

import json
import os
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from spacekeeper.errors import SpaceError
from spacekeeper.store import home, keychain
from spacekeeper.store.disk import write_atomically
from spacekeeper.store.history import timestamp


@dataclass(frozen=True)
class Held:
    id: str
    path: str
    found: str  # Kinds and lines.
    time: str
    encrypted: bool
    executable: bool = False


class Quarantine:
    def __init__(self, space_id: str) -> None:
        self.folder = home.data_folder() / "quarantine" / space_id
        self._key_name = f"quarantine/{space_id}"

    def items(self) -> list[Held]:
        found = (Held(**json.loads(file.read_bytes())) for file in self.folder.glob("*.json"))
        return sorted(found, key=lambda item: item.time)

    def get(self, item_id: str) -> Held:
        for item in self.items():
            if item_id in (item.id, item.path):
                return item
        raise SpaceError("not_found", f"Nothing in the quarantine is called {item_id!r}.")

    def put(self, path: str, content: bytes, found: str, *, executable: bool = False) -> Held:
        from cryptography.fernet import Fernet

        try:
            if not (key := keychain.read(self._key_name)):
                keychain.write(self._key_name, key := Fernet.generate_key().decode())
        except keychain.NoKeyringError:
            key = None
        now = timestamp(datetime.now(UTC))
        item = Held(os.urandom(4).hex(), path, found, now, bool(key), executable)
        sealed = Fernet(key).encrypt(content) if key else content
        write_atomically(self.folder / f"{item.id}.bin", sealed, private=True)
        write_atomically(
            self.folder / f"{item.id}.json", json.dumps(asdict(item)).encode(), private=True
        )
        return item

    def content(self, item: Held) -> bytes:
        from cryptography.fernet import Fernet, InvalidToken

        sealed = (self.folder / f"{item.id}.bin").read_bytes()
        if not item.encrypted:
            return sealed
        try:
            return Fernet(keychain.read(self._key_name) or "").decrypt(sealed)
        except (InvalidToken, ValueError) as error:
            message = f"The key that encrypted {item.path} is no longer in the keyring."
            raise SpaceError("key_lost", message) from error

    def discard(self, item: Held) -> None:
        for suffix in (".json", ".bin"):
            (self.folder / f"{item.id}{suffix}").unlink(missing_ok=True)
