"""Where a space syncs to. It is a setting of this machine, which only a person makes."""

import json
import re
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_derived
from spacekeeper.store.core import cache
from spacekeeper.store.core.paths import PRIVATE_FOLDER
from spacekeeper.store.core.store import Store
from spacekeeper.store.machine.local import fingerprint

REMOTE_FILE = f"{PRIVATE_FOLDER}/sync/remote.json"
DAMAGED = f"{REMOTE_FILE} is damaged, so nothing is synced. Set the remote's address again."
NOT_PRIVATE = (
    "A space and your own roots cannot share a remote, as all who clone the space could read them. "
    "Choose another."
)
# On this thread. What a sync takes in looks unsent until it has ended.
SYNCING = ContextVar("syncing", default=False)
_WITH_SCHEME = re.compile(r"(?:https?|ssh|git)://(?!-|[^/]*@-)[^/\s]+(?:/.*)?|file://.+")
_AS_SCP_HAS_IT = re.compile(r"(?:\w[\w.-]*@)?(?:\w[\w.-]+|\[[\da-fA-F:]+\]):(?![-:]|//).+")
# Over HTTP a name alone may be an account's, but with a password or a query it is a credential.
_CREDENTIALS = re.compile(r"\w+://[^/@]*:[^/]*@|https?://.*[?#]")


@dataclass(frozen=True)
class Remote:
    url: str  # Empty if the file that names it is damaged.
    transcripts: bool = False
    is_manual: bool = False

    def save(self, store: Store) -> None:
        store.actor.require_person("set the remote")
        with store.writing():
            store.local.trust(self._fingerprint())
            write_atomically(remote_file(store), json.dumps(asdict(self)).encode())

    def is_trusted(self, store: Store) -> bool:
        """The file comes along in a copy of the folder, and the trust does not."""
        return store.local.trusts(self._fingerprint())

    def _fingerprint(self) -> str:
        return fingerprint("remote", {"url": self.url, "transcripts": self.transcripts})


@dataclass(frozen=True)
class Choices:
    """How a person settles what a sync has refused."""

    accept_rewrite: bool = False
    keep_ours: tuple[str, ...] = ()  # The remote's version is replaced by ours, or removed.
    false_alarms: tuple[str, ...] = ()


def folder_of(store: Store) -> Path:
    return store.private / "sync"


def mirror_folder(root: Path) -> Path:
    return cache.folder_for(root) / "remote.git"


def remote_file(store: Store) -> Path:
    return store.root / REMOTE_FILE


def remote_of(store: Store) -> Remote | None:
    def build(fields: dict[str, object]) -> Remote:
        is_manual = bool(fields.get("is_manual"))
        return Remote(str(fields["url"]), bool(fields["transcripts"]), is_manual)

    file = remote_file(store)
    return read_derived(file, build) or (Remote("") if file.exists() else None)


def trusted_remote(store: Store) -> Remote:
    if (remote := remote_of(store)) is None:
        raise SpaceError("no_remote", "This space has no remote. Set one with `remote set`.")
    if not remote.url:
        raise SpaceError("damaged", DAMAGED)
    if not remote.is_trusted(store):
        raise SpaceError(
            "untrusted",
            f"No person on this machine has set the remote {remote.url}. Set it to use it.",
        )
    if store.read_only:
        raise SpaceError("read_only", store.read_only)
    return remote


def checked_address(given: str) -> str:
    """As git is to get it: a URL, `host:path`, or a folder's absolute path."""
    from spacekeeper.store.secrets.detection import find_secrets

    address = given.strip()
    if _CREDENTIALS.match(address) or ("@" in address and find_secrets(address)):
        raise SpaceError(
            "secret",
            "Leave the password or token out of the address. "
            "Git gets it from your credential helper or SSH agent.",
        )
    if address.isprintable() and address[:1] not in ("", "-"):
        if _WITH_SCHEME.fullmatch(address) or _AS_SCP_HAS_IT.fullmatch(address):
            return address
        if ":" not in address or Path(address).is_absolute() or address[0] in ".~":
            return str(Path(address).expanduser().resolve())
    raise SpaceError(
        "bad_remote",
        "A remote is an https://, ssh:// or git:// address, user@host:path, or a folder.",
    )
