"""Sorting what a job changed into what may go back, and what is rejected."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spacekeeper.adapters.agents.catalog import SKILLS_FOLDERS
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.context.recall.readable import may_read
from spacekeeper.context.rendering import generated, layout
from spacekeeper.context.rendering.lanes import Lane, generated_error, lane_of
from spacekeeper.context.rendering.manifest import Differences, Manifest, RenderedFile
from spacekeeper.records.jobs.jobs import RejectedFile
from spacekeeper.records.threads.record import Thread
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.content import check_content
from spacekeeper.store.core.kinds import MEGABYTE, SKILL_FILE, kind_of, skill_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.survey import printable
from spacekeeper.store.secrets.gate import describe

LARGEST_FILE = 50 * MEGABYTE
# A folder without a lane that holds more, such as node_modules, is one rejection.
_MOST_NAMED_IN_A_FOLDER = 100
_AGENTS_TOP_NAMES = [folder.partition("/")[0] for folder in SKILLS_FOLDERS]
_LAYOUT_TOP_NAMES = ("Spaces", "User", "Thread", "memory", "skills", *_AGENTS_TOP_NAMES)


class ChangedFile(NamedTuple):
    path: str
    lane: Lane
    rendered: RenderedFile | None  # None for a new file.
    file: Path | None  # None for a deleted one.
    executable: bool


@dataclass
class Inspection:
    space: Store
    manifest: Manifest
    thread: Thread
    changed: list[ChangedFile] = field(default_factory=list)
    rejected: dict[str, RejectedFile] = field(default_factory=dict)  # By the name on disk.

    def __post_init__(self) -> None:
        self._gate = self.space.gate()

    def take(self, differences: Differences) -> None:
        for path, status in self._without_crowds(differences.found):
            try:
                self._take_file(path, status)
            except SpaceError as error:
                self.reject(path, error)
        for path in sorted(differences.missing):
            # What lay under a folder that a link has replaced was not deleted one by one.
            if not any(str(above) in differences.found for above in Path(path).parents):
                try:
                    self._add(path, None, executable=False)
                except SpaceError as error:
                    self.reject(path, error)

    def take_strays(self, differences: Differences) -> None:
        """What changed while no job ran is no agent's Change, so none of it goes back."""
        self.take(Differences(differences.found))
        for changed in self.changed:
            self.reject(changed.path, SpaceError("stray", "It was changed while no job ran."))

    def reject(self, path: str, error: SpaceError) -> None:
        file = self.manifest.folder / path
        can_keep = error.code not in ("secret", "link") and os.path.lexists(file)
        shown, reason = map(self._gate.mask, (printable(path), error.message))
        self.rejected[path] = RejectedFile(shown, reason, error.code, can_keep)

    def _without_crowds(
        self, found: dict[str, os.stat_result]
    ) -> Iterator[tuple[str, os.stat_result]]:
        counts = Counter(path.partition("/")[0] for path in found)
        crowds = {top for top, n in counts.items() if n > _MOST_NAMED_IN_A_FOLDER}
        for top in (crowds := crowds.difference(_LAYOUT_TOP_NAMES)):
            reason = f"The space has no place for this folder of {counts[top]:,} files."
            self.reject(f"{top}/", SpaceError("no_lane", reason))
        for path, status in sorted(found.items()):
            if path.partition("/")[0] not in crowds and "__pycache__" not in path.split("/"):
                yield path, status

    def _take_file(self, path: str, status: os.stat_result) -> None:
        file = self.manifest.folder / path
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
            raise SpaceError("link", "It is a link or a special file, and is not followed.")
        if status.st_size > LARGEST_FILE:
            raise SpaceError("too_large", f"It is over 50 MB: {status.st_size:,} bytes.")
        if not os.access(file, os.R_OK):
            file.chmod(0o600)
        content, rendered = file.read_bytes(), self.manifest.get(path)
        had_bit = bool(rendered and rendered.item.executable)
        executable = disk.is_executable(status) if disk.HAS_RUN_BITS else had_bit
        if rendered and (rendered.hash, had_bit) == (content_hash(content), executable):
            return
        if found := self._gate.findings_in_file(content) or self._gate.findings(path):
            self._hold(path, content, describe(found))
        self._add(path, file, executable)
        if path == generated.INSTRUCTIONS and rendered:
            self._judge_instructions(content, rendered.item.given or b"")

    def _hold(self, path: str, content: bytes, found: str) -> None:
        """The quarantine can put a file back, so it is filed under a place in the space."""
        try:
            owner, source = lane_of(self.manifest, self.thread, path)
        except SpaceError:
            owner, source = "", ""
        if owner not in (layout.SPACE, layout.THREAD_NOTES):
            source = f"artifacts/{self.thread.name}/{printable(path)}"
        self.space.quarantine.put(self._gate.mask(source), content, found)
        raise SpaceError("secret", f"It holds a secret ({found}), and is in the quarantine.")

    def _add(self, path: str, file: Path | None, executable: bool) -> None:
        lane, rendered = lane_of(self.manifest, self.thread, path), self.manifest.get(path)
        if kind_of(lane.source).is_memory and not self._gives_memory():
            raise SpaceError("no_lane", "“Give memory to jobs” is switched off.")
        if self._is_withheld(lane) and not rendered:
            raise SpaceError("no_lane", "This place is closed to jobs.")
        if file:
            check_content(lane.source, file.read_bytes())
        self.changed.append(ChangedFile(path, lane, rendered, file, executable))

    def _judge_instructions(self, edited: bytes, given: bytes) -> None:
        """Its own part goes back in any case."""
        if generated.own_part(edited)[1].split() not in ([], generated.own_part(given)[1].split()):
            message = f"Its Workspace Routing section was edited. {generated_error().message}"
            self.reject(generated.INSTRUCTIONS, SpaceError("generated", message))

    def _gives_memory(self) -> bool:
        return self.space.settings.switch("memory.give_to_jobs")

    def _is_withheld(self, lane: Lane) -> bool:
        if lane.owner != layout.SPACE:
            return False
        name = skill_of(lane.source)
        path = f"skills/{name}/{SKILL_FILE}" if name else lane.source
        return bool(self.space.cache.file(path)) and not may_read(self.space, path)
