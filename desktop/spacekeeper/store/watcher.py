"""Hints that something in the folder may have changed. Stat and hash then decide."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from spacekeeper.store.paths import EVENT_LOG, PRIVATE_FOLDER
from spacekeeper.store.roots import top_names

# A burst is over after this long without an event, but is never held back past the second time.
_QUIET = 0.08
_MOST_QUIET_WAITS = 25
_POLL_INTERVAL = 3.0
_MOST_HINTS = 1000
_JOBS = f"{PRIVATE_FOLDER}/jobs"
_WRITES = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent),
    *(events.FileMovedEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
]


class Watcher(events.FileSystemEventHandler):
    """Calls `on_hints`, on its own thread, with paths; or with None for "look everywhere"."""

    def __init__(self, root: Path, on_hints: Callable[[set[str] | None], None]) -> None:
        self.trouble = ""
        self._root = root
        self._watched = (*top_names(root), EVENT_LOG, ".")
        self._on_hints = on_hints
        self._hints: set[str] = set()
        self._guard = threading.Lock()
        self._stirred = threading.Event()
        self._stopping = threading.Event()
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
        self._thread.start()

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
            if hint.partition("/")[0] in self._watched or _JOBS in hint:
                with self._guard:
                    self._hints.add(hint)
                self._stirred.set()

    def _deliver(self) -> None:
        while True:
            was_stirred = self._stirred.wait(_POLL_INTERVAL if self.trouble else None)
            for _ in range(_MOST_QUIET_WAITS):
                self._stirred.clear()
                if self._stopping.wait(_QUIET):
                    return
                if not self._stirred.is_set():
                    break
            with self._guard:
                hints, self._hints = self._hints, set()
            # In a flood the system drops events, so the hints may not be all.
            is_complete = was_stirred and len(hints) < _MOST_HINTS and "." not in hints
            self._on_hints(hints if is_complete else None)
