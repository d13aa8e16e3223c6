"""Bringing what was dropped, chosen or pasted to the page that has a use for it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject

from spacekeeper.base.errors import SpaceError
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session

if TYPE_CHECKING:
    from spacekeeper.adapters.importers.sources import SourceFile
    from spacekeeper.ui.pages.jobs.page import JobsPage
    from spacekeeper.ui.pages.memory.page import MemoryPage

_PAGES = {"transcript": "Jobs", "memories": "Memory", "skills": "Skills"}
_MOST_NAMED = 3

Sorted = tuple[dict[str, list[Path]], list[SpaceError]]


class HandingIn(QObject):
    def __init__(self, parent: QObject, session: Session, page: Callable[[str], Page]) -> None:
        super().__init__(parent)
        self._session, self._page = session, page
        session.files_given.connect(self.take_files)
        session.import_wanted.connect(self._import)

    def take_files(self, paths: Sequence[Path]) -> None:
        self._session.tasks.run("slow", self, partial(_sort, paths), self._deliver)

    def take_text(self, text: str) -> None:
        self._jobs().take_text(text)

    def _import(self, sources: "Sequence[Path | SourceFile]") -> None:
        cast("MemoryPage", self._page("Memory")).take_dropped(sources)

    def _jobs(self) -> "JobsPage":
        return cast("JobsPage", self._page("Jobs"))

    def _deliver(self, found: Sorted) -> None:
        by_kind, refusals = found
        for kind, paths in by_kind.items():
            if kind == "chats":
                self._jobs().take_exports(paths)
            elif kind == "project":
                self._jobs().take_projects(paths)
            else:
                self._page(_PAGES[kind]).take_dropped(paths)
        if refusals:
            reasons = [error.message for error in refusals[:_MOST_NAMED]]
            more = len(refusals) - len(reasons)
            reasons += [f"And {more:,} more were not taken."] if more else []
            self._session.tasks.failed.emit(SpaceError(refusals[0].code, "\n".join(reasons)))


def _sort(paths: Sequence[Path]) -> Sorted:
    from spacekeeper.services.learning.handed_in import kind_of

    by_kind: dict[str, list[Path]] = {}
    refusals = []
    for path in paths:
        try:
            by_kind.setdefault(kind_of(path), []).append(path)
        except SpaceError as error:
            refusals.append(error)
    return by_kind, refusals
