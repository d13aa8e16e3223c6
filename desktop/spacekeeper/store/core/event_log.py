"""`events.log`: one line for each Change, always the same as history says."""

from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.text.lines import one_line
from spacekeeper.store.core.cache import Cache
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.kept import KeptCopies
from spacekeeper.store.core.paths import EVENT_LOG
from spacekeeper.store.core.timeline import Timeline
from spacekeeper.store.secrets.gate import Gate


def line_of(revision: Revision) -> bytes:
    fields = (f"{revision.time[:19]}Z", revision.change, revision.actor, revision.action)
    return ("\t".join(map(one_line, (*fields, revision.reason))) + "\n").encode()


def _differ(found: bytes | None, expected: bytes | None) -> bool:
    """Naming a secret masks it in earlier reasons, and that is no tampering."""
    if found and expected and b"[masked: " in found + expected:
        return found.split(b"\t")[:4] != expected.split(b"\t")[:4]
    return found != expected


class EventLog:
    def __init__(self, root: Path, cache: Cache, gate: Callable[[], Gate]) -> None:
        self._file = root / EVENT_LOG
        self._cache = cache
        self._gate = gate
        self._kept = KeptCopies(root)

    def looks_untouched(self) -> bool:
        return self._cache.note(EVENT_LOG) == self._state()

    def append(self, *revisions: Revision) -> None:
        with self._file.open("ab") as log:
            log.write(b"".join(map(line_of, revisions)))
        disk.flush([self._file])

    def remember(self) -> None:
        self._cache.set_note(EVENT_LOG, self._state())

    def restore(self, *, after_crash: bool = False, is_shared: bool = False) -> None:
        """Compare the log with history, and put it back if it differs."""
        expected = b"".join(map(line_of, Timeline(self._cache).since(0)))
        found = disk.read_if_there(self._file)
        if (found or b"") != expected and not is_shared:
            lines = (found or b"").removeprefix(b"\xef\xbb\xbf").splitlines()
            pairs = enumerate(zip_longest(lines, expected.splitlines()), 1)
            first = next(
                (number for number, (ours, theirs) in pairs if _differ(ours, theirs)), None
            )
            cut_short = after_crash and expected.startswith(found or b"")
            if first and not cut_short:
                try:
                    copy = None if found is None else self._gate().mask_file(found)
                except SpaceError:  # A secret's value is missing. It is put back after that.
                    return
                self._kept.put_back(EVENT_LOG, copy, f", first at line {first}")
            disk.write_atomically(self._file, expected)
        self.remember()

    def _state(self) -> str:
        return f"{Timeline(self._cache).last_number()} {disk.signature_of(self._file)}"
