"""The job that memories are given to: its project, and what its agent has without us."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spacekeeper.base.text.lines import one_line
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.stale import ProjectFiles
from spacekeeper.records.memory.table import IN_PROJECT

_WORD = re.compile(r"\w+")
_FEWEST_WORDS = 4


@dataclass(frozen=True)
class Recipient:
    project: str = ""
    folder: Path | None = None  # Where it works.
    program: str = ""  # A key of `KNOWN`.
    sees_all: bool = False  # A person who has named no project, and so no job.

    @property
    def reach(self) -> tuple[str, str]:
        """The condition for the memories that it may be given, and its one value."""
        return ("? IS NOT NULL" if self.sees_all else IN_PROJECT), self.project.casefold()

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
            # An import puts the headings before the text, and the first may be the file's name.
            start, *lines = memory.text.split("\n")
            first, *others = re.split(r" › |:\s|:$", start)
            return all(_words(part) in self._loaded for part in (*(others or [first]), *lines))
        said = _words(memory.text)
        return said.count(" ") > _FEWEST_WORDS and said in self._loaded

    def cautioned(self, memory: Memory, text: str) -> str:
        """`text`, which stands for the memory, with what the job must be told of it."""
        gone = self._files.gone_from(memory.text) if self._files and memory.project else []
        notes = [f"For the project {memory.project}."] if memory.project and self.sees_all else []
        notes += [f"For the files {', '.join(memory.paths)}."] if memory.paths else []
        notes += [f"This may be out of date: {'; '.join(map(str, gone))}."] if gone else []
        # On the last line of code or of a list, it would seem to be part of that.
        gap = "\n\n" if "\n" in text else " "
        return gap.join(filter(None, (text, " ".join(f"[{one_line(note)}]" for note in notes))))

    @cached_property
    def _files(self) -> ProjectFiles | None:
        from spacekeeper.base.system.repositories import repository_above

        folder = self.folder and (repository_above(self.folder) or self.folder)
        return ProjectFiles(folder) if folder and folder.is_dir() else None

    @cached_property
    def _instructions(self) -> dict[Path, str]:
        from spacekeeper.adapters.agents.catalog import KNOWN
        from spacekeeper.adapters.agents.instructions import instructions_in

        is_known = self.program in KNOWN
        return instructions_in(self.folder, self.program) if self.folder and is_known else {}

    @cached_property
    def _loaded(self) -> str:
        return "".join(_words(text) for text in self._instructions.values() if text)


def _words(text: str) -> str:
    return "".join(f" {word}" for word in _WORD.findall(text.casefold().replace("**", ""))) + " "
