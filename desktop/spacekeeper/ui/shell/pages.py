"""The pages of an open space, each built when it is first needed or the window has a moment."""

from collections.abc import Callable, Iterator, Mapping

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from spacekeeper.ui.agents.page import AgentsPage
from spacekeeper.ui.history.activity_page import ActivityPage
from spacekeeper.ui.inbox.page import InboxPage
from spacekeeper.ui.jobs.page import JobsPage
from spacekeeper.ui.knowledge.page import KnowledgePage
from spacekeeper.ui.memory.page import MemoryPage
from spacekeeper.ui.page import Page
from spacekeeper.ui.problems.page import ProblemsPage
from spacekeeper.ui.room.page import RoomPage
from spacekeeper.ui.routines.page import RoutinesPage
from spacekeeper.ui.session import Session
from spacekeeper.ui.skills.page import SkillsPage
from spacekeeper.ui.sync.page import SyncPage
from spacekeeper.ui.workspace.page import WorkspacePage

# In the sidebar's order. Dropped files are offered to the pages in this order too.
KINDS: tuple[type[Page], ...] = (
    *(InboxPage, MemoryPage, SkillsPage),
    *(RoomPage, JobsPage, RoutinesPage, AgentsPage),
    *(KnowledgePage, ActivityPage, WorkspacePage, SyncPage, ProblemsPage),
)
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
        # Some pages work in the background too, so all are built soon.
        self._builder = QTimer(stack, interval=_PAUSE_BETWEEN_PAGES)
        self._builder.timeout.connect(self._build_next)
        self._builder.start()

    def __getitem__(self, title: str) -> Page:
        if title not in self.built:
            page = self.built[title] = self._kinds[title](self._session)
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

    def _build_next(self) -> None:
        if missing := [title for title in self if title not in self.built]:
            self[missing[0]]
        elif self._parts:
            self._parts.pop(0)()
        else:
            self._builder.stop()
