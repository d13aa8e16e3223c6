"""Moving a person's own copies of skills out of their agents' way, and back."""

import os
from collections.abc import Collection

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills import personal
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.personal import Original
from spacekeeper.records.skills.shelf import SkillShelf
from spacekeeper.store.core.change import Problem


class Originals(SkillShelf):
    def originals(self, names: Collection[str] = ()) -> list[Original]:
        """Those that clash with a skill, then those that were moved aside. By default, of all."""
        self._store.actor.require_person("see your agents' own skills")
        clashes = personal.clashes(self._store, self._sources())
        in_place = [Original(name, path) for name, paths in clashes.items() for path in paths]
        meant = {*names, *map(self.name_today, names)}
        return [o for o in (*in_place, *self.moved_aside()) if not names or o.name in meant]

    def moved_aside(self) -> list[Original]:
        """Under the names that their skills have now."""
        return [o._replace(name=self.name_today(o.name)) for o in personal.moved_aside()]

    def move_originals(self, names: Collection[str] = ()) -> list[Original]:
        for name in names:
            self._require(name)
        with self._store.writing():
            found = [original for original in self.originals(names) if not original.backup]
            # Two of the agents' folders can be one.
            return [personal.move_aside(*o[:2]) for o in found if os.path.lexists(o.path)]

    def put_originals_back(self, names: Collection[str] = ()) -> list[Original]:
        with self._store.writing():
            if not (moved := [original for original in self.originals(names) if original.backup]):
                raise SpaceError("not_found", "No such original was moved aside.")
            for original in moved:
                personal.put_back(original)
        return moved

    def original_notices(self) -> list[Problem]:
        found = []
        for name, path, backup in self.originals() if self._store.actor.is_person else ():
            command = f"spacekeeper skill originals {name}"
            if not backup:
                said = f"{personal.effect_of(path)} Move it aside: `{command} --move-aside`."
                found.append(Problem("skill_clash", folder_of(name), said))
            elif self._was_removed(name):
                said = f"It is gone, and {path} is still moved aside: `{command} --put-back`."
                found.append(Problem("skill_moved_aside", folder_of(name), said))
        return found

    def _was_removed(self, name: str) -> bool:
        return not self._exists(name) and bool(self._store.timeline.last_change_in(folder_of(name)))
