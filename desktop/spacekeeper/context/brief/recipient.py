"""The job that memories are given to: its project, and what its agent has without us."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spacekeeper.base.text.lines import one_line
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.stale import ProjectFiles

_WORD = re.compile(r"\w+")
_FEWEST_WORDS = 4


@dataclass(frozen=True)
class Recipient:
    project: str = ""
    folder: Path | None = None  # Where it works.
    program: str = ""  # A key of `PROGRAMS`.

    @property
    def looked_at(self) -> set[Path]:
        """The files outside the space on which its answers so far depend."""
        return {*self._instructions, *(self._files.looked_at if self._files else ())}

    @property
    def has_instructions(self) -> bool:
        return bool(self._loaded)

    def loads(self, memory: Memory) -> bool:
        """Whether one of its instruction files says the same, word for word."""
        if not self._loaded:
            return False
        source = memory.source.partition(", ")[0].rpartition("/")[2]
        if any(source == file.name for file in self._instructions):
            # An import puts the headings before the text.
            rest = re.split(r":\s", memory.text, maxsplit=1)[-1]
            return all(_words(line) in self._loaded for line in rest.splitlines())
        said = _words(memory.text)
        return said.count(" ") > _FEWEST_WORDS and said in self._loaded

    def cautions(self, memory: Memory) -> str:
        """What it must be told with the memory, each in brackets after a space."""
        gone = self._files.gone_from(memory.text) if self._files and memory.project else []
        notes = [f"For the files {', '.join(memory.paths)}."] if memory.paths else []
        notes += [f"This may be out of date: {'; '.join(map(str, gone))}."] if gone else []
        return "".join(f" [{one_line(note)}]" for note in notes)

    @cached_property
    def _files(self) -> ProjectFiles | None:
        from spacekeeper.base.system.repositories import repository_above

        folder = self.folder and (repository_above(self.folder) or self.folder)
        return ProjectFiles(folder) if folder and folder.is_dir() else None

    @cached_property
    def _instructions(self) -> dict[Path, str]:
        from spacekeeper.adapters.agents.catalog import PROGRAMS
        from spacekeeper.adapters.agents.instructions import instructions_in

        is_known = self.program in PROGRAMS
        return instructions_in(self.folder, self.program) if self.folder and is_known else {}

    @cached_property
    def _loaded(self) -> str:
        return "".join(_words(text) for text in self._instructions.values() if text)


def _words(text: str) -> str:
    return "".join(f" {word}" for word in _WORD.findall(text.casefold())) + " "
