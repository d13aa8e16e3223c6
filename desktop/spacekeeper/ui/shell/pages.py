"""The pages of an open space, each built when it is first needed or the window has a moment."""

import pkgutil
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, cast

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session


class PageKind(NamedTuple):
    title: str
    icon: str
    place: str  # It is named, not imported, as the first page must not wait for the others' code.

    def load(self) -> Callable[[Session], Page]:
        return cast(type[Page], pkgutil.resolve_name(f"spacekeeper.ui.pages.{self.place}"))


# In the sidebar's order. Dropped files are offered to the pages in this order too.
KINDS = (
    PageKind("Inbox", "inbox", "inbox.page:InboxPage"),
    PageKind("Memory", "brain", "memory.page:MemoryPage"),
    PageKind("Skills", "sparkles", "skills.page:SkillsPage"),
    PageKind("Room", "messages-square", "room.page:RoomPage"),
    PageKind("Jobs", "circle-play", "jobs.page:JobsPage"),
    PageKind("Routines", "calendar-clock", "routines.page:RoutinesPage"),
    PageKind("Agents", "bot", "agents.page:AgentsPage"),
    PageKind("Knowledge", "book-open", "knowledge.page:KnowledgePage"),
    PageKind("Activity", "activity", "activity.page:ActivityPage"),
    PageKind("Workspace", "library", "workspace.page:WorkspacePage"),
    PageKind("Sync", "refresh-cw", "sync.page:SyncPage"),
    PageKind("Problems", "triangle-alert", "problems.page:ProblemsPage"),
)
_FIRST_PAGE_ALONE = 0.5  # Seconds.
_PAUSE_BETWEEN_PAGES = 40


class Pages(Mapping[str, Page]):
    def __init__(
        self, session: Session, stack: QStackedWidget, on_built: Callable[[Page], object]
    ) -> None:
        self._session = session
        self._stack = stack
        self._on_built = on_built
        self._kinds = {kind.title: kind for kind in KINDS}
        self.built: dict[str, Page] = {}
        self._parts: list[Callable[[], object]] = []
        # Built in spare moments, so that the first look at one does not stall.
        self._builder = QTimer(stack, interval=_PAUSE_BETWEEN_PAGES)
        self._builder.timeout.connect(self._build_next)
        session.tasks.run("slow", stack, self._load_all, lambda _: self._builder.start())

    def __getitem__(self, title: str) -> Page:
        if title not in self.built:
            page = self.built[title] = self._kinds[title].load()(self._session)
            self._stack.addWidget(page)
            self._on_built(page)
            self._parts += page.later_parts()
        return self.built[title]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def __len__(self) -> int:
        return len(self._kinds)

    def stop(self) -> None:
        self._builder.stop()
        for page in self.built.values():
            page.stop()

    def _load_all(self) -> None:
        if (
            "spacekeeper.ui.pages.room.page" not in sys.modules
        ):  # Only a first space has them to load.
            self._session.closing.wait(_FIRST_PAGE_ALONE)
        for kind in KINDS:
            kind.load()

    def _build_next(self) -> None:
        if missing := [title for title in self if title not in self.built]:
            self[missing[0]]
        elif self._parts:
            self._parts.pop(0)()
        else:
            self._builder.stop()
