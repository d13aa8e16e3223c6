"""What a sync would send, by what was last seen of the remote. Nothing is asked of it."""

from contextlib import closing
from dataclasses import dataclass

from spacekeeper.base.text.lines import counted
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import Divergence
from spacekeeper.services.sync.mirror import Mirror
from spacekeeper.services.sync.privacy import Privacy
from spacekeeper.services.sync.push import Push
from spacekeeper.services.sync.remote import Remote, mirror_folder
from spacekeeper.services.sync.state import State
from spacekeeper.services.sync.transcripts import Transcripts
from spacekeeper.store.core.history import BRANCHES
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.survey import printable
from spacekeeper.store.review import table as proposals


@dataclass(frozen=True)
class SyncPreview:
    url: str
    files: tuple[str, ...]
    deletions: tuple[str, ...]
    changes: int
    private_jobs: int
    private_proposals: int

    @property
    def lines(self) -> tuple[str, ...]:
        return (*self.files, *(f"{path} (deleted)" for path in self.deletions))

    @property
    def summary(self) -> str:
        goes = f"Nothing is waiting to be sent to {self.url}."
        if self.lines or self.changes:
            goes = f"A sync sends {counted(len(self.lines), 'file')} to {self.url}"
            history = f", and {counted(self.changes, 'change')} with authors and earlier versions"
            goes += f"{history * bool(self.changes)}."
        counts = ((self.private_jobs, "private job"), (self.private_proposals, "private proposal"))
        stays = " and ".join(counted(number, noun) for number, noun in counts if number)
        return f"{goes} Not sent: {stays}." if stays else goes


def preview(store: Store, remote: Remote) -> SyncPreview:
    state, folder = State.load(store, remote.url), mirror_folder(store.root)
    # Until this remote has been fetched, the mirror is of another.
    with closing(Mirror(folder if state.seen else folder / "none")) as mirror:
        contents, levels = (
            ContentsByHash(store.history, mirror),
            state.levels if mirror.heads() else {},
        )
        standings = {b: Divergence(store, mirror, b, levels.get(b)) for b in BRANCHES}
        pushings = [Push(store, contents, one, state.held) for one in standings.values()]
        files = {path: file for pushing in pushings for path, file in pushing.files.items()}
        if remote.transcripts:
            files |= Transcripts(store, contents, state, []).to_send()
        privacy = Privacy(store, standings["space"].theirs)
        return SyncPreview(
            url=remote.url,
            files=tuple(printable(path) for path in sorted(files) if files[path]),
            deletions=tuple(printable(path) for path in sorted(files) if not files[path]),
            changes=len({told.change for pushing in pushings for told, _ in pushing.changes}),
            private_jobs=sum(privacy.keeps(file.path) for file in store.cache.files("runs")),
            private_proposals=sum(privacy.keeps(p.path) for p in proposals.select(store.cache.db)),
        )
