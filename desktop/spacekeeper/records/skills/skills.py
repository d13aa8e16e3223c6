"""`space.skills`: the life of a skill as a whole."""

import io
import os
import stat
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import one_line
from spacekeeper.records.skills import trust
from spacekeeper.records.skills.assessment import Assessment, assess, left_behind
from spacekeeper.records.skills.entries import WRITTEN, Entries, SkillEntry
from spacekeeper.records.skills.files import Files
from spacekeeper.records.skills.format import with_name
from spacekeeper.records.skills.imports import SkillImports
from spacekeeper.records.skills.inspection import SkillInspection, inspect
from spacekeeper.records.skills.names import called, folder_of, free_name
from spacekeeper.records.skills.originals import Originals
from spacekeeper.records.skills.personal import effect_of
from spacekeeper.records.skills.revisions import Revisions
from spacekeeper.records.skills.shelf import Content, state_of
from spacekeeper.records.skills.writer import UNSAID, Why
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.replay import FileChange

Names = str | Sequence[str]  # Several change as one, with one undo.


class Skills(Files, Revisions, SkillImports, Originals):
    def new(self, name: str, description: str = "", *, why: Why = UNSAID) -> Outcome:
        document = Document.parse((RESOURCES / "templates" / SKILL_FILE).read_text("utf-8"))
        if description.strip():
            document = document.with_value("description", description.strip())
        with self._changing(name) as draft:
            self._require_free(name)
            draft.write(f"{folder_of(name)}/{SKILL_FILE}", with_name(str(document), name).encode())
            entry = SkillEntry(origin=WRITTEN, reviewed=True)
            return self._submit(name, "add", f"Created the skill {name}", draft, why, {name: entry})

    def rename(self, name: str, new_name: str, *, why: Why = UNSAID) -> Outcome:
        with self._changing(name, new_name) as draft:
            contents = self.contents(name)
            self._require_free(new_name, but=name)
            self._require_recorded(name)
            for file in contents:
                source, target = (f"{folder_of(n)}/{file.path}" for n in (name, new_name))
                draft.move(source, target, _named(file, new_name))
            entries = {name: None, new_name: Entries(self._store).of(name)}
            deed = f"Renamed the skill {name} to {new_name}"
            dead = left_behind(self._store, [name])
            outcome = self._submit(name, "rename", deed, draft, why, entries)
        outcome = replace(outcome, warnings=(*outcome.warnings, *dead))
        return replace(outcome, id=new_name) if outcome.status == "applied" else outcome

    def duplicate(self, name: str, new_name: str = "", *, why: Why = UNSAID) -> Outcome:
        with self._changing(name, new_name) as draft:
            contents, old = self.contents(name), Entries(self._store).of(name)
            new_name = new_name or free_name(name, (self._taken_names() | {name}).__contains__)
            self._require_free(new_name)
            for file in contents:
                path = f"{folder_of(new_name)}/{file.path}"
                draft.write(path, _named(file, new_name), executable=file.executable)
            entry = SkillEntry(
                origin=old.origin, reviewed=self.get(name).reviewed, enabled=old.enabled
            )
            entry = replace(entry, tags=old.tags, projects=old.projects)
            deed = f"Copied the skill {name} to {new_name}"
            outcome = self._submit(new_name, "duplicate", deed, draft, why, {new_name: entry})
            if outcome.status == "applied" and not trust.withheld(self._store, name):
                trust.allow(self._store, new_name)
            return outcome

    def remove(self, name: Names, *, why: Why = UNSAID) -> Outcome:
        names = _each(name)
        if len(names) > 1:
            self._store.actor.require_person("remove several skills at once")
        with self._changing(*names) as draft:
            for each in names:
                self._require(each)
                self._require_recorded(each)
                draft.delete_folder(folder_of(each))
            deed = f"Removed {'the skill ' * (len(names) == 1)}{called(names)}"
            outcome = self._submit(names[0], "remove", deed, draft, why, dict.fromkeys(names))
            return replace(outcome, warnings=left_behind(self._store, names))

    def enable(self, name: Names, on: bool = True) -> Outcome:
        deed = f"Switched {called(_each(name))} {'on' if on else 'off'}"
        outcome = self._switch(name, "enable" if on else "disable", deed, enabled=on)
        said = (effect_of(o.path) for o in self.originals(_each(name)) if not o.backup)
        return replace(outcome, warnings=tuple(said))

    def disable(self, name: Names) -> Outcome:
        return self.enable(name, on=False)

    def assign(
        self, name: Names, *, tags: Names | None = None, projects: Names | None = None
    ) -> Outcome:
        """Set its tags, or the names of the projects that get it. With no project, all do."""
        given = {"tags": tags, "projects": projects}
        labels = {key: _labels(words) for key, words in given.items() if words is not None}
        if not labels:
            raise SpaceError("invalid", "Give tags or projects.")
        deed = f"Set the {' and '.join(labels)} of {called(_each(name))}"
        return self._switch(name, "assign", deed, **labels)

    def evolve(self, name: str, on: bool) -> Outcome:
        deed = f"Switched Self-evolving {'on' if on else 'off'} for {name}"
        outcome = self._switch(name, "evolve", deed, self_evolving=on)
        if on and not self.get(name).reviewed:
            return replace(outcome, warnings=(f"Agents' changes wait until {name} is reviewed.",))
        return outcome

    def inspect(self, name: str) -> SkillInspection:
        return inspect(self._store, name, self.contents(name))

    def assess(self, changes: Sequence[FileChange]) -> Assessment:
        """What a proposal's changes, or some of them, would break or add."""
        return assess(self._store, changes)

    def review_many(self, seen: Mapping[str, str | None]) -> Outcome:
        """By name, each one's state as it was shown. What a skill runs is only allowed alone."""
        self._store.actor.require_person("mark a skill reviewed")
        with self._changing(*seen) as draft:
            entries, marked, left = Entries(self._store), {}, []
            for name, shown in seen.items():
                if shown not in (None, state := state_of(self.contents(name))):
                    left.append(f"{name} has changed since it was shown, and was left.")
                elif trust.withheld(self._store, name):
                    left.append(f"{name} is held back: review it by itself to allow it.")
                else:
                    marked[name] = replace(entries.of(name), reviewed=True, seen=state)
            if not marked:
                raise SpaceError("conflict", " ".join(left))
            deed = f"Reviewed {called(list(marked))}"
            outcome = self._submit(next(iter(marked)), "review", deed, draft, entries=marked)
        return replace(outcome, warnings=tuple(left))

    def review(self, name: str, *, seen: str | None = None) -> Outcome:
        """With `seen`, an inspection's state, a skill that has changed since is not marked.

        It also allows the skill's powers on this machine.
        """
        self._store.actor.require_person("mark a skill reviewed")
        with self._changing(name):
            state = state_of(self.contents(name))
            if seen not in (None, state):
                raise SpaceError("conflict", f"{name} has changed since it was shown. Look again.")
            was_held = trust.withheld(self._store, name)
            outcome = self._switch(name, "review", f"Reviewed {name}", reviewed=True, seen=state)
            trust.allow(self._store, name)
        return replace(outcome, note=f"Allowed {name} on this machine") if was_held else outcome

    def export(self, name: Names, to: str | os.PathLike[str] = ".", *, force: bool = False) -> Path:
        """Write a zip: the file `to`, or in that folder NAME.zip, or skills.zip for several."""
        names, buffer = _each(name), io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for each, file in ((n, file) for n in names for file in self.contents(n)):
                member = zipfile.ZipInfo(f"{each}/{file.path}")
                member.create_system = 3  # Unix, or the run bit would not count.
                member.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
                archive.writestr(member, file.data, zipfile.ZIP_DEFLATED)
        target = Path(to).expanduser().resolve()
        target = (
            target / f"{names[0] if len(names) == 1 else 'skills'}.zip"
            if target.is_dir()
            else target
        )
        if target.is_relative_to(self._store.root) and target.parent != self._store.root:
            raise SpaceError("invalid_path", "Export to a place outside the space's own folders.")
        if target.exists() and not (force and zipfile.is_zipfile(target)):
            raise SpaceError("exists", f"{target} is already there.")
        try:
            write_atomically(target, buffer.getvalue())
        except OSError as error:
            raise SpaceError("disk", f"{target} could not be written: {error.strerror}.") from error
        return target

    def _switch(self, name: Names, action: str, deed: str, **switch: Any) -> Outcome:
        self._store.actor.require_person("change a skill's switches")
        with self._changing(*(names := _each(name))) as draft:
            known = Entries(self._store)
            for each in names:
                self._require(each)
            entries = {each: replace(known.of(each), **switch) for each in names}
            return self._submit(names[0], action, deed, draft, entries=entries)

    def _require_recorded(self, name: str) -> None:
        """History lacks such a file, so it could neither be moved nor be brought back."""
        for problem in self._store.file_problems():
            if problem.path.startswith(f"{folder_of(name)}/"):
                raise SpaceError(problem.code, f"{problem.path}: {problem.message}")


def _named(file: Content, name: str) -> bytes:
    if file.path != SKILL_FILE:
        return file.data
    return encode_exactly(with_name(decode_exactly(file.data), name))


def _each(name: Names) -> list[str]:
    if not (names := [name] if isinstance(name, str) else list(dict.fromkeys(name))):
        raise SpaceError("invalid", "Name at least one skill.")
    return names


def _labels(words: Names) -> tuple[str, ...]:
    tidy = (one_line(word) for word in ([words] if isinstance(words, str) else words))
    return tuple({word.casefold(): word for word in tidy if word}.values())
