"""A keyring in the temporary home, so that a test and the processes it starts share one."""

import hashlib
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import PasswordDeleteError


class FileKeyring(KeyringBackend):
    priority = 1

    def _file(self, service, name):
        folder = Path.home() / "test-keyring"
        folder.mkdir(exist_ok=True)
        return folder / hashlib.sha256(f"{service}/{name}".encode()).hexdigest()

    def get_password(self, service, name):
        file = self._file(service, name)
        return bytes.fromhex(file.read_text()).decode() if file.exists() else None

    def set_password(self, service, name, password):
        self._file(service, name).write_text(password.encode().hex())

    def delete_password(self, service, name):
        try:
            self._file(service, name).unlink()
        except FileNotFoundError as error:
            raise PasswordDeleteError(name) from error
