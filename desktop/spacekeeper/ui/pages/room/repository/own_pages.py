"""The files that have a page of their own, which the Repository shows in place of their text."""

import re
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from spacekeeper.ui.pages.activity.page import ActivityPage
from spacekeeper.ui.pages.room.board.page import BoardPage
from spacekeeper.ui.pages.room.team.decision_pages import DecisionLogPage, PendingPage
from spacekeeper.ui.pages.room.team.handbook_page import HandbookPage
from spacekeeper.ui.pages.room.team.memory_page import TeamMemoryPage
from spacekeeper.ui.pages.room.team.roster_page import RosterPage
from spacekeeper.ui.pages.room.team.shared_page import SharedPage
from spacekeeper.ui.session.session import Session

Make = Callable[[Session], QWidget]

# A pattern for the whole path, and its view; the first match decides.
OWN_PAGES: tuple[tuple[str, Make], ...] = (
    (r"charter\.md", HandbookPage),
    (r"roster\.md", RosterPage),
    (r"smriti\.md", TeamMemoryPage),
    (r"decisions/log\.md", DecisionLogPage),
    (r"decisions/pending\.md", PendingPage),
    (r"shared/[^.].*", SharedPage),
    (r"tasks\.md", BoardPage),
    (r"events\.log", ActivityPage),
)


def own_page(path: str) -> Make | None:
    return next((make for pattern, make in OWN_PAGES if re.fullmatch(pattern, path)), None)
