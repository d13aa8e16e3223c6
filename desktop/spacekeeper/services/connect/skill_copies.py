"""Keeping an agent's copies of the skills as the space has them, after taking back its edits."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.skills import Skills
from spacekeeper.services.connect.copy_folder import CopiedFile, CopyFolder, EditedFile
from spacekeeper.services.connect.write_back import file_if_it_waits
from spacekeeper.store.core.change import Edit
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.merges import merge_contents
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.gate import describe


class SkillCopies:
    """Use it under the space's lock. Edits count as `agent`'s, made in the run file `job`."""

    def __init__(self, store: Store, skills: Skills, folder: Path, agent: str, job: str = ""):
        self._store = store
        self._skills = skills
        self._agent, self._job = agent, job
        self.folder = CopyFolder(folder)
        self.refusals: list[str] = []

    def wanted(self) -> list[str]:
        return [
            skill.name for skill in self._skills.list() if skill.enabled and not skill.held_back
        ]

    def sync(self, wanted: list[str]) -> None:
        folder = self.folder
        for name in [name for name in folder.copies if folder.is_foreign(name)]:
            del folder.copies[name]
        # Recorded before they are written, or a crash would leave them looking like a stranger's.
        for name in wanted:
            if not folder.is_foreign(name):
                folder.copies.setdefault(name, {})
        folder.save()
        try:
            for name in list(folder.copies):
                self._sync_one(name, is_wanted=name in wanted)
        finally:
            folder.save()

    def _sync_one(self, name: str, *, is_wanted: bool) -> None:
        folder = self.folder
        try:
            edits = folder.edits(name)
            added = self._added_with(name, edits)
        except SpaceError as error:
            self.refusals.append(f"{folder.folder / name} was left as it is. {error.message}")
            return
        if edits:
            self._take_back(name, edits | added)
        if not is_wanted:
            folder.remove(name)
        elif edits or self._is_behind(name) or not folder.is_whole(name):
            blocked = folder.write(name, self._skills.contents(name), list(edits))
            self.refusals += [f"{path} is not the skill's, and was left." for path in blocked]
        for manifest in (folder.folder / name).glob(".*-plugin/plugin.json"):
            if f"{manifest.parent.name}/{manifest.name}" not in folder.copies.get(name, ()):
                self.refusals.append(f"{manifest} is not the skill's, and makes it a plugin.")

    def _added_with(self, name: str, edits: Mapping[str, EditedFile]) -> dict[str, EditedFile]:
        texts = [path for path in edits if path.lower().endswith(".md")]
        before = (self._store.history.content(self.folder.copies[name][p].hash) for p in texts)
        after = (edits[path].content or b"" for path in texts)
        return self.folder.newly_named(name, b"\n".join(before), b"\n".join(after))

    def _is_behind(self, name: str) -> bool:
        files = self._store.cache.files(folder_of(name))
        today = {
            file.path.split("/", 2)[2]: CopiedFile(file.hash, file.executable) for file in files
        }
        return today != self.folder.copies[name]

    def _take_back(self, name: str, edited: Mapping[str, EditedFile]) -> None:
        store, top = self._store, folder_of(name)
        try:
            if not store.cache.file(f"{top}/{SKILL_FILE}"):
                raise SpaceError("not_found", "The space no longer has a skill of that name.")
            edits, has_conflict = self._merged(name, edited)
            if edits and (
                change := file_if_it_waits(
                    store, self._agent, edits, job=self._job, wait=has_conflict
                )
            ):
                job = f" (job {self._job})" if self._job else ""
                store.apply(replace(change, reason=change.reason + job))
        except SpaceError as error:
            if error.code in ("no_keyring", "damaged", "disk", "unfinished"):
                raise
            self._keep(name, edited, error)

    def _keep(self, name: str, edited: Mapping[str, EditedFile], error: SpaceError) -> None:
        """Refused edits are about to be overwritten, and the copies that are kept are masked."""
        store, gate, contents = self._store, self._store.gate(), {}
        for inside in edited.keys() & self.folder.copies[name].keys():
            path, (content, runs) = f"{folder_of(name)}/{inside}", edited[inside]
            contents[path] = content
            if content and (found := gate.findings_in_file(content)):
                store.quarantine.put(path, content, describe(found), executable=runs)
        store.kept.refused(self._agent, contents, error, gate.mask_file)

    def _merged(self, name: str, edited: Mapping[str, EditedFile]) -> tuple[list[Edit], bool]:
        """On today's files. In a conflict, on what was copied, so that the review shows it."""
        store, edits, has_conflict = self._store, [], False
        for inside, (content, executable) in sorted(edited.items()):
            path, copied = f"{folder_of(name)}/{inside}", self.folder.copies[name].get(inside)
            today = store.cache.file(path)
            base = store.history.content(copied.hash) if copied else None
            merged, conflict = merge_contents(path, base, store.read(path), content)
            if today and copied and executable == copied.executable:
                executable = today.executable
            if conflict:
                edits.append(Edit(path, content, copied.hash if copied else None, executable))
            elif store.alters(
                edit := Edit(path, merged, today.hash if today else None, executable)
            ):
                edits.append(edit)
            has_conflict |= conflict
        return edits, has_conflict
