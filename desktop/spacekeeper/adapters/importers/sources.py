"""Which files a path stands for, and reading each of them. Nothing here writes."""

import os
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from spacekeeper.adapters.documents.formats import foreign_text
from spacekeeper.adapters.importers import obsidian
from spacekeeper.adapters.importers.chat_memories import read_exported, read_pasted
from spacekeeper.adapters.importers.items import MOST_ITEMS, Contents, too_many
from spacekeeper.adapters.importers.json_files import read_json
from spacekeeper.adapters.importers.markdown_files import (
    INSTRUCTION_FILES,
    LISTS,
    RULES,
    Setting,
    read_markdown,
)
from spacekeeper.adapters.importers.origins import folder_ruled_by
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.repositories import repository_above
from spacekeeper.base.text.codec import decode, well_formed

MOST_BYTES = 50_000_000
MOST_FILES = 50_000

_MARKDOWN = (".md", ".markdown", ".mdc")
_JSON = (".json", ".jsonl")
# With one of these, a folder is a project or a tool's home, and most of its files are no memories.
_SIGNS = {
    *(".git", "readme.md", "package.json", "pyproject.toml", "settings.json", "config.toml"),
    *("config.yaml", "soul.md", "identity.md", "memory_summary.md", "raw_memories.md"),
}
_MEMORY_FOLDERS = ("memory", "memories", "workspace", "projects/*/memory")
_OF_CODE = (".git", "package.json", "pyproject.toml", "go.mod", "Cargo.toml")
_NOT_OURS = ("node_modules", "vendor", "target", "dist", "build", "venv", "__pycache__")
# Cline runs these on request. As standing rules they would say something else.
_ON_REQUEST = (".clinerules/workflows", ".clinerules/hooks", ".clinerules/skills")
_OF_AGENTS = {rule.partition("/")[0] for rule in RULES}
_MOST_NAMED = 5


@dataclass
class SourceFile:
    path: Path
    text: str = ""
    contents: Contents = field(default_factory=Contents)
    problem: str = ""
    included_by: Path | None = None  # The file whose links led to this one.


def shown(path: Path) -> str:
    """As people know it, and the same on a teammate's machine."""
    home = Path.home()
    name = f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)
    return decode(os.fsencode(name))


def pasted_source(text: str) -> SourceFile:
    """It never touches the disk, as it has not passed the gate."""
    text = well_formed(text).replace("\r\n", "\n")
    is_json = re.match(r'\s*(\[\s*)?\{\s*"', text)
    contents = read_json(text) if is_json else read_pasted(text)
    if len(contents.items) > MOST_ITEMS:
        raise too_many()
    return SourceFile(Path("Pasted text"), text, contents)


def read_source(path: Path) -> list[SourceFile]:
    """In a folder, a file that cannot be read has a `problem`; named by itself, it raises."""
    if not path.exists():
        raise SpaceError("not_found", f"There is no file or folder at {path}.")
    if exported := read_exported(path):
        return [SourceFile(path, contents=exported)]
    folder = path if path.is_dir() else path.parent
    paths = list(islice(_files_in(path), MOST_FILES + 1)) if path.is_dir() else [path]
    if len(paths) > MOST_FILES or sum(_size(each) for each in paths) > MOST_BYTES:
        raise SpaceError(
            "too_large",
            f"{path.name} is over the limit of {MOST_BYTES // 10**6} MB or {MOST_FILES:,} files "
            "for one import. Import a part of it.",
        )
    files: dict[str, SourceFile] = {}
    items = 0
    # Indexes first, as they say which of the other files are one memory each.
    for each in sorted(paths, key=lambda each: (each.name.lower() not in LISTS, each)):
        waiting = [(each, False)]
        for file_path, is_linked in waiting:
            if (real := os.path.realpath(file_path)) not in files:
                file = files[real] = _read(file_path, folder, is_linked)
                file.included_by = each if each != file_path else None
                if (items := items + len(file.contents.items)) > MOST_ITEMS:
                    raise too_many()
                is_index = file_path.name.lower() == "memory.md"
                waiting += ((linked, is_index) for linked in _linked(file, folder))
    found = list(files.values())
    if not found:
        raise SpaceError("unknown_format", f"{path} holds no Markdown or JSON files of memories.")
    if all(file.problem for file in found):
        raise SpaceError("unknown_format", f"{found[0].path.name}: {found[0].problem}")
    if path.is_dir() and (unread := _unread(path, files)):
        found.insert(0, SourceFile(path, contents=Contents(notes=[unread])))
    return found


def _files_in(folder: Path) -> Iterator[Path]:
    names = {path.name.lower(): path for path in folder.iterdir()}
    is_vault = ".obsidian" in names
    if (
        (_SIGNS & names.keys() or _has_rules(folder))
        and not is_vault
        and (known := list(_known_files(folder, names)))
    ):
        yield from known
        return
    for name, path in names.items():
        if path.is_dir():
            is_other = name == "node_modules" or path.as_posix().endswith(_ON_REQUEST)
            if not (name.startswith(".") or is_other or path.is_symlink()):
                yield from _files_in(path) if os.access(path, os.R_OK) else [path]
        elif name.endswith((*_MARKDOWN, ".json")) or (name.endswith(".jsonl") and "memor" in name):
            yield from () if name.startswith(".") else [path]
    yield from folder.glob(".claude/CLAUDE.md")


def _known_files(folder: Path, names: dict[str, Path]) -> Iterator[Path]:
    # OpenClaw's AGENTS.md is about OpenClaw itself.
    wanted = ("user.md",) if "soul.md" in names else INSTRUCTION_FILES
    # Codex's digest repeats its MEMORY.md.
    memory = "memory.md" if "memory.md" in names else "memory_summary.md"
    yield from (names[name] for name in (*wanted, memory, "memory.jsonl") if name in names)
    yield from _rules_in(folder)
    for inner, files, hidden in islice(_folders(folder), 1, None) if is_code(folder) else ():
        yield from (inner / name for name in files if name.lower() in INSTRUCTION_FILES)
        yield from _rules_in(inner) if hidden else ()
    for pattern in _MEMORY_FOLDERS:
        for inner in folder.glob(pattern):
            is_wanted = inner.name != "workspace" or (inner / "SOUL.md").exists()
            if is_wanted and inner.is_dir() and not inner.is_symlink():
                yield from _files_in(inner)


def is_code(folder: Path) -> bool:
    return any((folder / name).exists() for name in _OF_CODE)


def _has_rules(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in RULES)


def _rules_in(folder: Path) -> Iterator[Path]:
    yield from folder.glob(".claude/CLAUDE.md")
    for rule in (folder / name for name in RULES):
        if not rule.is_symlink():
            yield from _files_in(rule) if rule.is_dir() else filter(Path.is_file, [rule])


def _folders(top: Path) -> Iterator[tuple[Path, list[str], bool]]:
    """Each with its files, and whether it holds anything hidden."""
    for place, folders, names in os.walk(top):
        has_hidden = any(name.startswith(".") for name in (*folders, *names))
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f not in _NOT_OURS)
        yield Path(place), sorted(name for name in names if not name.startswith(".")), has_hidden


def _walk(folder: Path) -> Iterator[Path]:
    """First what is in the agents' own folders, which a person would miss most."""
    tops = (*(folder / name for name in sorted(_OF_AGENTS) if name.startswith(".")), folder)
    return (place / name for top in tops for place, names, _ in _folders(top) for name in names)


def _unread(folder: Path, read: Container[str]) -> str:
    """Of a project, the Markdown that was passed over; of a folder of notes, anything."""
    is_tool = is_code(folder) or not _SIGNS.isdisjoint(name.lower() for name in os.listdir(folder))
    files = (
        f for f in islice(_walk(folder), MOST_FILES) if not is_tool or f.suffix.lower() in _MARKDOWN
    )
    if not (
        left := [f.relative_to(folder).as_posix() for f in files if os.path.realpath(f) not in read]
    ):
        return ""
    more = f", and {len(left) - _MOST_NAMED:,} more" if left[_MOST_NAMED:] else ""
    named = ", ".join(left[:_MOST_NAMED])
    return f"Not read, as they are no rules or notes that we know: {named}{more}."


def _linked(file: SourceFile, folder: Path) -> Iterator[Path]:
    """A link is followed only within what the person chose."""
    for link in file.contents.links:
        # People write it from the project's folder as often as from the file's.
        starts = (file.path.parent, folder_ruled_by(file.path) or file.path.parent)
        meant = [Path(os.path.normpath(start / link.replace("\0", ""))) for start in starts]
        target = next(filter(os.path.isfile, meant), meant[0])
        is_inside = Path(os.path.realpath(target)).is_relative_to(folder.resolve())
        if is_inside and os.path.isfile(target):
            yield target
        else:
            where = "is missing" if is_inside and not link.startswith("~") else "is elsewhere"
            file.contents.notes.append(f"It points to {link}, which {where} and was not read.")


def _size(path: Path) -> int:
    return path.stat().st_size if os.path.isfile(path) else 0


def _read(path: Path, chosen: Path, is_linked: bool) -> SourceFile:
    try:
        text = _text(path)
        is_json = path.suffix.lower() in _JSON or (
            path.suffix.lower() not in _MARKDOWN and text.lstrip().startswith(("{", "["))
        )
        if is_json and text.strip():
            return SourceFile(path, text, read_json(text))
        vault = obsidian.vault_of(path)
        said = obsidian.without_comments(text) if vault else text
        setting = Setting(_steps(path, chosen, vault), is_linked, bool(vault) or _is_nested(path))
        contents = read_markdown(path, said, setting)
        if vault:
            contents.items = [
                replace(item, tags=(*item.tags, *obsidian.tags_in(item.text)))
                for item in contents.items
            ]
        if text.strip() and not (contents.items or contents.links):
            contents.notes.append("It has only headings or comments, so nothing was taken.")
        return SourceFile(path, text, contents)
    except SpaceError as error:
        if error.code == "too_large":
            raise
        return SourceFile(path, problem=error.message)
    except OSError as error:
        return SourceFile(path, problem=f"It cannot be read: {error.strerror}.")


def _steps(file: Path, chosen: Path, vault: Path | None) -> tuple[str, ...]:
    """A folder called Projects that holds the whole vault says nothing of a note in it."""
    steps = (*file.parent.parts, file.stem)
    return steps[len(vault.parts) - 1 if vault else min(len(chosen.parts) - 1, len(steps) - 3) :]


def _is_nested(file: Path) -> bool:
    """Whether it holds the rules for one folder of a repository."""
    folder = folder_ruled_by(file)
    return folder is not None and repository_above(folder) not in (None, folder)


def _text(path: Path) -> str:
    if not path.is_file() or _size(path) > MOST_BYTES:
        raise SpaceError("unreadable", "It is not an ordinary file that can be read.")
    if (text := foreign_text(path.read_bytes())) is None:
        raise SpaceError("not_utf8", "It is not text. Save it again as text, in UTF-8.")
    return text
