"""The pages of an open space. Each is built when it is first shown."""

import pkgutil
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from spacekeeper.adapters.agents.catalog import CONNECTABLE
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.session.status import REMOTE


class PageKind(NamedTuple):
    title: str
    icon: str
    place: str  # It is named, not imported, as the first page must not wait for the others' code.
    offers: Sequence[str] = ()  # Those of its commands that work from every page.
    # It is in the sidebar once the space has one of these. With None, it always is.
    shown_with: Sequence[str] | None = None

    def load(self) -> Callable[[Session], Page]:
        return cast(type[Page], pkgutil.resolve_name(f"spacekeeper.ui.pages.{self.place}"))


_RAIL = ("Handbook", "Roster", "Team memory", "Board", "Decisions", "Pending", "Shared")
_OF_ROOM = ("Ask an agent…", *(f"Room: {title}" for title in _RAIL))
_OF_JOBS = (
    "Learn from a transcript…",
    "Learn from earlier jobs…",
    "Learn from a ChatGPT or Claude.ai export…",
    "Paste a chat or memories…",
)
_OF_AGENTS = (*(f"Connect {row.title}…" for row in CONNECTABLE.values()), "Add an agent…")
_OF_SYNC = ("Sync now", "Back up…", "Purge secrets from history…")
# In the sidebar's order.
KINDS = (
    PageKind("Home", "house", "home.page:HomePage"),
    PageKind("Inbox", "inbox", "inbox.page:InboxPage"),
    PageKind("Memory", "brain", "memory.page:MemoryPage", ["Copy for a chat"]),
    PageKind("Skills", "sparkles", "skills.page:SkillsPage", ["Install skills…"]),
    PageKind("Jobs", "circle-play", "jobs.page:JobsPage", _OF_JOBS),
    PageKind("Agents", "bot", "agents.page:AgentsPage", _OF_AGENTS),
    PageKind(
        "Room",
        "messages-square",
        "room.page:RoomPage",
        _OF_ROOM,
        ("roster.md", "threads", "tasks.md", "shared"),
    ),
    PageKind("Routines", "calendar-clock", "routines.page:RoutinesPage", (), ["routines"]),
    PageKind("Record", "book-open", "knowledge.page:KnowledgePage", (), ["knowledge"]),
    PageKind("Sync", "refresh-cw", "sync.page:SyncPage", _OF_SYNC, [REMOTE]),
    PageKind("Files", "library", "workspace.page:WorkspacePage", (), ()),
    PageKind("Activity", "activity", "activity.page:ActivityPage", (), ()),
    PageKind("Settings", "settings", "settings.page:SettingsPage"),
    PageKind("Problems", "triangle-alert", "problems.page:ProblemsPage"),
)
KEYS = {
    "Go to Settings": "Ctrl+,",
    "Install skills…": "Ctrl+I",
    "Ask an agent…": "Ctrl+T",
    "Learn from a transcript…": "Ctrl+L",
    "Sync now": "Ctrl+Shift+S",
}
