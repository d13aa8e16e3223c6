"""Keeping an agent's copies of the skills as the space has them, after taking back its edits."""

from collections.abc import Mapping
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.writeback.agent_edits import hand_back, on_todays_files
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.skills import Skills
from spacekeeper.services.connect.copy_folder import CopiedFile, CopyFolder, EditedFile
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.replay import ReplayedFile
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

    def wanted(self, project: Path) -> list[str]:
        given = [skill for skill in self._skills.list() if skill.enabled and not skill.held_back]
        name = Projects(self._store).of(project) if any(skill.projects for skill in given) else ""
        return [skill.name for skill in given if skill.is_for(name)]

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
        store, steps = self._store, [self._step(name, *edit) for edit in sorted(edited.items())]
        try:
            found = on_todays_files(store, steps, self._copied_at(name))
            if any(map(store.alters, found.edits)):
                where = f" (job {self._job})" if self._job else ""
                hand_back(store, Actor.agent(self._agent), found, self._job, where)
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

    def _step(self, name: str, inside: str, edited: EditedFile) -> ReplayedFile:
        path, copied = f"{folder_of(name)}/{inside}", self.folder.copies[name].get(inside)
        keeps_bit = copied and copied.executable == edited.executable
        executable = None if keeps_bit else edited.executable
        return ReplayedFile(path, copied.hash if copied else None, path, edited.content, executable)

    def _copied_at(self, name: str) -> Revision:
        """The last revision that gave the skill the text of its copy, under that name."""
        timeline, main = self._store.timeline, self.folder.copies[name].get(SKILL_FILE)
        for revision, touch in timeline.versions(f"{folder_of(name)}/{SKILL_FILE}"):
            if main and touch.after == main.hash:
                return revision
        return timeline.newest_first(1)[0]
