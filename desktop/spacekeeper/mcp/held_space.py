"""The space, kept open between calls, and brought up to date at the start of each."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.base.errors import SpaceError
from spacekeeper.space import Space
from spacekeeper.store.core.store import Update

if TYPE_CHECKING:
    from spacekeeper.store.core.watcher import Watcher

# After a pause this long it is opened anew, which also finds what no event has told of.
_LONGEST_PAUSE = 60.0


class HeldSpace:
    def __init__(self, agent: str) -> None:
        self._agent = agent
        self._space: Space | None = None
        self._watcher: Watcher | None = None
        self._identity: tuple[Path, int] | None = None
        self._used, self._has_changed = 0.0, False

    @contextmanager
    def current(self, folder: Path) -> Iterator["Space"]:
        try:
            yield (space := self._caught_up(folder))
            if self._has_changed:
                self._has_changed = False
                list(space.supervisor.run_all("mcp"))
        except SpaceError as error:
            if error.code in ("gone", "disk", "read_only"):
                self.close()
            raise
        except BaseException:
            self.close()
            raise
        finally:
            self._used = time.monotonic()

    def close(self) -> None:
        space, watcher, self._space, self._watcher = self._space, self._watcher, None, None
        if watcher:
            watcher.stop()
        if space:
            with suppress(SpaceError, OSError):
                space.close()

    def _caught_up(self, folder: Path) -> "Space":
        identity = (folder, folder.expanduser().stat().st_ino)
        if identity != self._identity or time.monotonic() - self._used > _LONGEST_PAUSE:
            self.close()
        if self._space is None:
            self._space = Space.open(folder, agent=self._agent, in_job=True)
            self._identity = identity
            self._space.listen(self._note)
        elif self._watcher is None:  # Not at the first call, which is often the only one.
            from spacekeeper.store.core.watcher import Watcher

            self._watcher = Watcher(self._space.path)
            self._watcher.start()
            self._space.refresh()
        else:
            self._space.refresh(self._watcher.hints_until_now(), with_roots=True)
        return self._space

    def _note(self, update: "Update") -> None:
        self._has_changed |= bool(update.paths)
