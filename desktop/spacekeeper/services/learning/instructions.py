"""The statements of a project's instruction files, which its agents load without us."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from spacekeeper.adapters.importers.markdown_files import INSTRUCTION_FILES
from spacekeeper.services.learning.reader import Known
from spacekeeper.services.learning.sentences import sentences

_LARGEST = 300_000  # Bytes. No agent loads more.
_MOST_FILES = 30
_INCLUDE = re.compile(r"(?<!\S)@([\w./-]+\.md)\b", re.IGNORECASE)


def instructions_for(project: str) -> Iterator[Known]:
    """From the folder and those above it, and from the files that those include."""
    files = dict.fromkeys(_files_for(Path(project)) if Path(project).is_absolute() else ())
    for file in list(files):
        included = (file.parent / name for name in _INCLUDE.findall(_text_of(file)))
        files |= dict.fromkeys(path for path in included if _is_inside(path, file.parent))
    for file in list(files)[:_MOST_FILES]:
        for number, statement in enumerate(_statements(_text_of(file))):
            yield Known(f"{file}:{number}", file.name, statement, "instructions")


def _files_for(project: Path) -> Iterator[Path]:
    for folder in (project, *project.parents):
        for place in (folder, folder / ".claude"):
            with suppress(OSError):
                found = sorted(place.glob("*.[mM][dD]"))
                yield from (file for file in found if file.name.lower() in INSTRUCTION_FILES)


def _is_inside(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _text_of(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            with file.open(encoding="utf-8-sig", errors="replace") as text:
                return text.read(_LARGEST)
    return ""


@lru_cache(maxsize=_MOST_FILES)
def _statements(text: str) -> list[str]:
    found = (" ".join(span.of(text).split()) for span in sentences(text))
    return [statement for statement in found if " " in statement]
