"""Masking secrets in this machine's history. Revisions keep their names, so sync goes on."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from spacekeeper.adapters.documents.formats import is_pdf
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.system.folders import remove_folder
from spacekeeper.base.text.lines import counted
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import SyncCommit
from spacekeeper.services.sync.exchange import one_at_a_time
from spacekeeper.services.sync.mirror import Mirror
from spacekeeper.services.sync.pack import write_pack
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.rebase import CommitChain
from spacekeeper.services.sync.remote import mirror_folder
from spacekeeper.store.care.secret_recheck import take_out
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.commit_message import CommitMessage
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.git_tree import TreeFile
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.file_names import without_secrets

WARNING = (
    "Purging does not make a secret safe: rotate it where it was issued. Remotes, other machines "
    "and backups keep their copies. On this machine it is masked in all of history, for good."
)


@dataclass
class Traces:
    """Where history holds secrets: never their values."""

    kinds: dict[str, list[str]] = field(default_factory=dict)  # By path.
    revisions: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if not self.revisions:
            return "History holds no secret that Spacekeeper can detect."
        places = [f"{place}: {', '.join(kinds)}" for place, kinds in sorted(self.kinds.items())]
        return "\n".join([f"Secrets are in {counted(len(self.revisions), 'revision')}:", *places])


class Purge:
    def __init__(self, store: Store, progress: Progress) -> None:
        store.actor.require_person("purge history")
        self._store = store
        self._progress = progress
        self._gate = store.gate()
        self._own = store.own_secrets.values()
        self._mirror = Mirror(mirror_folder(store.root))
        self._contents = ContentsByHash(store.history)
        self._kinds: dict[str, list[str]] = {}

    def find(self) -> Traces:
        traces, commits = Traces(), self._commits()
        for done, told in enumerate(commits):
            self._progress.at("Reading history", done, len(commits))
            revision = told.message.revision
            found = {"A change's reason": [f.kind for f in self._gate.findings(revision.reason)]}
            for path, (_, file) in told.files.items():
                in_name = ["a secret in its name"] if self._clean_path(path) != path else []
                found[self._clean_path(path)] = [*in_name, *self._kinds_in(file)]
            for place in filter(found.get, found):
                traces.kinds[place] = sorted({*traces.kinds.get(place, ()), *found[place]})
            if any(found.values()) and revision.revision not in traces.revisions[-1:]:
                traces.revisions.append(revision.revision)
        return traces

    def run(self) -> Traces:
        store = self._store
        self.find()  # Reading takes long, so most of it is done before the lock is taken.
        with one_at_a_time(store, self._progress), store.writing():
            store.catch_up()
            if (traces := self.find()).revisions:
                self._mask_todays_files()
                self._rewrite()
            # Also where nothing is found, as an earlier purge may have been cut short.
            self._sweep()
        return traces

    def _commits(self) -> list[SyncCommit]:
        history, commits = self._store.history, []
        for branch, head in history.heads().items():
            commit: str | None = head
            while commit:
                commits.append(SyncCommit(history, branch, commit))
                commit = history.parent(commit)
        return commits[::-1]

    def _kinds_in(self, file: TreeFile | None) -> list[str]:
        if file and file.hash not in self._kinds:
            findings = self._gate.findings_in_file(self._store.history.content(file.hash))
            self._kinds[file.hash] = [finding.kind for finding in findings]
        return self._kinds[file.hash] if file else []

    def _clean_path(self, path: str) -> str:
        return without_secrets(path, self._own) if self._own else path

    def _clean(self, file: TreeFile | None) -> TreeFile | None:
        if not (file and self._kinds_in(file)):
            return file
        masked = self._gate.mask_file(self._store.history.content(file.hash))
        return self._contents.add(masked, file.mode)

    def _mask_todays_files(self) -> None:
        store = self._store
        if self._own:
            take_out(store, self._own)
        draft = Draft(store)
        for file in store.cache.files():
            if self._kinds_in(TreeFile(file.hash)):
                on_disk = disk.read_if_there(store.root / file.path)
                if on_disk is not None and on_disk != store.content(file):
                    store.kept.put_back(file.path, self._gate.mask_file(on_disk))
                if is_pdf(content := store.content(file)):  # Masking leaves only its text.
                    store.quarantine.put(file.path, content, ", ".join(self._kinds[file.hash]))
                draft.write(file.path, self._gate.mask_file(content))
        # Even with no edit, so that the log shows that history was rewritten, and by whom.
        reason = f"Purged secrets from one machine's history, as {store.actor} asked"
        store.lander.land(Change(SUPERVISOR, "history.purge", reason, draft.edits))

    def _rewrite(self) -> None:
        history = self._store.history
        lines = {branch: CommitChain(history, self._contents, None) for branch in history.heads()}
        for told in self._commits():
            line, (revision, moves, arrived) = lines[told.branch], told.message
            # Deletions first, as a file may have been renamed to what its name now becomes.
            touched = sorted(told.files.items(), key=lambda item: item[1][1] is not None)
            files = {self._clean_path(path): self._clean(file) for path, (_, file) in touched}
            moves = {self._clean_path(new): self._clean_path(old) for new, old in moves.items()}
            masked = revision._replace(reason=self._gate.mask(revision.reason))
            is_last = told.commit == history.heads()[told.branch]
            tree = history.tree_of(told.commit) if is_last else line.edited(line.tree, files)
            line.add(CommitMessage(masked, moves, arrived), tree, told)
        history.flush([name for line in lines.values() for name in line.written])
        history.move_heads({branch: line.head or "" for branch, line in lines.items()})

    def _sweep(self) -> None:
        store = self._store
        objects = store.history.folder / "objects"
        with tempfile.TemporaryDirectory(dir=store.history.folder) as scratch:
            packed = write_pack(store.history, store.history.heads(), Path(scratch))
            disk.flush(packed)
            store.history.close()
            kept = [objects / "pack" / file.name for file in packed]
            for file, target in zip(packed, kept, strict=True):
                disk.replace(file, target)
        disk.flush([objects / "pack"])
        for file in objects.rglob("*"):
            if file.is_file() and file not in kept:
                file.chmod(0o600)  # Windows deletes no read-only file.
                file.unlink()
        self._mirror.discard()
        remove_folder(store.private / "staging")
        store.cache.rebuild(store.history)
        store.log.restore()
        if self._mirror.folder.exists():
            raise SpaceError(
                "disk",
                f"History is purged, but the copy of the remote in {self._mirror.folder} could "
                "not be removed, and may hold the secret. Delete that folder.",
            )
