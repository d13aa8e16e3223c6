"""Reading the record on a remote, without taking it into any space."""

import tempfile
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.services.sync.admission import Admission
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import SyncCommit, differences, travels
from spacekeeper.services.sync.mirror import Mirror
from spacekeeper.services.sync.progress import Progress
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.git_tree import TreeFile
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.survey import printable

_BRANCH = "knowledge"


class RemoteChange(NamedTuple):
    revision: Revision
    added: Mapping[str, tuple[str, ...]]  # The lines that it added or rewrote, by path.
    removed: Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class RemoteRecord:
    files: Mapping[str, bytes]  # By their paths in a space, and through the gate.
    log: tuple[RemoteChange, ...]  # Newest first.
    warnings: tuple[str, ...]


def read_record(store: Store, url: str) -> RemoteRecord:
    with (
        tempfile.TemporaryDirectory(prefix="spacekeeper-") as scratch,
        closing(Mirror(Path(scratch, "remote.git"))) as mirror,
    ):
        mirror.fetch(url, [_BRANCH], Progress())
        if (head := mirror.heads().get(_BRANCH)) is None:
            raise SpaceError("not_found", f"The remote has no branch `{_BRANCH}`.")
        contents = ContentsByHash(store.history, mirror)
        admission = Admission(store, contents)
        files, warnings = {}, []
        for path, (_, file) in differences(
            mirror.trees, _BRANCH, None, mirror.tree_of(head)
        ).items():
            try:
                if travels(path):
                    files[path] = contents.read(admission.admit(path, file)) or b""
            except SpaceError as error:
                warnings.append(f"{admission.gate.mask(printable(path))}: {error.message}")
        told = (SyncCommit(mirror, _BRANCH, commit) for commit in mirror.commits_after(None, head))
        log = [_change(one, contents, admission) for one in told]
        return RemoteRecord(files, tuple(reversed(log)), tuple(warnings))


def _change(told: SyncCommit, contents: ContentsByHash, admission: Admission) -> RemoteChange:
    def lines(path: str, file: TreeFile | None) -> dict[str, None]:
        content = contents.read(admission.admit(path, file, is_past=True)) or b""
        return dict.fromkeys(decode(content).splitlines())

    added, removed = {}, {}
    for path in filter(travels, told.files):
        before, after = told.files[path]
        with suppress(SpaceError):
            old, new = lines(path, before), lines(path, after)
            added[path] = tuple(line for line in new if line not in old)
            removed[path] = tuple(line for line in old if line not in new)
    revision, mask = told.message.revision, admission.gate.mask
    masked = revision._replace(reason=mask(revision.reason), actor=mask(revision.actor))
    return RemoteChange(masked, added, removed)
