"""The statements of a project's instruction files, which its agents load without us."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from spacekeeper.adapters.agents.instructions import instructions_in
from spacekeeper.services.learning.reader import Known
from spacekeeper.services.learning.sentences import sentences

_MOST_FILES = 30


def instructions_for(project: str) -> Iterator[Known]:
    files = instructions_in(Path(project)) if Path(project).is_absolute() else {}
    for file, text in [each for each in files.items() if each[1]][:_MOST_FILES]:
        for number, statement in enumerate(_statements(text)):
            yield Known(f"{file}:{number}", file.name, statement, "instructions")


@lru_cache(maxsize=_MOST_FILES)
def _statements(text: str) -> list[str]:
    found = (" ".join(span.of(text).split()) for span in sentences(text))
    return [statement for statement in found if " " in statement]
