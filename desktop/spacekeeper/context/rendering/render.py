"""Bringing a rendered folder up to date, writing only what has changed."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from spacekeeper.base.system import clock
from spacekeeper.base.system.disk import signature
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.context.rendering.layout import (
    ROOT_OF,
    SPACE,
    SYSTEM,
    THREAD_NOTES,
    Layout,
    LayoutFile,
)
from spacekeeper.context.rendering.manifest import PUBLIC, STAMP, Differences, Manifest
from spacekeeper.context.rendering.view import Audience
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.detection import find_own_secrets, mask

_BINARY = getattr(os, "O_BINARY", 0)
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
_OLD_FILE = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_MOST_READ_FROM_DISK = 100_000
_LONGEST_CLOCK_TICK = 2.0


def stores_of(space: Store) -> dict[str, Store]:
    """By owner."""
    existing = space.roots.existing()
    owners = {owner: existing[root] for owner, root in ROOT_OF.items() if root in existing}
    return owners | {SPACE: space, THREAD_NOTES: space}


def render(space: Store, manifest: Manifest, view: Audience, differences: Differences) -> None:
    """Whatever is in `differences` is discarded, so hand it back or set it aside first."""
    layout = Layout(stores_of(space), view)
    writer = _Writer(manifest.folder, layout.stores, differences.folders)
    # So that what a crash leaves here is not taken for someone's work.
    manifest.set_notes(unfinished="yes")
    # Before the files are listed, so that no later move of one can be missed.
    heads = {
        f"since {owner}": store.timeline.newest_first(1)[0].change
        for owner, store in layout.stores.items()
    }
    secrets = ascii(space.own_secrets.stamp())
    with manifest.db:
        # Naming a secret changes what is masked, though no source has changed.
        outdated = manifest.paths() if manifest.note("secrets") != secrets else []
        manifest.forget([*outdated, *differences.found, *differences.missing])
        writer.remove([*differences.found, *(set(outdated) - differences.missing)])
        _update_sections(manifest, layout, writer)
        for folder in layout.folders():
            writer.make_folder(f"{folder}/")
        now = clock.timestamp_now()
        ours = {PUBLIC: manifest.public(now), STAMP: f"{now}\n".encode()}
        writer.remove(ours)
        for name, content in ours.items():
            item = LayoutFile(name, SYSTEM, read_only=True)
            manifest.add("", [(item, content_hash(content), writer.create(item, content))])
    _outlast_clock_tick(manifest.folder / STAMP)
    manifest.set_notes(space_folder=view.space_folder, secrets=secrets, unfinished="", **heads)


def _update_sections(manifest: Manifest, layout: Layout, writer: "_Writer") -> None:
    known, sections = manifest.versions(), layout.sections()
    stale = [s for s in sections if not s.version or s.version != known.get(s.name)]
    wanted = {section.name: {item.path: item for item in section.items()} for section in stale}
    dropped = known.keys() - {section.name for section in sections}
    # All removals first, as a file may give way to a folder, or to another section's file.
    for name in (*wanted, *dropped):
        items, old = wanted.get(name, {}), manifest.items(name)
        outdated = [path for path, item in old.items() if items.get(path) != item]
        manifest.forget(outdated)
        writer.remove(outdated)
        wanted[name] = {path: item for path, item in items.items() if old.get(path) != item}
    writer.prune(layout.folders())
    for name in dropped:
        manifest.drop_section(name)
    for section in stale:
        manifest.add(section.name, filter(None, map(writer.write, wanted[section.name].values())))
        manifest.finish_section(section.name, section.version)


class _Writer:
    """It uses the system's calls directly: at thousands of small files, pathlib costs as much."""

    def __init__(self, folder: Path, stores: Mapping[str, Store], folders: Iterable[str]) -> None:
        self._top = f"{folder}{os.sep}"
        self._stores = stores
        self._secrets = stores[SPACE].own_secrets.values()
        self._folders = set(folders)

    def remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            with suppress(FileNotFoundError, NotADirectoryError):
                if os.name == "nt":  # It deletes no read-only file.
                    os.chmod(self._top + path, 0o666)
                os.unlink(self._top + path)

    def prune(self, spared: Iterable[str]) -> None:
        """Remove the empty folders."""
        for folder in sorted(self._folders - {"", *(f"{name}/" for name in spared)}, reverse=True):
            with suppress(OSError):
                os.rmdir(self._top + folder)
                self._folders.remove(folder)

    def make_folder(self, folder: str) -> None:
        if folder not in self._folders:
            os.makedirs(self._top + folder, exist_ok=True)
            self._folders.add(folder)

    def write(self, item: LayoutFile) -> tuple[LayoutFile, str, str] | None:
        content = self._source(item) if item.given is None else item.given
        text = decode_exactly(content) if self._secrets else ""
        if text and (found := find_own_secrets(text, self._secrets)):
            content = encode_exactly(mask(text, found))
            item = item._replace(given=content)
        try:
            signed = self.create(item, content)
        except FileExistsError:
            return None  # This disk ignores letter case, and a namesake is there already.
        return item, item.base if item.given is None else content_hash(content), signed

    def create(self, item: LayoutFile, content: bytes) -> str:
        self.make_folder(item.path[: item.path.rfind("/") + 1])
        mode = (0o444 if item.read_only else 0o666) | (0o111 if item.executable else 0)
        file = os.open(self._top + item.path, _NEW_FILE, mode)
        try:
            written = 0
            while written < len(content):
                written += os.write(file, content[written:])
        finally:
            os.close(file)
        return signature(os.lstat(self._top + item.path))

    def _source(self, item: LayoutFile) -> bytes:
        """As `Store.content`: never an outside edit that has yet to pass the gate."""
        store = self._stores[item.owner]
        try:
            file = os.open(f"{store.root}/{item.source}", _OLD_FILE)
            try:
                content = os.read(file, _MOST_READ_FROM_DISK)
            finally:
                os.close(file)
        except OSError:
            content = b""
        return content if content_hash(content) == item.base else store.history.content(item.base)


def _outlast_clock_tick(stamp: Path) -> None:
    """A write within the file system's same tick could leave a file's signature as it is."""
    probe, deadline = stamp.parent.with_name("clock"), time.monotonic() + _LONGEST_CLOCK_TICK
    while time.monotonic() < deadline:
        probe.touch()
        if probe.stat().st_mtime_ns > stamp.stat().st_mtime_ns:
            return
        time.sleep(0.001)
