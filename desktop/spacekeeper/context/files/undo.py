"""Undo and redo across a space and its roots, which each have a history of their own."""

from collections.abc import Callable
from dataclasses import replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.files.places import Places, title_of
from spacekeeper.store.core.change import MOVES, Outcome, Revision
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import answers, undo


class JointUndo:
    """Undo for one person. Changes with one id in several places are taken back together."""

    def __init__(self, places: Places) -> None:
        self._places = places

    def undo(self, name: str | None) -> Outcome:
        """By default this person's last change, in the space or in a root."""
        self._places.here.actor.require_person("undo")
        store = self.holder_of(name) if name else self._latest(undo.last_standing)
        if not name and (answered := self._answered_since(undo.last_standing(store))):
            return answers.take_back(*answered)
        return self._with_other_parts(store, undo.undo(store, name))

    def redo(self) -> Outcome:
        self._places.here.actor.require_person("redo")
        store = self._latest(undo.last_redoable)
        return self._with_other_parts(store, undo.redo(store))

    def holder_of(self, name: str) -> Store:
        for store in self._places.everywhere():
            try:
                store.timeline.find(name)
                return store
            except SpaceError as error:
                if error.code != "not_found":
                    raise
        return self._places.here

    def _answered_since(self, last: Revision | None) -> tuple[Store, answers.Answer] | None:
        found = [
            (store, answer)
            for store in self._places.near()
            if (answer := answers.last_answer(store))
            and (not last or answer.after == last.change or answer.time >= last.time)
        ]
        return max(found, key=lambda pair: pair[1].time, default=None)

    def _latest(self, look: Callable[[Store], Revision | None]) -> Store:
        found = [(last.time, store) for store in self._places.near() if (last := look(store))]
        return max(found, key=lambda pair: pair[0])[1] if found else self._places.here

    def _with_other_parts(self, store: Store, outcome: Outcome) -> Outcome:
        first = store.timeline.find(outcome.id)
        while first.undoes and (earlier := store.timeline.of_change(first.undoes)):
            first = earlier
        parts, warnings = self._other_parts(first), list(outcome.warnings)
        if first.action in MOVES and not parts:
            warnings.append("The move’s other place is not on this machine.")
        for other, part in parts.items():
            try:
                if other.timeline.is_undone(part) != store.timeline.is_undone(first):
                    warnings += undo.undo(other, _last_word_on(other, part).revision).warnings
            except SpaceError as error:
                warnings.append(f"{title_of(other)} was left as it is: {error.message}")
        return replace(outcome, warnings=tuple(dict.fromkeys(warnings)))

    def _other_parts(self, first: Revision) -> dict[Store, Revision]:
        """A move has one, which may be in another space. A batch has them in the roots."""
        is_move, parts = first.action in MOVES, {}
        for other in self._places.everywhere() if is_move else self._places.near():
            part = other.timeline.of_change(first.change)
            # A copy of this space has this very commit, and is no other part.
            if part and part.revision != first.revision:
                parts[other] = part
                if is_move:
                    break
        return parts


def _last_word_on(store: Store, revision: Revision) -> Revision:
    """Itself, or the latest of the undos and redos that followed it."""
    for later in reversed(store.timeline.by_person(store.actor)):
        revision = later if later.undoes == revision.change else revision
    return revision
