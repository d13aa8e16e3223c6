"""Claims: a hook's word that an agent's tool is at work on some of the space's paths.

A claim lasts from its file's time to its end mark's, so it is timed by the same clock as the
files that it covers. Hooks import this: keep it light.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from spacekeeper.base.system.disk import file_time, file_time_ns, replace

# A tool that the person refuses to allow never reports that it has ended.
_LONGEST = 15 * 60 * 10**9


def begin(root: Path, key: str, agent: str, paths: Iterable[str], *, since: float = 0) -> None:
    """`paths` are files or folders. `since` is for a tool that began some seconds ago."""
    folder = _folder(root)
    folder.mkdir(exist_ok=True)
    draft = folder / f"{key}-{file_time_ns()}.tmp"
    draft.write_bytes(json.dumps([agent, list(paths)]).encode())
    if since:
        os.utime(draft, (file_time() - since,) * 2)
    replace(draft, draft.with_suffix(".claim"))


def end(root: Path, key: str) -> bool:
    """End the claims whose key begins so; False if there were none."""
    marks = (claim.with_suffix(".end") for claim in _folder(root).glob(f"{key}*.claim"))
    missing = [mark for mark in marks if not mark.exists()]
    for mark in missing:
        mark.touch()
    return bool(missing)


class Claims:
    """Those that stand now."""

    def __init__(self, root: Path) -> None:
        from spacekeeper.base.system.state_files import read_derived, strings

        self._root = root
        self._claims: list[tuple[int, int, str, list[str]]] = []
        self._over: list[Path] = []
        for file in _folder(root).glob("*.claim"):
            if not (claim := read_derived(file, lambda row: strings([row[0], *row[1]]))):
                continue
            agent, *paths = claim
            try:
                start, mark = file.stat().st_mtime_ns, file.with_suffix(".end")
                has_ended = mark.exists()
                stop = mark.stat().st_mtime_ns if has_ended else start + _LONGEST
            except FileNotFoundError:
                continue
            self._claims.append((start, stop, agent, paths))
            self._over += (
                [file, mark] if has_ended or abs(file_time_ns() - start) > _LONGEST else []
            )
        self._claims.sort(reverse=True)

    def agent_for(self, path: str) -> str:
        """Who last changed this path, or deleted it; empty if no claim says."""
        for start, stop, agent, places in self._claims:
            is_covered = any(f"{path}/".startswith(f"{place}/") for place in places)
            if is_covered and start <= _last_changed(self._root / path) <= stop:
                return agent
        return ""

    def drop_ended(self) -> None:
        """Call it after a full catch-up that began once these were read."""
        for file in self._over:
            file.unlink(missing_ok=True)


def _last_changed(file: Path) -> int:
    """A deletion shows in the time of the nearest folder that is left."""
    status = next(place for place in (file, *file.parents) if os.path.lexists(place)).lstat()
    return status.st_ctime_ns if os.name == "posix" else max(status.st_mtime_ns, status.st_ctime_ns)


def _folder(root: Path) -> Path:
    return root / ".space" / "claims"
