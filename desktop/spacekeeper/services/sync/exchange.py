"""One sync: fetch, take in, send. It is safe to stop at any point."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

import filelock
import pygit2

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import counted
from spacekeeper.services.sync.admission import UNTRACKED
from spacekeeper.services.sync.clashes import untitle_private_runs
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import Divergence, SyncCommit
from spacekeeper.services.sync.mirror import Mirror
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.pull import Pull, Pulled
from spacekeeper.services.sync.push import Push, note_in_history
from spacekeeper.services.sync.remote import (
    NOT_PRIVATE,
    SYNCING,
    Choices,
    Remote,
    folder_of,
    mirror_folder,
)
from spacekeeper.services.sync.state import OUR_SECRET, HeldDifference, Level, State
from spacekeeper.services.sync.transcripts import Transcripts
from spacekeeper.store.core.contact import Contact, last_contact
from spacekeeper.store.core.history import BRANCHES, name_of
from spacekeeper.store.core.kinds import branch_of
from spacekeeper.store.core.paths import SETTINGS_FILE
from spacekeeper.store.core.settings import FORMAT, Settings
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.survey import printable
from spacekeeper.store.core.trees import Files

_MOST_RACES = 8


@contextmanager
def one_at_a_time(store: Store, progress: Progress) -> Iterator[None]:
    """Not the space's own lock, as no write may wait for the network."""
    folder_of(store).mkdir(exist_ok=True)
    lock = filelock.FileLock(folder_of(store) / "lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.1, poll_interval=0.02)
        except filelock.Timeout:
            progress.waiting("Waiting for another sync")
    syncing = SYNCING.set(True)
    try:
        yield
    finally:
        SYNCING.reset(syncing)
        lock.release()


class Exchange:
    """Make and use it inside `one_at_a_time`."""

    def __init__(
        self, store: Store, remote: Remote, progress: Progress, choices: Choices | None = None
    ) -> None:
        self._choices = choices or Choices()
        self._store = store
        self._remote = remote
        self._progress = progress
        self.mirror = Mirror(mirror_folder(store.root), store.root_name)
        self.state = State.load(store, remote.url)
        self.pulled = Pulled()
        self.sent: set[str] = set()
        self._may_send: Callable[[], bool] = bool
        self._skips_idle_work = False
        self._has_heard = self._has_sent = False

    def run(self, branches: Sequence[str]) -> None:
        """Look at everything afresh, and send."""
        self._may_send = lambda: True
        self._run(branches)

    def keep_up(self, may_send: Callable[[], bool]) -> None:
        """`may_send` is asked at the last moment, as a change may be made during the fetch."""
        self._may_send, self._skips_idle_work = may_send, True
        self._run(BRANCHES)

    def take_in(self, branches: Sequence[str]) -> None:
        """After fetching."""
        contents = ContentsByHash(self._store.history, self.mirror)
        if "space" in branches:
            untitle_private_runs(self._store, partial(self._standing, "space"))
        Pull(self._store, self.mirror, self.state, self._progress).run(branches, self.pulled)
        self._has_heard, sends = True, self._may_send()
        self._send(branches, contents, sends)
        self._has_sent = sends
        if "space" in branches and not self._skips_idle_work:
            self.state.synced = clock.timestamp_now()

    def fetch(self, branches: Sequence[str]) -> None:
        state, mirror = self.state, self.mirror
        # The record has no id, so the first time the other branch must say whose it is.
        asked = branches if state.seen else BRANCHES
        mirror.fetch(self._remote.url, asked, self._progress)
        if self._store.root_name and not state.seen:
            self._require_private()
        heads = mirror.heads()
        for branch in branches:
            if branch in state.seen and not mirror.includes(heads.get(branch), state.seen[branch]):
                raise _rewritten(branch, is_gone=branch not in heads)
        if "space" in asked and heads.get("space") not in (None, state.seen.get("space")):
            self._require_this_space()
        state.seen |= {branch: heads[branch] for branch in branches if branch in heads}

    def _run(self, branches: Sequence[str]) -> None:
        store, state = self._store, self.state
        earlier = last_contact(store.root) or Contact(state.synced)
        try:
            store.gate()  # While a secret's value is missing, nothing goes either way.
            self._with_sound_mirror(branches)
        except SpaceError as error:
            if error.code not in ("cancelled", "not_found"):
                state.note_failure(branches, error.code, store.own_secrets.mask(error.message))
                self._note_contact(branches, earlier)
            raise
        else:
            # That a fetch has worked says nothing of a push that was refused.
            if self._has_sent or earlier.is_failing:
                state.note_success(branches)
            state.agreed = True
            self._note_contact(branches, earlier)
        finally:
            self.mirror.close()
            with suppress(OSError):  # It only saves work, and must not hide the real fault.
                state.save(store)

    def _note_contact(self, branches: Sequence[str], earlier: Contact) -> None:
        if "space" not in branches or not self.state.synced:
            return
        now = clock.timestamp_now()
        if self._has_heard and earlier.heard and earlier.is_old:
            self.state.synced = now  # So that an open window hears that it is fresh again.
        with suppress(OSError):
            contact = Contact(now) if self._has_heard else Contact(earlier.heard, is_failing=True)
            contact.save(self._store.root)

    def _is_idle(self) -> bool:
        """Whether neither side has anything for the other."""
        state, theirs, ours = self.state, self.mirror.heads(), self._store.history.heads()
        if theirs != {branch: level.remote for branch, level in state.levels.items()}:
            return False
        # What stood in a refused file's way may be gone, without a Change on either side.
        if any(why.code not in ("", UNTRACKED) for why in state.held.values()):
            return False
        self._has_heard = True
        self._has_sent = all(state.is_level(branch, ours.get(branch)) for branch in BRANCHES)
        return self._has_sent or not self._may_send()

    def _with_sound_mirror(self, branches: Sequence[str]) -> None:
        try:
            self._exchange(branches)
        except (SpaceError, pygit2.GitError) as error:
            if isinstance(error, SpaceError) and not self.mirror.may_be_at_fault(error):
                raise
            self.mirror.discard()
            try:
                self._exchange(branches)
            except pygit2.GitError as again:
                raise SpaceError("remote", f"The remote cannot be read: {again}") from again

    def _exchange(self, branches: Sequence[str]) -> None:
        if self._choices.accept_rewrite:
            self.state.levels, self.state.seen = {}, {}
        self.fetch(branches)
        if self._skips_idle_work and self._is_idle():
            return
        self._settle_refusals()
        for races in range(_MOST_RACES, -1, -1):
            try:
                self.take_in(branches)
                return
            except SpaceError as error:
                if error.code != "remote" or not races:
                    raise
                before = self.mirror.heads()
                self.fetch(branches)
                if self.mirror.heads() == before:
                    raise  # Nobody came first, so the remote has another reason.

    def _settle_refusals(self) -> None:
        store, mirror, held = self._store, self.mirror, self.state.held
        refused = {printable(path): path for path, why in held.items() if why.code}
        for shown in (*self._choices.keep_ours, *self._choices.false_alarms):
            if (path := refused.get(shown)) is None:
                raise SpaceError("not_found", f"No file from the remote is refused as {shown!r}.")
            tree = mirror.tree_of(mirror.heads().get(branch_of(path)))
            theirs = mirror.trees.file(tree, name_of(path))
            if shown in self._choices.keep_ours:
                held[path] = HeldDifference(theirs, theirs)
            elif theirs and held[path].code == "secret":
                with store.writing():
                    store.gate().allow_file(mirror.content(theirs.hash))
            elif held[path].code == OUR_SECRET and (ours := store.cache.file(path)):
                with store.writing():
                    store.gate().allow_file(store.content(ours))

    def _send(self, branches: Sequence[str], contents: ContentsByHash, sends: bool) -> None:
        store, state = self._store, self.state
        transcripts = None
        heads, standings, sent = {}, [], set[str]()
        withheld: dict[str, HeldDifference] = {}
        for branch in branches:
            standing = self._standing(branch)
            beside: Files = {}
            if branch == "space" and self._remote.transcripts:
                transcripts = Transcripts(store, contents, state, self.pulled.notices)
                transcripts.take(standing.remote_tree)
                beside = transcripts.to_send() if sends else {}
            pushing = Push(store, contents, standing, state.held)
            if sends and not pushing.changes and (reason := _owed(pushing.files, beside)):
                note_in_history(store, contents, branch, reason)
                standing = self._standing(branch)
                pushing = Push(store, contents, standing, state.held)
            if sends and pushing.changes:
                heads[branch] = pushing.write(self.mirror, beside, self._progress)
                sent |= {told.change for told, _ in pushing.changes}
            withheld |= pushing.withheld if sends else {}
            standings.append(standing)
        if heads:
            self.mirror.push(self._remote.url, heads, self._progress)
            self.sent |= sent
        if sends:
            state.held = {
                p: h for p, h in state.held.items() if h.code or branch_of(p) not in branches
            } | withheld
        if transcripts:
            transcripts.note_sent()
        for standing in standings:
            branch, tip = standing.branch, heads.get(standing.branch, standing.remote_head)
            if standing.head and (sends or not standing.outgoing):
                change = SyncCommit(store.history, branch, standing.head).change
                state.levels[branch] = Level(change, standing.head, tip or "")
                state.seen |= {branch: tip} if tip else {}

    def _standing(self, branch: str) -> Divergence:
        return Divergence(self._store, self.mirror, branch, self.state.levels.get(branch))

    def _require_private(self) -> None:
        if self.mirror.branches_at(self._remote.url, self._progress).intersection(BRANCHES):
            raise SpaceError("not_private", NOT_PRIVATE)

    def _require_this_space(self) -> None:
        content, theirs = self.mirror.latest(SETTINGS_FILE), None
        with suppress(SpaceError):  # Later on, it is refused as any broken file is.
            theirs = None if content is None else Settings.parse(content)
        ours = (self._store.id, self._store.settings.id)
        # Each computer has made its own roots, which are known by their branches' names.
        is_known = "space" in self.state.seen or self._store.root_name
        if not (is_known or (theirs and theirs.id in ours)):
            raise SpaceError(
                "another_space",
                "The remote's branch `space` belongs to another space. Clone that one, or give "
                "this one a repository of its own.",
            )
        if theirs and theirs.format > FORMAT:
            message = f"The remote has format {theirs.format}, from a newer Spacekeeper. Upgrade."
            raise SpaceError("read_only", message)


def _owed(files: Files, transcripts: Files) -> str:
    """The reason for a commit, if the remote must change though no Change here says so."""
    if files:
        return f"Sent this machine's version of {counted(len(files), 'file')}"
    return f"Shared {counted(len(transcripts), 'transcript')}" if transcripts else ""


def _rewritten(branch: str, *, is_gone: bool) -> SpaceError:
    fate = "has been deleted" if is_gone else "has been rewritten, as by a forced push"
    return SpaceError(
        "rewritten",
        f"The remote's branch `{branch}` {fate}: it lacks commits that it had before. Nothing was "
        "changed here or there. Find out why. If it was meant, accept it "
        "(`sync --accept-rewrite`), which also sends again the changes that it lacks.",
    )
