"""Where a file that holds a secret goes: outside the space, encrypted as soon as it can be."""

import json
import os
from dataclasses import asdict, dataclass, replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock, home, keychain
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state

_ENCRYPTED_START = b"gAAAAA"


@dataclass(frozen=True)
class QuarantinedFile:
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

    def items(self) -> list[QuarantinedFile]:
        loss = "It described a file in the quarantine. That file is beside it, ending in .bin."
        files = self.folder.glob("*.json")
        found = filter(
            None, (read_state(file, lambda row: QuarantinedFile(**row), loss) for file in files)
        )
        return sorted(found, key=lambda item: item.time)

    def get(self, item_id: str) -> QuarantinedFile:
        for item in self.items():
            if item_id in (item.id, item.path):
                return item
        raise SpaceError("not_found", f"Nothing in the quarantine is called {item_id!r}.")

    def put(
        self, path: str, content: bytes, found: str, *, executable: bool = False
    ) -> QuarantinedFile:
        now = clock.timestamp_now()
        return self._write(
            QuarantinedFile(os.urandom(4).hex(), path, found, now, False, executable), content
        )

    def can_encrypt_more(self) -> bool:
        return any(not item.encrypted for item in self.items()) and keychain.is_available()

    def encrypt_the_rest(self) -> None:
        """Those that went in while the keyring was out of reach. Call it under the lock."""
        for item in self.items():
            if not item.encrypted:
                self._write(item, self.content(item))

    def content(self, item: QuarantinedFile) -> bytes:
        from cryptography.fernet import Fernet, InvalidToken

        sealed = (self.folder / f"{item.id}.bin").read_bytes()
        # A kill between the two writes leaves an encrypted file that is listed as plain.
        if not (item.encrypted or sealed.startswith(_ENCRYPTED_START)):
            return sealed
        try:
            return Fernet(keychain.read(self._key_name) or "").decrypt(sealed)
        except (InvalidToken, ValueError) as error:
            if not item.encrypted:
                return sealed
            message = f"The key that encrypted {item.path} is no longer in the keyring."
            raise SpaceError("key_lost", message) from error

    def discard(self, item: QuarantinedFile) -> None:
        for suffix in (".json", ".bin"):
            (self.folder / f"{item.id}{suffix}").unlink(missing_ok=True)

    def _write(self, item: QuarantinedFile, content: bytes) -> QuarantinedFile:
        from cryptography.fernet import Fernet

        key = self._key()
        item = replace(item, encrypted=bool(key))
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        sealed = Fernet(key).encrypt(content) if key else content
        write_atomically(self.folder / f"{item.id}.bin", sealed, private=True)
        write_atomically(
            self.folder / f"{item.id}.json", json.dumps(asdict(item)).encode(), private=True
        )
        return item

    def _key(self) -> str | None:
        from cryptography.fernet import Fernet

        try:
            if not (key := keychain.read(self._key_name)):
                keychain.write(self._key_name, key := Fernet.generate_key().decode())
        except keychain.NoKeyringError:
            return None
        return key
