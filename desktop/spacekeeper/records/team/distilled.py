"""The learnings that came of a shared document, for when that document is taken back."""

from spacekeeper.base.text.lines import counted
from spacekeeper.records.shares import shelf
from spacekeeper.records.team import offers, smriti
from spacekeeper.store.core.change import Change, Touch
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store


def withdraw(store: Store, draft: Draft, share: str, since: str = "") -> None:
    """Take those that still wait out of the Inbox. It is no rejection, and undo returns them."""
    for proposal in offers.waiting(store, offers.LEARNING):
        is_distilled = proposal.summary.evidence.speaker == "document"
        if is_distilled and _is_in(proposal.summary.source, share) and proposal.time >= since:
            draft.delete_folder(proposal.folder)


def follow_undo(store: Store, touch: Touch, draft: Draft) -> None:
    """Undoing a version of a share, or its mode, takes along what was distilled since."""
    share = shelf.path_of(touch.path)
    if touch.after and shelf.is_share(share):
        versions = store.timeline.versions(touch.path)
        if made := next((v.revision for v in versions if v.touch == touch), None):
            withdraw(store, draft, share, made.time)


def warnings(store: Store, change: Change) -> list[str]:
    """A person promoted these, so they stay until a person reverts them."""
    if change.action not in ("undo", "share.revoke"):
        return []
    shares = [edit.path for edit in change.edits if edit.base and shelf.is_share(edit.path)]
    learnings = smriti.standing(store.read(smriti.PATH)) if shares else []
    return [
        f"Team memory still holds {counted(count, 'learning')} from {share}. "
        "Revert what no longer holds."
        for share in shares
        if (count := sum(_is_in(learning.source, share) for learning in learnings))
    ]


def _is_in(source: str, share: str) -> bool:
    return source.rpartition(":")[0] == share
