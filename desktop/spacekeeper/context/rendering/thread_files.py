"""Keeping the four Thread files true while a job runs."""

import os
import sqlite3
from contextlib import closing, suppress

from spacekeeper.base.system.disk import replace, signature
from spacekeeper.base.text.codec import encode
from spacekeeper.context.rendering import generated
from spacekeeper.context.rendering.manifest import Manifest, file_beside
from spacekeeper.context.rendering.thread_folder import ThreadFolder
from spacekeeper.records.threads.record import Thread
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.store import Store


def refresh_thread_files(store: Store, thread: Thread) -> None:
    """A sandboxed agent's own process may be unable to. The job's runner then does it."""
    rendered = ThreadFolder(store.id, thread.id).rendered
    if (rendered / "Thread").is_symlink() or not file_beside(rendered).exists():
        return
    with store.writing(), suppress(OSError, sqlite3.Error), closing(Manifest(rendered)) as manifest:
        for name, text in generated.thread_files(store, thread).items():
            content = encode(store.own_secrets.mask(text))
            _replace(manifest, f"Thread/{name}", content)


def _replace(manifest: Manifest, path: str, content: bytes) -> None:
    old, file = manifest.get(path), manifest.folder / path
    # One that the job has touched is left for the write-back to report.
    if not old or old.hash == content_hash(content) or not manifest.is_untouched(path):
        return
    new = manifest.folder.with_name("next")
    new.unlink(missing_ok=True)
    new.write_bytes(content)
    if os.name == "nt":  # It replaces no read-only file.
        file.chmod(0o666)
    replace(new, file)
    file.chmod(0o444)
    with manifest.db:
        row = (old.item._replace(given=content), content_hash(content), signature(file.lstat()))
        manifest.add("files", [row])
