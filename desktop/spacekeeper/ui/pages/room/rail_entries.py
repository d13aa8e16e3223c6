"""What the rail beside the conversation offers."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from spacekeeper.ui.pages.activity.page import ActivityPage
from spacekeeper.ui.pages.inbox.page import InboxPage
from spacekeeper.ui.pages.room.board.page import BoardPage
from spacekeeper.ui.pages.room.repository.page import RepositoryPage
from spacekeeper.ui.pages.room.team.decision_pages import DecisionLogPage
from spacekeeper.ui.pages.room.team.handbook_page import HandbookPage
from spacekeeper.ui.pages.room.team.memory_page import TeamMemoryPage
from spacekeeper.ui.pages.room.team.roster_page import RosterPage
from spacekeeper.ui.pages.room.team.shared_page import SharedPage
from spacekeeper.ui.session.session import Session


class RailEntry(NamedTuple):
    """Its view is built when first opened. A `Page` also gets its commands, panes and saving."""

    title: str
    icon: str
    make: Callable[[Session], QWidget]


# From top to bottom. `session.page_wanted.emit("Room", title)` opens one from anywhere.
ENTRIES = (
    RailEntry("Repository", "folder-tree", RepositoryPage),
    RailEntry("Handbook", "book-open", HandbookPage),
    RailEntry("Roster", "users", RosterPage),
    RailEntry("Team memory", "brain", TeamMemoryPage),
    RailEntry("Board", "square-kanban", BoardPage),
    RailEntry("Decisions", "list-checks", DecisionLogPage),
    RailEntry("Shared", "folder-open", SharedPage),
    RailEntry("Activity", "activity", ActivityPage),
    RailEntry("Inbox", "inbox", InboxPage),
)
