"""Making a space on this machine from a remote."""

import re
import uuid
from contextlib import closing
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.system.folders import remove_folder
from spacekeeper.services.sync.arrival import arriving_in
from spacekeeper.services.sync.exchange import Exchange
from spacekeeper.services.sync.mirror import Mirror
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.remote import Remote, checked_address, mirror_folder
from spacekeeper.store.core import foundation
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.cache import folder_for
from spacekeeper.store.core.contact import Contact
from spacekeeper.store.core.history import BRANCHES
from spacekeeper.store.core.paths import SETTINGS_FILE
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.wiring import Wiring


def clone(address: str, folder: Path, actor: Actor, progress: Progress, transcripts: bool) -> None:
    actor.require_person("clone a space")
    remote = Remote(checked_address(address), transcripts)
    with arriving_in(folder) as site:
        cache = folder_for(site)
        try:
            with closing(Mirror(mirror_folder(site))) as mirror:
                mirror.fetch(remote.url, BRANCHES, progress)
                has_space = "space" in mirror.heads()
                _write_settings(site, mirror, folder.name)
            _fill(site, remote, actor, progress, has_space)
            remove_folder(folder_for(folder))
            folder_for(folder).mkdir(mode=0o700, parents=True, exist_ok=True)
            disk.replace(mirror_folder(site), mirror_folder(folder))
        finally:
            remove_folder(cache)


def _write_settings(site: Path, mirror: Mirror, name: str) -> None:
    heads = mirror.heads()
    if "space" in heads:
        if (content := mirror.latest(SETTINGS_FILE)) is None:
            raise SpaceError("no_space", f"The remote's branch `space` has no {SETTINGS_FILE}.")
    elif "knowledge" in heads:
        foundation.found(site, name)
        # Everyone who clones this record gets one id, so that they share one space.
        first = mirror.commits_after(None, heads["knowledge"])[0]
        line = f'id = "{uuid.uuid5(uuid.NAMESPACE_OID, first)}"'.encode()
        content = re.sub(rb"(?m)^id = .*$", line, (site / SETTINGS_FILE).read_bytes())
    else:
        raise SpaceError(
            "no_space",
            "The remote has neither a branch `space` nor a branch `knowledge`. "
            "Sync a space to it first.",
        )
    disk.write_atomically(site / SETTINGS_FILE, content)


def _fill(site: Path, remote: Remote, actor: Actor, progress: Progress, has_space: bool) -> None:
    with closing(Store(site, actor, Wiring())) as store:
        if store.read_only:
            raise SpaceError("read_only", store.read_only)
        if has_space:
            (site / SETTINGS_FILE).unlink()  # It named the space, and now comes through the gate.
        store.open()
        remote.save(store)
        exchange = Exchange(store, remote, progress)
        with closing(exchange.mirror):
            exchange.state.seen = exchange.mirror.heads()
            exchange.take_in(BRANCHES)
        if why := exchange.state.held.get(SETTINGS_FILE):
            raise SpaceError(why.code, f"The remote's {SETTINGS_FILE} is refused. {why.message}")
        Contact(exchange.state.synced).save(site)
        exchange.state.save(store)
        (store.private / "machine").unlink()  # It would vouch for the folder's passing name.
