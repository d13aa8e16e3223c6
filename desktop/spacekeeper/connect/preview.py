"""What connecting would write. It shows only our own lines: the rest of a config can hold keys."""

import json
from dataclasses import dataclass
from typing import Any

from spacekeeper.connect.configs.addition import nested
from spacekeeper.connect.installing import Planned


@dataclass(frozen=True)
class FilePreview:
    path: str
    change: str  # "new", "edit" or "none".
    adds: str


@dataclass(frozen=True)
class Preview:
    agent: str
    title: str
    project: str
    installed: bool
    files: tuple[FilePreview, ...]
    skills_folder: str
    skills: tuple[str, ...]
    skipped_skills: tuple[str, ...]
    git_exclude: str | None  # The list that keeps new files and copies out of commits.


def file_preview(planned: Planned) -> FilePreview:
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
        if key in into:
            _merge(into[key], value)
        else:
            into[key] = value
