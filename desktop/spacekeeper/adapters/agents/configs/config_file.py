"""One config file, read, changed in memory and then saved."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacekeeper.adapters.agents.configs import json_text, toml_text
from spacekeeper.adapters.agents.configs.addition import Addition, Notes, value_at
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk

_BOM = "\ufeff"
_LARGEST = 200 * 1024 * 1024
# Set where the file was not there, and where it held only these blanks.
_NEW, _BLANK = "new", "blank"


class ConfigFile:
    def __init__(self, path: Path, notes: Notes | None = None) -> None:
        self.path, self.notes = path, dict(notes or {})
        self._editor = toml_text if path.suffix == ".toml" else json_text
        with self._explaining():
            if path.exists() and not (path.is_file() and path.stat().st_size <= _LARGEST):
                raise ValueError("it is not an ordinary file of at most 200 MB")
            self.original = disk.read_if_there(path)
            source = (self.original or b"").decode()
            self._bom = _BOM if source.startswith(_BOM) else ""
            self._text = source.removeprefix(_BOM)
            if self.original is None:
                self.notes = {_NEW: ""}
            if not self._text.strip():
                self.notes[_BLANK], self._text = self._text, self._editor.EMPTY
            self._editor.parse(self._text)

    @property
    def data(self) -> Any:
        return self._editor.parse(self._text)

    @property
    def content(self) -> bytes | None:
        """None where nothing is left of a file that we made."""
        text = self._text
        if _BLANK in self.notes and "".join(text.split()) == self._editor.EMPTY.strip():
            if _NEW in self.notes:
                return None
            text = self.notes[_BLANK]
        return (self._bom + text).encode()

    def add(self, addition: Addition) -> bool:
        """False if it was there already."""
        data = self.data
        with self._explaining():
            addition.check_room(data)
            if not addition.is_in(data):
                self._text = self._editor.add(self._text, addition, self.notes)
                return True
        return False

    def remove(self, addition: Addition) -> None:
        data = self.data
        is_changed = addition.kind == "default" and value_at(data, addition.keys) != addition.value
        if addition.is_in(data) and not is_changed:
            with self._explaining():
                self._text = self._editor.remove(self._text, addition, self.notes)

    def swap(self, old: str, new: str) -> None:
        """Change a JSON string wherever it stands, so that what holds it keeps its place."""
        for escaped in (False, True):
            spelt = (json.dumps(text, ensure_ascii=escaped) for text in (old, new))
            self._text = self._text.replace(next(spelt), next(spelt))

    def save(self) -> None:
        if (content := self.content) != self.original:
            if disk.read_if_there(self.path) != self.original:
                raise SpaceError("conflict", f"{self.path} changed just now. Try again.")
            self._write(content)

    def restore(self) -> None:
        if disk.read_if_there(self.path) == self.content != self.original:
            self._write(self.original)

    def _write(self, content: bytes | None) -> None:
        # People link these files from elsewhere, and keep keys in them.
        target = Path(os.path.realpath(self.path))
        if content is None:
            target.unlink(missing_ok=True)
            return
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
        disk.write_atomically(target, content, private=True)
        target.chmod(mode)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError, OSError) as error:
            cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else error
            message = f"{self.path} cannot be used ({cause}), so it was left alone. Mend it first."
            raise SpaceError("bad_config", message) from error
