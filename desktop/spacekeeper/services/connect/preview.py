"""What connecting would write. It shows only our own lines: the rest of a config can hold keys."""

import json
from dataclasses import dataclass
from typing import Any

from spacekeeper.adapters.agents.catalog import CONNECTABLE
from spacekeeper.adapters.agents.configs.addition import nested
from spacekeeper.base.text.lines import counted
from spacekeeper.services.connect.installer import PlannedConfig

_CHANGES = {"new": "Create", "edit": "Add to", "none": "Already in"}


@dataclass(frozen=True)
class FilePreview:
    path: str
    change: str  # "new", "edit" or "none".
    adds: str

    @property
    def heading(self) -> str:
        return f"{_CHANGES[self.change]} {self.path}"


@dataclass(frozen=True)
class ConnectPreview:
    agent: str
    title: str
    project: str
    installed: bool
    files: tuple[FilePreview, ...]
    skills_folder: str = ""  # Empty for an app that has no projects.
    skills: tuple[str, ...] = ()
    skipped_skills: tuple[str, ...] = ()
    git_exclude: str | None = None  # The list that keeps new files and copies out of commits.
    tracked: tuple[str, ...] = ()  # The configs that git tracks.
    asks_again: bool = False  # The hooks change, and the agent wants them approved anew.

    @property
    def warnings(self) -> list[str]:
        said = [
            f"Git tracks {path}, and overlooks changes to it while connected (skip-worktree). "
            "Disconnect to commit or pull a change to it."
            for path in self.tracked
        ]
        if CONNECTABLE[self.agent].is_untested:
            said.append(f"Connecting {self.title} is untested: it follows the documentation alone.")
        again = f"The hooks change, so {self.title} skips them until you approve them again."
        return [*said, again] if self.asks_again else said

    @property
    def summary(self) -> str:
        if not self.skills_folder:
            return (
                f"Once you restart {self.title}, its chats can get your memory, search, and "
                "propose memories. All else in its config stays as it is. The chats themselves "
                "are not captured: learn from an export of them."
            )
        changed = sum(file.change != "none" for file in self.files)
        said = [
            f"The MCP server and the hooks go in {counted(changed, 'config file')}, "
            "where all else stays as it is."
            if changed
            else "Its config is complete already.",
            f"{self.skills_folder} gets a copy of each skill ({len(self.skills):,} now).",
        ]
        if self.skipped_skills:
            said.append(f"The project keeps its own {', '.join(self.skipped_skills)}.")
        return " ".join([*said, "Git is told to leave all of it out of commits.", *self.warnings])


def file_preview(planned: PlannedConfig) -> FilePreview:
    file, added = planned.file, dict[str, Any]()
    for addition in planned.owned:
        value = [addition.value] if addition.kind == "item" else addition.value
        _merge(added, nested(addition.keys, value))
    if file.path.suffix == ".toml":
        import tomlkit

        text = tomlkit.dumps(added).strip()
    else:
        text = json.dumps(added, indent=2, ensure_ascii=False)
    change = "none" if file.content == file.original else "new" if file.original is None else "edit"
    return FilePreview(str(file.path), change, text)


def _merge(into: dict[str, Any], more: dict[str, Any]) -> None:
    for key, value in more.items():
        if isinstance(into.get(key), list):
            into[key] = [*into[key], *value]
        elif key in into:
            _merge(into[key], value)
        else:
            into[key] = value
