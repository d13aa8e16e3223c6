"""What the rail beside the conversation offers."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from spacekeeper.ui.board.page import BoardPage
from spacekeeper.ui.history.activity_page import ActivityPage
from spacekeeper.ui.inbox.page import InboxPage
from spacekeeper.ui.repository.page import RepositoryPage
from spacekeeper.ui.session import Session
from spacekeeper.ui.team.decision_pages import DecisionLogPage
from spacekeeper.ui.team.handbook_page import HandbookPage
from spacekeeper.ui.team.memory_page import TeamMemoryPage
from spacekeeper.ui.team.roster_page import RosterPage
from spacekeeper.ui.team.shared_page import SharedPage


class Entry(NamedTuple):
    """Its view is built when first opened. A `Page` also gets its commands, panes and saving."""

    title: str
    icon: str
    make: Callable[[Session], QWidget]


# From top to bottom. `session.page_wanted.emit("Room", title)` opens one from anywhere.
ENTRIES = (
    Entry("Repository", "folder-tree", RepositoryPage),
    Entry("Handbook", "book-open", HandbookPage),
    Entry("Roster", "users", RosterPage),
    Entry("Team memory", "brain", TeamMemoryPage),
    Entry("Board", "square-kanban", BoardPage),
    Entry("Decisions", "list-checks", DecisionLogPage),
    Entry("Shared", "folder-open", SharedPage),
    Entry("Activity", "activity", ActivityPage),
    Entry("Inbox", "inbox", InboxPage),
)
