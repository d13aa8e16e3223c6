"""What the window asks of a page, and the parts that most pages share."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.layout import row

LIST_WIDTH, _LEAST_LIST_WIDTH = 328, 278


class View(QWidget):
    """Something that shows part of a space, and reads it again only while it can be seen."""

    watched: tuple[str, ...] = ()  # The files and folders whose changes it shows.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._is_stale = True
        if self.watched:
            session.changed.connect(self._notice)

    def reload(self) -> None:
        """Read and show what it is for."""

    def bring_forward(self, part: QWidget) -> None:
        """Show the tab or the place that holds this widget."""

    def invalidate(self) -> None:
        self._is_stale = not self.isVisible()
        if self.isVisible():
            self.reload()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._is_stale:
            self._is_stale = False
            self.reload()

    def _notice(self, paths: frozenset[str]) -> None:
        if any(name in paths for name in self.watched):
            self.invalidate()


class Page(View):
    title = ""
    icon = ""

    def commands(self) -> list[Command]:
        """What can be done while it is showing. The page binds their keys."""
        return []

    def panes(self) -> list[QWidget]:
        """What F6 moves between. The first gets the focus when the page opens."""
        return []

    def reveal(self, key: str) -> None:
        """Show one thing on the page, such as a memory by its id."""

    def left_open(self) -> list[str]:
        """What `reopen` needs to bring the page back as it is."""
        return []

    def reopen(self, keys: Sequence[str]) -> None:
        for key in keys:
            self.reveal(key)

    def take_into_open(self, paths: Sequence[Path]) -> bool:
        """Whether they go into what is open on it, and so to no other page."""
        return False

    def take_dropped(self, paths: Sequence[Path]) -> bool:
        """Whether it takes them."""
        return False

    def show_drag(self, is_over: bool) -> None:
        """Something is being dragged over the window, or no longer is."""


def list_and_detail(listing: QWidget, detail: QWidget, on: QWidget | None = None) -> QWidget:
    """The list has its full width unless the window is small."""
    listing.setMinimumWidth(px(_LEAST_LIST_WIDTH))
    listing.setMaximumWidth(px(LIST_WIDTH) - 1)
    return row((listing, 3), hairline(vertical=True), (detail, 5), on=on)
