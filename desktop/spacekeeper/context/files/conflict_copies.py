"""Merging the copy that a cloud service makes when two machines change one file."""

from itertools import islice

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.memory import record
from spacekeeper.store.core.change import Change, Outcome
from spacekeeper.store.core.content import check_size
from spacekeeper.store.core.copies import CONFLICT_COPY, original_of
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import Outside, kind_of
from spacekeeper.store.core.merges import merge_contents
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Summary
from spacekeeper.store.review.submit import submit

_MOST_VERSIONS = 20


def merge_copy(store: Store, path: str) -> Outcome:
    """Its differences become a proposal, and the copy moves to `.space/kept/`."""
    store.actor.require_person("merge a conflict copy")
    with store.writing():
        store.catch_up()
        is_listed = (CONFLICT_COPY, path) in {(p.code, p.path) for p in store.file_problems()}
        if not is_listed or not (original := original_of(store.root, path)):
            raise SpaceError("not_found", f"{path} is not one of this space's conflict copies.")
        if (file := store.root / path).is_symlink() or not file.is_file():
            raise SpaceError("not_a_file", f"{path} is a link or a special file. Remove it.")
        check_size(original, file.stat().st_size)
        content = store.gate().mask_file(file.read_bytes())
        outcome = Outcome("applied", original)
        if take_lines := store.wiring.on_put_back(original):
            take_lines(store, content)
        elif kind_of(original).outside is Outside.RECORD:  # The rest only the app writes.
            merged = _merged(store, original, content)
            if merged != store.read(original):
                outcome = _propose(store, original, merged, f"From the conflict copy {path}")
        store.kept.copy(path, content)
        file.unlink()
        store.catch_up([path])
    return outcome


def _merged(store: Store, path: str, copy: bytes) -> bytes:
    """With what the original has gained since the two parted; the copy alone if they clash."""
    versions = islice(store.timeline.versions(path), _MOST_VERSIONS)
    past = (store.history.content(v.touch.after) for v in versions if v.touch.after)
    lines = set(copy.splitlines())
    # A version that is the copy itself was recorded before the other machine's took its place.
    earlier = (content for content in past if content != copy)
    base = min(earlier, key=lambda old: len(lines ^ set(old.splitlines())), default=copy)
    merged, has_conflict = merge_contents(path, base, store.read(path), copy)
    return copy if has_conflict or merged is None else merged


def _propose(store: Store, path: str, content: bytes, reason: str) -> Outcome:
    draft, summary = Draft(store), Summary("file", path, path)
    draft.write(path, content)
    if kind_of(path).is_memory:
        memory = record.parse(path, content, "", "")
        summary = Summary("memory", memory.title, memory.id, memory.text)
    change = Change(store.actor, f"{summary.kind}.edit", reason, draft.edits)
    return submit(store, change, summary, wait=True)
