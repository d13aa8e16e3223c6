"""One zip archive with a space's files, history and jobs, and a list of their checksums."""

import hashlib
import json
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock, disk
from spacekeeper.base.text.lines import counted
from spacekeeper.services.sync.arrival import arriving_in
from spacekeeper.services.sync.pack import write_pack
from spacekeeper.services.sync.progress import Progress
from spacekeeper.store.core import roots
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.content import check_size
from spacekeeper.store.core.history import History
from spacekeeper.store.core.kinds import TRACKED_TOP_NAMES, Outside, kind_of
from spacekeeper.store.core.paths import PRIVATE_FOLDER, SETTINGS_FILE, is_safe
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import changing

_MANIFEST = f"{PRIVATE_FOLDER}/backup.json"
_HISTORY = f"{PRIVATE_FOLDER}/history"
_ROOTS = f"{PRIVATE_FOLDER}/roots/"
_JOBS = ("jobs", "transcripts")
_PRIVATE = re.compile(
    rf"\.space/(?:id|history/refs/heads/(?:space|knowledge)|(?:{'|'.join(_JOBS)})/.+"
    r"|history/objects/pack/pack-[0-9a-f]+\.(?:pack|idx))"
)
_LARGEST_MANIFEST = 256 * 1024 * 1024
_OWNER_ONLY = 0o600
_BLOCK = 1024 * 1024


class Backup(NamedTuple):
    path: Path
    files: int
    revisions: int
    left_out: tuple[str, ...]  # Files with problems, whose content here is in no commit.
    transcripts: int = 0
    root_files: int = 0

    @property
    def summary(self) -> str:
        held = f"{counted(self.files, 'file')} and {counted(self.revisions, 'revision')}"
        jobs = f" It also holds {counted(self.transcripts, 'whole transcript')}, private ones too."
        said = f"Backed up {held} to {self.path}.{jobs if self.transcripts else ''}"
        if self.root_files:
            said += f" It has {counted(self.root_files, 'file')} of your User and Agent roots."
        return f"{said} It is not encrypted, and only your account can read it."

    @property
    def warnings(self) -> tuple[str, ...]:
        said = "It has a problem, so the backup has it only as it was last recorded, if at all."
        return tuple(f"{path}: {said}" for path in self.left_out)


def back_up(store: Store, archive: Path, progress: Progress, with_roots: bool) -> Backup:
    store.actor.require_person("back up a space")
    if archive.is_dir():
        raise SpaceError("invalid_path", f"{archive} is a folder. Name a file, such as space.zip.")
    if archive.is_relative_to(store.root):
        raise SpaceError("invalid_path", "Keep a backup outside the space that it is of.")
    if archive.exists() and not _is_backup(archive):
        raise SpaceError("exists", f"{archive} is there already, and is no backup.")
    store.catch_up()
    heads = store.history.heads()
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=archive.parent) as scratch:
        draft, sums = Path(scratch, "archive"), dict[str, str]()
        draft.touch(_OWNER_ONLY)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
            files = _files_at(store.history, heads)
            for path, (file, runs) in files.items():
                progress.at("Adding files", len(sums), len(files))
                sums[path] = _add(
                    zipped, path, store.history.content(file), _mode(store.root / path, runs)
                )
            for path, content, runs in _root_files(store) if with_roots else ():
                sums[path] = _add(zipped, path, content, 0o700 if runs else _OWNER_ONLY)
            progress.at("Packing history")
            for path, source in _private_files(store, heads, Path(scratch)):
                with (
                    source.open("rb") as reader,
                    zipped.open(path, "w", force_zip64=True) as writer,
                ):
                    sums[path] = _copy(reader, writer)
            notes = {f"{_HISTORY}/refs/heads/{b}": f"{head}\n" for b, head in heads.items()}
            for path, text in (notes | {f"{PRIVATE_FOLDER}/id": store.id}).items():
                sums[path] = _add(zipped, path, text.encode())
            _add(zipped, _MANIFEST, json.dumps({"format": 1, "sha256": sums}).encode())
        disk.flush([draft])
        disk.replace(draft, archive)
    left_out = tuple(problem.path for problem in store.file_problems())
    transcripts = sum(path.startswith(f"{PRIVATE_FOLDER}/transcripts/") for path in sums)
    counts = (transcripts, sum(path.startswith(_ROOTS) for path in sums))
    return Backup(archive, len(files), len(store.timeline.newest_first()), left_out, *counts)


def restore(archive: Path, folder: Path, progress: Progress) -> None:
    """Nothing appears in `folder` unless the checksums, the history and the files all agree."""
    with _reading(archive) as zipped, arriving_in(folder) as site:
        sums = {p: sha for p, sha in _manifest(zipped).items() if not p.startswith(_ROOTS)}
        if sum(zipped.getinfo(path).file_size for path in sums) > shutil.disk_usage(site).free:
            raise SpaceError("disk", f"There is not enough room in {folder} for this backup.")
        with closing(History(site / _HISTORY)) as history:
            history.create()
            for name in _JOBS:
                (site / PRIVATE_FOLDER / name).mkdir(0o700)
            for done, (path, expected) in enumerate(sums.items()):
                progress.at("Restoring files", done, len(sums))
                (site / path).parent.mkdir(parents=True, exist_ok=True)
                (site / path).touch(_restored_mode(zipped.getinfo(path)), exist_ok=False)
                with zipped.open(path) as reader, (site / path).open("wb") as writer:
                    if _copy(reader, writer) != expected:
                        raise _damaged(f"{path} has changed")
            disk.flush([site / path for path in sums])
            _verify(site, history, {p for p in sums if not _PRIVATE.fullmatch(p)}, progress)
        (site / PRIVATE_FOLDER / ".gitignore").write_bytes(b"*\n")
        # With an empty journal the log is rebuilt, and not reported as deleted.
        (site / PRIVATE_FOLDER / "journal").write_bytes(b'{"heads": {}, "write_files": false}')


def holds_roots(archive: Path) -> bool:
    with _reading(archive) as zipped:
        return any(path.startswith(_ROOTS) for path in _manifest(zipped))


def restore_roots(store: Store, archive: Path) -> int:
    """As one Change in each root, so what it replaces stays in history. Nothing is deleted."""
    store.actor.require_person("restore the User and Agent roots")
    files: dict[str, dict[str, tuple[bytes, bool]]] = {}
    with _reading(archive) as zipped:
        for member, expected in _manifest(zipped).items():
            if member.startswith(_ROOTS):
                name, path = roots.split(member.removeprefix(_ROOTS))
                check_size(path, (facts := zipped.getinfo(member)).file_size)
                if hashlib.sha256(content := zipped.read(member)).hexdigest() != expected:
                    raise _damaged(f"{member} has changed")
                files.setdefault(name, {})[path] = (
                    content,
                    bool(facts.external_attr >> 16 & 0o100),
                )
    if not files:
        raise SpaceError("not_found", "This backup holds no files of the User and Agent roots.")
    differing = 0
    for name, found in files.items():
        with changing(store.roots.get(name), *found) as draft:
            for path, (content, runs) in found.items():
                draft.write(path, content, executable=runs)
            draft.drop_idle_edits()
            differing += len(draft.edits)
            draft.submit("backup.restore", f"Restored the {name} root from a backup")
    return differing


def _root_files(store: Store) -> Iterator[tuple[str, bytes, bool]]:
    """As they are today."""
    store.catch_up_roots()
    found = store.roots.existing()
    for name, error in store.roots.failures.items():
        raise SpaceError(error.code, f"The {name} root cannot be backed up. {error.message}")
    for name, root in found.items():
        for file in root.cache.files():
            if _is_of_a_root(member := f"{_ROOTS}{name}/{file.path}"):
                yield member, root.content(file), bool(file.executable)


def _is_of_a_root(member: str) -> bool:
    name, path = roots.split(member.removeprefix(_ROOTS))
    tops = set(roots.top_names(roots.folder_of(name))) if name else set()
    is_kept = path.partition("/")[0] in tops - {SETTINGS_FILE, "proposals"}
    return member.startswith(_ROOTS) and is_kept and kind_of(path).outside is not Outside.IGNORE


@contextmanager
def _reading(archive: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(archive) as zipped:
            yield zipped
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        RuntimeError,
        FileExistsError,
    ) as error:
        raise _damaged(str(error)) from error


def _files_at(history: History, heads: dict[str, str]) -> dict[str, tuple[str, bool]]:
    touches = (t for branch, head in heads.items() for t in history.touches(branch, None, head))
    return {touch.path: (touch.after or "", touch.executable) for touch in touches}


def _private_files(
    store: Store, heads: dict[str, str], scratch: Path
) -> Iterator[tuple[str, Path]]:
    for file in write_pack(store.history, heads, scratch):
        yield f"{_HISTORY}/objects/pack/{file.name}", file
    for name in _JOBS:
        for file in sorted((store.private / name).rglob("*")):
            path = file.relative_to(store.root).as_posix()
            if file.is_file() and not file.is_symlink() and is_safe(path):
                yield path, file


def _mode(file: Path, runs: bool) -> int:
    """A file that only its owner may read stays so."""
    mode = 0o755 if runs else 0o644
    with suppress(OSError):
        return mode if file.stat().st_mode & 0o077 else mode & 0o700
    return mode


def _restored_mode(member: zipfile.ZipInfo) -> int:
    """History gets the usual one, as all who share the folder must read it."""
    if member.filename.startswith(f"{PRIVATE_FOLDER}/"):
        return _OWNER_ONLY if member.filename.split("/")[1] in _JOBS else 0o666
    return 0o666 if member.external_attr >> 16 & 0o077 else _OWNER_ONLY


def _add(zipped: zipfile.ZipFile, path: str, content: bytes, mode: int = _OWNER_ONLY) -> str:
    member = zipfile.ZipInfo(path, clock.now().astimezone().timetuple()[:6])
    member.external_attr = (stat.S_IFREG | mode) << 16
    zipped.writestr(member, content, zipfile.ZIP_DEFLATED)
    return hashlib.sha256(content).hexdigest()


def _copy(reader: IO[bytes], writer: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while block := reader.read(_BLOCK):
        digest.update(block)
        writer.write(block)
    return digest.hexdigest()


def _is_backup(archive: Path) -> bool:
    try:
        with zipfile.ZipFile(archive) as zipped:
            return _MANIFEST in zipped.namelist()
    except zipfile.BadZipFile:
        return False


def _manifest(zipped: zipfile.ZipFile) -> dict[str, str]:
    names = {name for name in zipped.namelist() if not name.endswith("/")}
    if _MANIFEST not in names or zipped.getinfo(_MANIFEST).file_size > _LARGEST_MANIFEST:
        raise SpaceError("bad_backup", "This archive is not a backup that Spacekeeper made.")
    try:
        sums = dict(json.loads(zipped.read(_MANIFEST))["sha256"])
    except (ValueError, TypeError, RecursionError) as error:
        raise _damaged("its list of files cannot be read") from error
    if odd := names.symmetric_difference([*sums, _MANIFEST]):
        raise _damaged(f"{min(map(str, odd))!r} is missing or was added")
    for path in sums:
        has_place = _PRIVATE.fullmatch(path) or path.partition("/")[0] in TRACKED_TOP_NAMES
        if not ((has_place or _is_of_a_root(path)) and is_safe(path)) or (
            os.name == "nt" and ":" in path
        ):
            raise _damaged(f"{path!r} is not a path that a space can hold")
    return sums


def _verify(site: Path, history: History, paths: set[str], progress: Progress) -> None:
    progress.at("Verifying history")
    try:
        history.read_back()
        files = _files_at(history, history.heads())
        for object_id in history.repository.odb:
            history.content(str(object_id))
    except SpaceError as error:
        if error.code == "history_damaged":
            raise _damaged("its history cannot be read") from error
        raise
    if files.keys() != paths or SETTINGS_FILE not in paths:
        raise _damaged("its files are not those of its history")
    for path, (recorded, runs) in files.items():
        if content_hash((site / path).read_bytes()) != recorded:
            raise _damaged(f"{path} is not as its history has it")
        if runs:
            mode = (site / path).stat().st_mode
            (site / path).chmod(mode | (mode & 0o444) >> 2)


def _damaged(cause: str) -> SpaceError:
    return SpaceError("bad_backup", f"This backup is damaged: {cause}. Nothing was restored.")
