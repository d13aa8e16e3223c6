"""Undo and redo: a new Change that takes an earlier one back and keeps what came after."""

from collections.abc import Sequence
from itertools import takewhile

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.change import Change, Outcome, Revision, Touch
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.replay import ReplayedFile, following_renames, replay
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submit import submit

_CREATION = "space.create"
# These finish the same person's Change before them, and are taken back with it.
_SEQUELS = ("skill.mend", "skill.merge", "skill.install-more")


def undo(store: Store, name: str | None = None) -> Outcome:
    """Take back the named revision, or else this person's last that still stands."""
    with store.writing():
        revision = store.timeline.find(name) if name else last_standing(store)
        if revision is None:
            raise SpaceError("nothing_to_undo", "You have no change to undo.")
        if revision.action == _CREATION:
            raise SpaceError("refused", "The creation of the space cannot be undone.")
        if store.timeline.is_undone(revision):
            raise SpaceError("nothing_to_undo", f"Already undone: {revision.reason}")
        is_redo = revision.action == "undo"
        deed = revision.reason.partition(": ")[2] if revision.undoes else revision.reason
        action, reason = ("redo", f"Redid: {deed}") if is_redo else ("undo", f"Undid: {deed}")
        draft = _inverse(store, [revision, *_sequels(store, revision)])
        change = Change(store.actor, action, reason, draft.edits, undoes=revision.change)
        outcome = submit(store, change, change.id)
        if outcome.revision is None:
            # Going on to an earlier change unasked would undo what nobody meant.
            advice = "To undo an earlier change, choose it in the log."
            raise SpaceError("nothing_to_undo", f"Nothing is left of: {revision.reason}. {advice}")
        return outcome


def redo(store: Store) -> Outcome:
    """Take back this person's last undo, unless they have done something else since."""
    with store.writing():
        if revision := last_redoable(store):
            return undo(store, revision.revision)
    raise SpaceError("nothing_to_undo", "There is nothing to redo.")


def last_redoable(store: Store) -> Revision | None:
    latest = takewhile(lambda revision: revision.undoes, store.timeline.by_person(store.actor))
    return next((r for r in latest if r.action == "undo" and not store.timeline.is_undone(r)), None)


def last_standing(store: Store) -> Revision | None:
    for revision in store.timeline.by_person(store.actor):
        is_passed_over = revision.action in ("undo", _CREATION, *_SEQUELS)
        if not is_passed_over and not store.timeline.is_undone(revision):
            return revision
    return None


def _sequels(store: Store, revision: Revision) -> list[Revision]:
    if revision.action not in ("skill.install", "skill.update"):
        return []
    later = takewhile(lambda other: other != revision, store.timeline.newest_first())
    own = [other for other in later if other.actor_id == revision.actor_id]
    sequels = takewhile(lambda other: other.action in _SEQUELS, reversed(own))
    return [sequel for sequel in sequels if not store.timeline.is_undone(sequel)]


def _net_touches(store: Store, revisions: Sequence[Revision]) -> list[Touch]:
    net: dict[str, Touch] = {}
    for revision in revisions:
        for touch in store.timeline.touches(revision):
            first = net.get(touch.path, touch)
            net[touch.path] = first._replace(after=touch.after, executable=touch.executable)
    return [
        touch
        for touch in net.values()
        if (touch.before, touch.was_executable) != (touch.after, touch.executable)
    ]


def _inverse(store: Store, revisions: Sequence[Revision]) -> Draft:
    touches, revision = _net_touches(store, revisions), revisions[-1]
    store.catch_up([touch.path for touch in touches])
    draft = Draft(store)
    for kind in store.wiring.kinds:
        touches = [touch for touch in touches if not kind.take_back(store, touch, draft)]
    for step in following_renames(store, _steps_back(store, touches), revision):
        change = replay(store, draft, step, revision)
        if change.conflict:
            raise SpaceError(
                "conflict",
                f"{change.source} has since changed in the same place, so nothing was undone. "
                "Restore an earlier version from its history instead.",
            )
        change.make(draft)
    return draft


def _steps_back(store: Store, touches: Sequence[Touch]) -> list[ReplayedFile]:
    by_path = {touch.path: touch for touch in touches}
    moved_away = {touch.moved_from for touch in touches}
    steps = []
    for touch in touches:
        if touch.path not in moved_away:
            old = by_path.get(touch.moved_from or "", touch)
            content = store.history.content(old.before) if old.before else None
            keeps_bit = touch.after and old.was_executable == touch.executable
            executable = None if keeps_bit else bool(old.was_executable)
            steps.append(ReplayedFile(touch.path, touch.after, old.path, content, executable))
    return steps
