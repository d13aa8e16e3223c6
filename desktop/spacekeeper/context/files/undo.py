"""Undo and redo across a space and its roots, which each have a history of their own."""

from collections.abc import Callable
from dataclasses import replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.files.moves import MOVES
from spacekeeper.context.files.places import Places, title_of
from spacekeeper.services.sync import delivery
from spacekeeper.store.core import undo
from spacekeeper.store.core.change import Outcome, Revision
from spacekeeper.store.core.store import Store


class JointUndo:
    def __init__(self, places: Places, guard_of: Callable[[Store], undo.Guard]) -> None:
        self._places = places
        self._guard_of = guard_of

    def undo(self, name: str | None) -> Outcome:
        """By default this person's last change, in the space or in a root."""
        self._places.here.actor.require_person("undo")
        store = self.holder_of(name) if name else self._latest(undo.last_standing)
        outcome = self._with_other_half(store, undo.undo(store, name, self._guard_of(store)))
        sent = delivery.warnings_for_change(store, store.timeline.find(outcome.id).undoes)
        return replace(outcome, warnings=(*outcome.warnings, *sent))

    def redo(self) -> Outcome:
        self._places.here.actor.require_person("redo")
        store = self._latest(undo.last_redoable)
        return self._with_other_half(store, undo.redo(store, self._guard_of(store)))

    def holder_of(self, name: str) -> Store:
        for store in self._places.everywhere():
            try:
                store.timeline.find(name)
                return store
            except SpaceError as error:
                if error.code != "not_found":
                    raise
        return self._places.here

    def _latest(self, look: Callable[[Store], Revision | None]) -> Store:
        found = [(last.time, store) for store in self._places.near() if (last := look(store))]
        return max(found, key=lambda pair: pair[0])[1] if found else self._places.here

    def _with_other_half(self, store: Store, outcome: Outcome) -> Outcome:
        move = store.timeline.find(outcome.id)
        while move.undoes and (earlier := store.timeline.of_change(move.undoes)):
            move = earlier
        if move.action not in MOVES:
            return outcome
        for other in self._places.everywhere():
            half = other.timeline.of_change(move.change)
            # A copy of this space has this very commit, and is not the other half.
            if half and half.revision != move.revision:
                try:
                    if other.timeline.is_undone(half) != store.timeline.is_undone(move):
                        undo.undo(other, _last_word_on(other, half).revision)
                except SpaceError as error:
                    warning = f"{title_of(other)} was left as it is: {error.message}"
                    return replace(outcome, warnings=(warning,))
                return outcome
        return replace(outcome, warnings=("The move’s other place is not on this machine.",))


def _last_word_on(store: Store, revision: Revision) -> Revision:
    """Itself, or the latest of the undos and redos that followed it."""
    for later in reversed(store.timeline.by_person(store.actor)):
        revision = later if later.undoes == revision.change else revision
    return revision
