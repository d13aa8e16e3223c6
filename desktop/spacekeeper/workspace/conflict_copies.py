"""Merging the copy that Dropbox or Syncthing makes when two machines change one file."""

from spacekeeper.errors import SpaceError
from spacekeeper.memory import record
from spacekeeper.review.proposal import Summary
from spacekeeper.review.submit import submit
from spacekeeper.store.change import Change, Outcome
from spacekeeper.store.draft import Draft
from spacekeeper.store.paths import CONFLICT_COPY, original_of
from spacekeeper.store.rules import Outside, check_size, rule_for
from spacekeeper.store.store import Store


def merge_copy(store: Store, path: str) -> Outcome:
    """Its differences become a proposal, and the copy moves to `.space/kept/`."""
    store.actor.require_person("merge a conflict copy")
    with store.writing():
        store.catch_up()
        if (CONFLICT_COPY, path) not in {(p.code, p.path) for p in store.file_problems()}:
            raise SpaceError("not_found", f"{path} is not one of this space's conflict copies.")
        file, original = store.root / path, original_of(path)
        check_size(original, file.stat().st_size)
        content = store.gate().mask_file(file.read_bytes())
        outcome = Outcome("applied", original)
        # What only the app writes has nothing to merge.
        if rule_for(original).outside is Outside.RECORD and content != store.read(original):
            outcome = _propose(store, original, content, f"From the conflict copy {path}")
        store.kept.copy(path, content)
        file.unlink()
        store.catch_up([path])
    return outcome


def _propose(store: Store, path: str, content: bytes, reason: str) -> Outcome:
    draft, summary = Draft(store), Summary("file", path, path)
    draft.write(path, content)
    if rule_for(path).is_memory:
        memory = record.parse(path, content, "", "")
        summary = Summary("memory", memory.title, memory.id, memory.text)
    change = Change(store.actor, f"{summary.kind}.edit", reason, draft.edits)
    return submit(store, change, summary, wait=True)
