"""Hints that something in the folder may have changed. Stat and hash then decide."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from spacekeeper.store.core.copies import is_named_after
from spacekeeper.store.core.paths import EVENT_LOG, PRIVATE_FOLDER
from spacekeeper.store.core.roots import top_names

# A burst is over after this long without an event, but is never held back past the second time.
_QUIET = 0.08
_LONGEST_BURST = 2.0
# A checkout of thousands of files pauses for longer, and lasts longer, and is still one Change.
_FLOOD, _QUIET_AFTER_A_FLOOD, _LONGEST_FLOOD = 100, 0.75, 60.0
_POLL_INTERVAL = 3.0
_RECHECK_INTERVAL = 300.0  # The system can drop a watch or an event, and say nothing.
_MOST_HINTS = 1000
_MARK_PATIENCE = 1.0
_JOBS = f"{PRIVATE_FOLDER}/jobs"
_SYNC = f"{PRIVATE_FOLDER}/sync/state.json"
_WRITES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent),
    *(events.FileMovedEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
]


if sys.platform == "linux":
    with suppress(ImportError):
        from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

        # After a move into a new folder, it holds all events back this long for the other end.
        InotifyMoveEventGrouper.delay = 0.005

Hints = set[str] | None


class Watcher(events.FileSystemEventHandler):
    """Calls `on_hints`, on its own thread, with paths; or with None for "look everywhere".

    Without `on_hints`, they are kept until they are asked for.
    """

    def __init__(self, root: Path, on_hints: Callable[[Hints], None] | None = None) -> None:
        self.trouble = ""
        self._root = root
        self._watched = (*top_names(root), EVENT_LOG, ".")
        self._on_hints = on_hints
        self._hints: set[str] = set()
        self._guard = threading.Lock()
        self._stirred = threading.Event()
        self._stopping = threading.Event()
        self._mark, self._marked = "", threading.Event()
        self._observer = Observer()
        self._thread = threading.Thread(target=self._deliver, name="watcher", daemon=True)

    def start(self) -> None:
        try:
            self._observer.schedule(self, str(self._root), recursive=True, event_filter=_WRITES)
            self._observer.start()
        except OSError as error:
            self.trouble = (
                f"The folder cannot be watched ({error.strerror}), "
                f"so it is checked every {_POLL_INTERVAL:.0f} seconds instead."
            )
        if self._on_hints:
            self._thread.start()

    def hints_until_now(self) -> Hints:
        """Events come in order, so once a mark made now is heard of, all before it has been."""
        self._marked.clear()
        self._mark = f"{PRIVATE_FOLDER}/mark-{os.urandom(6).hex()}"
        is_heard = False
        with suppress(OSError):
            if not self.trouble:
                (mark := self._root / self._mark).touch()
                is_heard = self._marked.wait(_MARK_PATIENCE)
                mark.unlink()
                self.trouble = "" if is_heard else "This folder gives no events."
        return self._take(is_complete=is_heard)

    def stop(self) -> None:
        self._stopping.set()
        self._stirred.set()
        self._observer.stop()
        for thread in (self._observer, self._thread):
            if thread.is_alive():
                thread.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            hint = os.fsdecode(path)[len(str(self._root)) + 1 :].replace(os.sep, "/") or "."
            if hint == self._mark:
                self._marked.set()
            elif self._is_watched(hint.partition("/")[0]) or _JOBS in hint or hint == _SYNC:
                with self._guard:
                    self._hints.add(hint if len(self._hints) < _MOST_HINTS else ".")
                self._stirred.set()

    def _is_watched(self, top: str) -> bool:
        return top in self._watched or is_named_after(top, self._watched)

    def _deliver(self) -> None:
        while self._on_hints:
            was_stirred = self._stirred.wait(_POLL_INTERVAL if self.trouble else _RECHECK_INTERVAL)
            self._wait_for_quiet()
            if self._stopping.is_set():
                return
            self._on_hints(self._take(is_complete=was_stirred))

    def _take(self, *, is_complete: bool) -> Hints:
        with self._guard:
            hints, self._hints = self._hints, set()
        # In a flood the system drops events, so the hints may not be all.
        return hints if is_complete and "." not in hints else None

    def _wait_for_quiet(self) -> None:
        start = time.monotonic()
        while True:
            was_flood = len(self._hints) > _FLOOD
            self._stirred.clear()
            if self._stopping.wait(_QUIET_AFTER_A_FLOOD if was_flood else _QUIET):
                return
            is_flood = len(self._hints) > _FLOOD
            is_overdue = time.monotonic() - start > (_LONGEST_FLOOD if is_flood else _LONGEST_BURST)
            if is_overdue or not self._stirred.is_set():
                return
