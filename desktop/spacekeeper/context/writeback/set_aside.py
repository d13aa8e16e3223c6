"""Rejected files: moved out of the rendered folder, until a person keeps or leaves them."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.text.names import slug
from spacekeeper.context.rendering import thread_folder
from spacekeeper.records.jobs.jobs import Job, RejectedFile
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.content import check_size
from spacekeeper.store.core.paths import is_safe
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import changing


def folder_of(store: Store, job_id: str) -> Path:
    return thread_folder.folder_of(store.id) / "rejected" / job_id


def set_aside(
    store: Store, job_id: str, rendered: Path, rejected: Mapping[str, RejectedFile]
) -> None:
    """`rejected` is by the name on disk. The next render removes those that cannot be kept."""
    for name, rejection in rejected.items():
        source, target = rendered / name, folder_of(store, job_id) / rejection.path
        if rejection.can_keep and source.exists():
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.move(source, target)


def keep(store: Store, job: Job, path: str) -> Outcome:
    """Save a rejected file, or a folder's files, under artifacts/."""
    store.actor.require_person("keep a rejected file")
    found = next((r for r in job.rejected if r.path.rstrip("/") == path.rstrip("/")), None)
    if found is None:
        raise SpaceError("not_found", f"The job {job.id} has no rejected file {path!r}.")
    if not found.can_keep:
        raise SpaceError("refused", f"{found.path} cannot be kept. {found.reason}")
    source = folder_of(store, job.id) / found.path
    if not source.exists():
        raise SpaceError("not_found", f"{found.path} is no longer stored on this machine.")
    with changing(store) as draft:
        name = source.name if is_safe(source.name) else slug(source.name, "file")
        target = draft.free_path(f"artifacts/{job.thread}/{name}")
        for file in sorted(source.rglob("*")) if source.is_dir() else [source]:
            inside = "/".join((target, *file.relative_to(source).parts))
            if file.is_file() and not file.is_symlink() and is_safe(inside):
                status = file.stat()
                _require_room(inside, status.st_size, source)
                draft.write(inside, file.read_bytes(), executable=disk.is_executable(status))
        reason = f"Kept {found.path} from the job “{job.title}”"
        return draft.submit("artifact.keep", reason, target)


def _require_room(path: str, size: int, source: Path) -> None:
    try:
        check_size(path, size)
    except SpaceError as error:
        raise SpaceError(error.code, f"{error.message} It lies at {source}.") from error
