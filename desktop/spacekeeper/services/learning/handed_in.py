"""Telling what a file or a folder is by what it holds, or why nothing can be done with it."""

import os
import re
import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from spacekeeper.adapters.agents.history import earlier_jobs
from spacekeeper.adapters.importers.chat_memories import read_exported
from spacekeeper.adapters.importers.markdown_files import LISTS, RULES, is_rule_file
from spacekeeper.adapters.importers.obsidian import is_in_a_vault
from spacekeeper.adapters.importers.sources import read_source
from spacekeeper.adapters.transcripts.export_files import DAMAGE, damaged, is_zip
from spacekeeper.adapters.transcripts.exports import is_export
from spacekeeper.adapters.transcripts.files import beginning
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.front_matter import Document
from spacekeeper.records.skills.sources.tree import is_junk
from spacekeeper.store.core.foundation import is_space

# "project" is a folder of which agents have saved jobs.
Kind = Literal["chats", "transcript", "project", "memories", "skills"]

_NOTES = (".md", ".markdown", ".mdc", ".txt")
_ARCHIVES = (".zip", ".skill")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xlsx", ".pptx", ".csv", ".html", ".htm")
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".svg", ".mp3", ".mp4", ".mov", ".wav")
_OTHER_ARCHIVES = (".tar", ".gz", ".tgz", ".7z", ".rar", ".xz", ".bz2")
_NOT_A_TRANSCRIPT = ("not_a_transcript", "not_utf8")
_MOST_FOLDERS = 20_000
_LINK_TO_A_PART = re.compile(r"(?:conversations|memories|projects)-\d+\.zip")
_NOTHING = "holds no chats, skills or memories."
# By a name inside an archive or a folder, why it is not taken. The first that fits is given.
_REASONS = {
    r"^\.space/backup\.json$": "is a backup of a space. Restore… brings it back.",
    r"(^|/)conversations[^/]*\.json$": "has a file of conversations with no chat in it.",
    r"(^|/)projects(\.json|/[^/]+\.json)$": (
        "is the part of a Claude.ai export that holds projects. "
        "The chats are in conversations-000.zip."
    ),
    r"^takeout/": "is a Google Takeout. Only ChatGPT's and Claude.ai's exports are read.",
    r"\.(zip|skill)$": "holds archives. Hand those in by their own names.",
    r"\.jsonl$": "holds files that may be transcripts. Hand those in by their own names.",
    r"\.(md|markdown)$": "holds notes, but no SKILL.md. Unpack it to import them as memories.",
}


def kind_of(path: Path) -> Kind:
    """It reads little of a large file, and raises with the true reason for what has no use here."""
    if path.is_dir():
        return _of_folder(path)
    suffix, packed = path.suffix.lower(), is_zip(path)
    if path.name.lower() == "chat.html":
        raise _refusal(path, "is the page of a ChatGPT export. Hand in the whole zip.")
    if suffix in _DOCUMENTS:
        raise _refusal(
            path, "is a document, not a chat or a skill. Share it in Room, under Shared."
        )
    if suffix in _MEDIA:
        raise _refusal(path, "is a picture or a recording. Only text can be learned from.")
    if suffix in _OTHER_ARCHIVES:
        raise _refusal(path, "is an archive, but not a zip. Unpack it first.")
    if packed:
        return _of_zip(path)
    if suffix in _ARCHIVES:
        raise _refusal(path, "is not a zip archive, or is damaged. Download it again.")
    return "chats" if is_export(path) else _of_file(path)


def _of_file(path: Path) -> Kind:
    name, start = path.name.lower(), beginning(path)
    if name == "skill.md":
        return "skills"
    if name in LISTS or name in RULES:
        return "memories"
    try:
        open_transcript(path)
    except SpaceError as error:
        if error.code not in _NOT_A_TRANSCRIPT:
            raise
        # A rule, or a note in a vault, may have a description too.
        is_known_note = is_rule_file(path) or is_in_a_vault(path)
        if name.endswith(".md") and not is_known_note and _is_skill(name, Document.parse(start)):
            return "skills"
        if _LINK_TO_A_PART.search(start) and not name.endswith(_NOTES):
            why = "only links to the parts of a Claude.ai export. Download its zips, and use those."
            raise _refusal(path, why) from None
        if name.endswith(_NOTES) or (name.endswith((".json", ".jsonl")) and _has_memories(path)):
            return "memories"
        raise
    return "transcript"


def _is_skill(name: str, document: Document) -> bool:
    """An agent's note of one memory has a description too, and a type or an id besides."""
    is_note = document.get("type") or document.get("id") or re.search(r"\n +type:", str(document))
    return bool(document.get("description")) and ("skill" in name or not is_note)


def _of_zip(path: Path) -> Kind:
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name.replace("\\", "/").lower() for name in archive.namelist()]
    except (*DAMAGE, ValueError) as error:
        raise damaged(path.name, error) from error
    if ".space/backup.json" not in names:
        # An export holds what was uploaded, which can be a skill.
        if is_export(path):
            return "chats"
        if _has_skill(names):
            return "skills"
        if read_exported(path):
            return "memories"
    raise _refusal(path, _reason(names))


def _of_folder(path: Path) -> Kind:
    if is_space(path):
        raise _refusal(path, "is a space. Open folder… opens it.")
    if not (path / "SKILL.md").exists() and is_export(path):
        return "chats"
    names = [*_names_in(path)]
    # Skills in a dot folder are a project's own, and say nothing of what the folder is.
    if _has_skill([name for name in names if "/." not in f"/{name}"]):
        return "skills"
    if earlier_jobs(path):
        return "project"
    if _has_skill(names):
        return "skills"
    if any(name.endswith(_NOTES[:-1]) for name in names) or _has_memories(path):
        return "memories"
    raise _refusal(path, _reason(names) if names else "is an empty folder.")


def _names_in(path: Path) -> Iterator[str]:
    for folder, folders, files in islice(os.walk(path), _MOST_FOLDERS):
        folders[:] = (name for name in folders if not is_junk(name))
        linked = (f"{n}/SKILL.md" for n in folders if os.path.isfile(Path(folder, n, "SKILL.md")))
        inside = Path(folder).relative_to(path)
        yield from ((inside / name).as_posix().lower() for name in (*files, *linked))


def _has_skill(names: Collection[str]) -> bool:
    return any(name.rpartition("/")[2] == "skill.md" for name in names)


def _has_memories(path: Path) -> bool:
    try:
        return any(file.contents.items for file in read_source(path))
    except SpaceError:
        return False


def _reason(names: Collection[str]) -> str:
    fitting = (why for mark, why in _REASONS.items() if any(re.search(mark, n) for n in names))
    return next(fitting, _NOTHING)


def _refusal(path: Path, why: str) -> SpaceError:
    return SpaceError("not_a_transcript", f"{path.name or path} {why}")
