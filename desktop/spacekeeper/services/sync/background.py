"""Sending the record after each change, in a process that nobody waits for."""

from contextlib import suppress
from pathlib import Path

from spacekeeper.base.program import start_detached
from spacekeeper.base.system import clock
from spacekeeper.base.system.disk import file_time
from spacekeeper.services.sync.remote import folder_of, remote_of
from spacekeeper.services.sync.state import State
from spacekeeper.store.core.store import Store

RETRY_AFTER = 60
PATIENCE = 120


def send_record_if_due(store: Store) -> None:
    """A burst of changes starts one process, and at most one more that waits behind it."""
    remote = remote_of(store)
    if remote is None or store.read_only or not remote.is_trusted(store):
        return
    state, head = State.load(store, remote.url), store.history.heads().get("knowledge")
    was_just_tried = state.tried_record == head and abs(clock.seconds() - state.tried) < RETRY_AFTER
    if state.is_agreed and not (state.is_level("knowledge", head) or was_just_tried):
        # The change is saved whatever happens here, and the status shows it as not sent.
        with suppress(OSError):
            _ask_for_sending(store)


def take_request(store: Store) -> None:
    """Call it before reading what there is to send. A later change then asks again."""
    _request(store).unlink(missing_ok=True)


def _request(store: Store) -> Path:
    return folder_of(store) / "wanted"


def _ask_for_sending(store: Store) -> None:
    request = _request(store)
    if not request.exists() or abs(file_time() - request.stat().st_mtime) > RETRY_AFTER:
        request.touch()
        words = ("sync", "--unattended", f"--wait={PATIENCE}", f"--space={store.root}")
        start_detached(words, store.root.anchor)
