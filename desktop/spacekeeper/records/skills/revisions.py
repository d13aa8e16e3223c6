"""Looking back at a skill, and going back."""

import builtins
from dataclasses import replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.records.skills import trust
from spacekeeper.records.skills.entries import Entries, SkillEntry
from spacekeeper.records.skills.format import with_name
from spacekeeper.records.skills.hidden import has_invisible
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.past import RemovedSkill, SkillPast, SkillRevision, removed_skills
from spacekeeper.records.skills.shelf import Content, no_skill
from spacekeeper.records.skills.writer import UNSAID, Why, Writer
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.paths import is_safe
from spacekeeper.store.core.replay import FileChange


class Revisions(Writer):
    def history(self, name: str) -> builtins.list[SkillRevision]:
        """Newest first, through renames, and of a removed skill too."""
        if found := self._past(name).revisions():
            return found
        raise no_skill(name)

    def removed(self) -> builtins.list[RemovedSkill]:
        self._store.actor.require_person("list removed skills")
        return removed_skills(self._store)

    def files_at(self, name: str, revision: str) -> builtins.list[Content]:
        files = self._files_at(self._past(name), revision)
        return [
            Content(path, file.hash, file.executable, self._store.history.content(file.hash))
            for path, file in files.items()
        ]

    def read_at(self, name: str, revision: str, path: str = SKILL_FILE) -> Content:
        if not (file := self._files_at(self._past(name), revision).get(path)):
            raise SpaceError("not_found", f"{name} had no {path} at that revision.")
        return Content(path, file.hash, file.executable, self._store.history.content(file.hash))

    def compare(
        self, name: str, old: str | None = None, new: str | None = None
    ) -> builtins.list[FileChange]:
        """The files that differ, by their paths in the skill.

        `new` is by default the latest revision, and `old` the one just before `new`.
        """
        past, read = self._past(name), self._store.history.content
        new = new or self.history(name)[0].revision
        after = self._files_at(past, new)
        before = (
            self._files_at(past, old) if old else self._open(past.files_at(past.number_of(new) - 1))
        )
        changes = []
        for path in sorted(before.keys() | after.keys()):
            sides = (before.get(path), after.get(path))
            if len({side and (side.hash, side.executable) for side in sides}) > 1:
                was, now = (read(side.hash) if side else None for side in sides)
                could_run, runs = (bool(side and side.executable) for side in sides)
                changes.append(FileChange(path, path, was, now, runs, False, False, could_run))
        return changes

    def changes_since_review(self, name: str) -> builtins.list[FileChange]:
        """Nothing for a skill that was never reviewed."""
        last = self._past(name).last_review()
        return self.compare(name, last) if last else []

    def restore(
        self, name: str, revision: str | None = None, *, file: str = "", why: Why = UNSAID
    ) -> Outcome:
        """Make an earlier revision today's, whole or one file, as a new revision.

        A removed skill needs no revision: it comes back as it last was.
        """
        with self._changing(name) as draft:
            past, exists = self._past(name), self._exists(name)
            if revision is None and exists:
                raise SpaceError("invalid", f"Name the revision of {name} to go back to.")
            number = past.number_of(revision) if revision else past.last_present()
            if not exists and number == past.last_present() + 1:
                number -= 1  # The removal itself stands for what it removed.
            wanted = self._chosen(name, past, number, file)
            for today in () if file else self._store.cache.files(folder_of(name)):
                draft.delete(today.path)
            for path, then in wanted.items():
                content = self._store.history.content(then.hash)
                if path == SKILL_FILE and past.name_at(number) != name:
                    content = encode_exactly(with_name(decode_exactly(content), name))
                draft.write(f"{folder_of(name)}/{path}", content, executable=then.executable)
            entry = past.entry_when_removed(number)
            if entry and exists:
                entry = self._entry_over_todays(name, entry, is_whole=not file)
            if entry:
                hides = any(has_invisible(edit.content or b"") for edit in draft.edits)
                is_on = entry.enabled and (entry.reviewed or not hides)
                entry = replace(entry, self_evolving=False, enabled=is_on)
            deed = f"Restored {f'{file} of ' if file else ''}{name}"
            deed += f" to revision {revision[:8]}" if revision else ""
            return self._submit(name, "restore", deed, draft, why, {name: entry} if entry else None)

    def _chosen(self, name: str, past: SkillPast, number: int, file: str) -> dict[str, Tracked]:
        files = past.files_at(number)
        if file and not self._exists(name):
            raise SpaceError("not_found", f"{name} has been removed. Restore it whole first.")
        if (file or SKILL_FILE) not in files:
            raise SpaceError("not_found", f"{name} had no {file or SKILL_FILE} at that revision.")
        return {file: files[file]} if file else files

    def _entry_over_todays(
        self, name: str, then: SkillEntry, *, is_whole: bool
    ) -> SkillEntry | None:
        """Files from an earlier skill of this name do not inherit today's review."""
        today = Entries(self._store).of(name)
        if then.id == today.id:
            return None
        return then if is_whole else replace(today, reviewed=today.reviewed and then.reviewed)

    def _files_at(self, past: SkillPast, revision: str) -> dict[str, Tracked]:
        return self._open(past.files_at(past.number_of(revision)))

    def _open(self, files: dict[str, Tracked]) -> dict[str, Tracked]:
        store = self._store
        if not (store.actor.is_person or trust.is_allowed(store, trust.fingerprint(store, files))):
            raise SpaceError("refused", "Nobody on this machine has allowed that revision.")
        return files

    def _past(self, name: str) -> SkillPast:
        if not is_safe(name) or "/" in name:
            raise no_skill(name)
        past = SkillPast(self._store, name)
        if self._exists(name):
            self._require(name)
        else:
            last = past.entry_when_removed(past.last_present())
            if not last or not (last.enabled or self._store.actor.is_person):
                raise no_skill(name)
        return past
