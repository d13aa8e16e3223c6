"""The project's folder that an imported file belongs to."""

import os
from pathlib import Path

from spacekeeper.adapters.agents.claude_code.home import name_of
from spacekeeper.adapters.importers.markdown_files import RULES, is_rule_file
from spacekeeper.adapters.transcripts.records import as_string
from spacekeeper.adapters.transcripts.saved import header_of


def folder_ruled_by(file: Path) -> Path | None:
    """The folder for which a file of rules holds. None for a person's note."""
    if not is_rule_file(file):
        return None
    place = file.as_posix()
    above = (place.rpartition(f"/{rule}")[0] for rule in (*RULES, ".claude/"))
    return Path(next(filter(None, above), file.parent))


def folder_of_notes(file: Path) -> Path | None:
    """That of the project on which Claude Code wrote a note, as far as it can be told."""
    store = next((f.parent for f in file.parents if f.name == "memory"), None)
    if store is None or store.parent.name != "projects":
        return None
    for transcript in sorted(store.glob("*.jsonl"))[:3]:
        if folder := as_string(header_of(transcript, lambda record: "cwd" in record).get("cwd")):
            return Path(folder)
    # The name has a dash for each slash, and also for each dash.
    return _on_disk(Path(file.anchor), store.name) or Path(file.anchor, *store.name.split("-"))


def _on_disk(folder: Path, name: str) -> Path | None:
    if name_of(folder) == name:
        return folder
    inner = (folder / each for each in (os.listdir(folder) if os.access(folder, os.R_OK) else ()))
    on_the_way = (f for f in inner if f"{name}-".startswith(f"{name_of(f)}-") and f.is_dir())
    return next(filter(None, (_on_disk(each, name) for each in on_the_way)), None)
