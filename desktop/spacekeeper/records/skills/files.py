"""Changing the files of a skill."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.records.skills.cases import Case, file_of, with_case
from spacekeeper.records.skills.entries import WRITTEN, SkillEntry
from spacekeeper.records.skills.names import folder_of, require_name, require_path
from spacekeeper.records.skills.shelf import no_skill
from spacekeeper.records.skills.soundness import MOST_BYTES, require_within_limits
from spacekeeper.records.skills.sources.folder import open_file, open_folder
from spacekeeper.records.skills.sources.tree import TreeFile
from spacekeeper.records.skills.writer import UNSAID, Why, Writer
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.kinds import SKILL_FILE


class Files(Writer):
    def write(
        self,
        name: str,
        path: str,
        content: str | bytes,
        *,
        base: str | None = None,
        executable: bool | None = None,
        why: Why = UNSAID,
    ) -> Outcome:
        """With `base`, the hash that the edit began from, a newer text is never overwritten.

        Writing the SKILL.md of a skill that is not there makes that skill.
        """
        with self._changing(name) as draft:
            is_new = not self._exists(name)
            if is_new and path != SKILL_FILE and not base and self._proposed_before(name, why):
                require_path(path)
                draft.write(f"{folder_of(name)}/{path}", _as_bytes(content), executable=executable)
                return self._submit(name, "edit", f"Added {path} in {name}", draft, why)
            if is_new and (path != SKILL_FILE or base):
                raise no_skill(name)
            if is_new and base is not None and (today := self.name_today(name)) != name:
                raise SpaceError("conflict", f"{name} has been renamed to {today}. Save it there.")
            if not is_new:
                self._require(name)
            elif self._store.actor.is_person and self._store.cache.count(folder_of(name), 1):
                require_name(name)
            else:
                self._require_free(name)
            full = f"{folder_of(name)}/{path}"
            if not (old := self._store.cache.file(full)):
                require_path(path)
            if base not in (None, old.hash if old else ""):
                raise SpaceError("conflict", f"{path} has changed in the meantime.")
            draft.write(full, _as_bytes(content), executable=executable)
            if not is_new:
                deed = f"{'Edited' if old else 'Added'} {path} in {name}"
                return self._submit(name, "edit", deed, draft, why)
            # Files that another program left in the folder are nobody's own work.
            has_others = self._store.cache.count(folder_of(name), 1)
            entry = SkillEntry() if has_others else SkillEntry(origin=WRITTEN, reviewed=True)
            return self._submit(name, "add", f"Created the skill {name}", draft, why, {name: entry})

    def replace_passage(
        self, name: str, path: str, old: str, new: str, *, why: Why = UNSAID
    ) -> Outcome:
        """The passage must be in the file once."""
        file = self.read(name, path)
        whole = file.text or ""
        if "\r\n" in whole:  # Agents are given files with line feeds alone.
            old, new = (part.replace("\r\n", "\n").replace("\n", "\r\n") for part in (old, new))
        if (times := whole.count(old)) != 1:
            raise SpaceError("invalid", f"old_text must be in the file once, not {times:,} times.")
        return self.write(name, path, whole.replace(old, new), base=file.hash, why=why)

    def add_files(
        self, name: str, contents: Mapping[str, str | bytes], *, why: Why = UNSAID
    ) -> Outcome:
        """New files only. One that starts with #! may be run."""
        with self._changing(name) as draft:
            self._require(name)
            for path, content in contents.items():
                require_path(path)
                if self._store.cache.file(full := f"{folder_of(name)}/{path}"):
                    raise SpaceError("exists", f"{name} already has a file {path}.")
                draft.write(full, data := _as_bytes(content), executable=data.startswith(b"#!"))
            what = next(iter(contents)) if len(contents) == 1 else counted(len(contents), "file")
            return self._submit(name, "edit", f"Added {what} to {name}", draft, why)

    def copy_in(self, name: str, paths: Sequence[Path]) -> Outcome:
        """Add these files and folders of this machine."""
        members: dict[str, TreeFile] = {}
        try:
            for path in paths:
                if path.is_dir():
                    inner = open_folder(path.resolve(), bool).members.items()
                    members |= {f"{path.name}/{p}": member for p, member in inner}
                else:
                    members[path.name] = open_file(path).members[SKILL_FILE]
            plain = {p: member for p, member in members.items() if not (member.flaw or member.link)}
            require_within_limits(len(plain), sum(member.size for member in plain.values()))
            contents = {path: member.read(MOST_BYTES) for path, member in plain.items()}
        except OSError as error:
            raise SpaceError("unreadable", f"It cannot be read: {error}.") from error
        if not contents:
            raise SpaceError("empty", "There is no ordinary file in that.")
        left = (
            f"{path} was left out, as it is no ordinary file." for path in members.keys() - plain
        )
        outcome = self.add_files(name, contents)
        return replace(outcome, warnings=(*outcome.warnings, *left))

    def set_case(self, name: str, old: Case | None, new: Case | None) -> Outcome:
        """Add, change or remove one of its test cases or trigger requests."""
        with self._changing(name) as draft:
            self._require(name)
            for path in dict.fromkeys(file_of(case) for case in (old, new) if case):
                sides = (case if case and file_of(case) == path else None for case in (old, new))
                full = f"{folder_of(name)}/{path}"
                draft.write(full, with_case(draft.read(full), name, *sides))
            verb = "Removed" if not new else "Changed" if old else "Added"
            return self._submit(name, "edit", f"{verb} a case of {name}", draft)

    def rename_file(self, name: str, path: str, new_path: str, *, why: Why = UNSAID) -> Outcome:
        """A file, or a folder with all that it holds."""
        with self._changing(name) as draft:
            old, new = f"{folder_of(name)}/{path}", f"{folder_of(name)}/{new_path}"
            for source in self._files_under(name, path):
                target = new + source.removeprefix(old)
                require_path(target.split("/", 2)[2])
                if target != source and self._store.cache.file(target):
                    raise SpaceError("exists", f"{target} is already there.")
                draft.move(source, target)
            return self._submit(name, "edit", f"Renamed {path} to {new_path} in {name}", draft, why)

    def delete_file(self, name: str, path: str, *, why: Why = UNSAID) -> Outcome:
        """A file, or a folder with all that it holds."""
        with self._changing(name) as draft:
            for file in self._files_under(name, path):
                draft.delete(file)
            return self._submit(name, "edit", f"Deleted {path} from {name}", draft, why)

    def _files_under(self, name: str, path: str) -> list[str]:
        self._require(name)
        if path == SKILL_FILE:
            raise SpaceError(
                "refused", f"A skill needs its {SKILL_FILE}. Remove the skill instead."
            )
        cache, full = self._store.cache, f"{folder_of(name)}/{path}"
        if found := [full] if cache.file(full) else [file.path for file in cache.files(full)]:
            return found
        raise SpaceError("not_found", f"{name} has no file {path!r}.")


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
