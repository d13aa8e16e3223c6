"""A skill, as the file browser takes a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.format import with_name
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.skills import Skills
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.ui.editing.files.folder import File


@dataclass(frozen=True)
class SkillFolder:
    skills: Skills
    name: str

    @property
    def prefix(self) -> str:
        return f"{folder_of(self.name)}/"

    def is_touched(self, changed: frozenset[str]) -> bool:
        return "skills" in changed  # It may have another name by now.

    def list(self) -> Sequence[str]:
        files = self.skills.files(self.name) if self.skills.find(self.name) else []
        return sorted(
            (f.path for f in files), key=lambda path: (path != SKILL_FILE, path.casefold())
        )

    def read(self, path: str) -> File | None:
        try:
            content = self.skills.read(self.skills.name_today(self.name), path)
        except SpaceError as error:
            if error.code == "not_found":
                return None
            raise
        return File(content.data, content.hash)

    def write(self, path: str, text: str, version: str) -> Outcome:
        name = self.skills.name_today(self.name)
        if name != self.name and path == SKILL_FILE:
            text = with_name(text, name)
        return self.skills.write(name, path, text, base=version)

    def add(self, contents: Mapping[str, bytes]) -> Outcome:
        return self.skills.add_files(self.name, contents)

    def rename(self, path: str, new_path: str) -> Outcome:
        return self.skills.rename_file(self.name, path, new_path)

    def delete(self, path: str) -> Outcome:
        return self.skills.delete_file(self.name, path)
