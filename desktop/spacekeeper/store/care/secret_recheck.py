"""Taking one of the space's own secrets out of what was saved before it was known as one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from spacekeeper.adapters.documents.formats import is_pdf
from spacekeeper.base.system import disk
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import kind_of
from spacekeeper.store.core.outside import quarantine_memory
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.detection import find_own_secrets
from spacekeeper.store.secrets.file_names import without_secrets
from spacekeeper.store.secrets.gate import describe, own_secrets_in


@dataclass(frozen=True)
class Recheck:
    """Where a newly named secret turned out to be."""

    quarantined: tuple[str, ...] = ()
    masked: tuple[str, ...] = ()
    renamed: tuple[str, ...] = ()
    revisions: tuple[str, ...] = ()  # History keeps these, so the secret should be replaced.
    missing: tuple[str, ...] = ()  # The recheck waits for the values of these.

    @property
    def warnings(self) -> tuple[str, ...]:
        said = {
            f"Moved to the quarantine: {', '.join(self.quarantined)}.": self.quarantined,
            f"Masked in: {', '.join(self.masked)}.": self.masked,
            f"Taken out of the name of: {', '.join(self.renamed)}.": self.renamed,
            "This space's history holds it, so replace it where it was issued.": self.revisions,
            f"Work still waits for the value of: {', '.join(self.missing)}.": self.missing,
        }
        return tuple(sentence for sentence, where in said.items() if where)


def any_holds(store: Store, files: Iterable[Tracked], own: Mapping[str, str]) -> bool:
    return any(
        without_secrets(file.path, own) != file.path
        or own_secrets_in(store.content(file), own).findings
        for file in files
    )


def take_out(store: Store, own: Mapping[str, str]) -> Recheck:
    """Rename, mask or quarantine every file that holds one of `own`. Call it under the lock."""
    revisions = _revisions_holding(store, own)
    gate, draft, files = store.gate(), Draft(store), store.cache.files()
    moves = {f.path: new for f in files if (new := without_secrets(f.path, own)) != f.path}
    held, masked, renamed = [], [], []
    for file in files:
        recorded = content = store.content(file)
        path = draft.free_path(moves[file.path]) if file.path in moves else file.path
        findings = own_secrets_in(content, own).findings
        # A PDF cannot be masked in place.
        if findings and (kind_of(path).is_memory or is_pdf(content)):
            held.append((path, content, describe(findings)))
        else:
            content = _relinked(gate.mask_file(content) if findings else content, moves)
            masked += [path] if content != recorded else []
            renamed += [path] if path != file.path else []
        if (path, content) != (file.path, recorded):
            draft.move(file.path, path, content)
        if findings or (path, content) != (file.path, recorded):
            _keep_unrecorded_edit(store, file.path, path, recorded)
    if draft.edits:
        reason = f"Masked the secret {', '.join(own)}"
        store.lander.land(Change(SUPERVISOR, "quarantine", reason, draft.edits))
    for path, content, found in held:
        quarantine_memory(store, path, content, found)
    if draft.edits or held or revisions:
        store.cache.rebuild(store.history)
    return Recheck(tuple(path for path, _, _ in held), tuple(masked), tuple(renamed), revisions)


def _relinked(content: bytes, moves: Mapping[str, str]) -> bytes:
    """Memories name their job's file, and proposals the files that they would write."""
    for old, new in moves.items():
        for before, after in zip(old.split("/"), new.split("/"), strict=True):
            for lead in "/(" if before != after else "":
                content = content.replace(f"{lead}{before}".encode(), f"{lead}{after}".encode())
    return content


def _keep_unrecorded_edit(store: Store, path: str, new_path: str, recorded: bytes) -> None:
    """An outside edit that the gate held back is in no commit, and is about to be written over."""
    found = disk.read_if_there(store.root / path)
    if found is not None and found != recorded:
        store.kept.put_back(new_path, store.gate().mask_file(found))


def _revisions_holding(store: Store, own: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(
        revision.revision
        for revision in store.timeline.newest_first()
        if find_own_secrets(revision.reason, own)
        or any(
            without_secrets(touch.path, own) != touch.path
            or own_secrets_in(store.history.content(touch.after), own).findings
            for touch in store.timeline.touches(revision)
            if touch.after
        )
    )
