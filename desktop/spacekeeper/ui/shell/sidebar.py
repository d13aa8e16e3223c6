"""The sidebar: the space, the way to every page, and how the space is doing."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRect, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from spacekeeper.base.text.lines import counted
from spacekeeper.ui.session.status import Status
from spacekeeper.ui.shell.pages import PageKind
from spacekeeper.ui.theme import paint_icon, px
from spacekeeper.ui.widgets.buttons import PaintedButton
from spacekeeper.ui.widgets.commands import Choice
from spacekeeper.ui.widgets.labels import key_text
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.navigation import SidebarItem
from spacekeeper.ui.widgets.paint import CENTRE, draw_chip, draw_text, fill, outline, slot

_WIDTH = 216


class _WideButton(PaintedButton):
    def __init__(self, text: str = "") -> None:
        super().__init__(text)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(px(120), px(30))


class _SpaceButton(_WideButton):
    def paint(self, painter: QPainter, rect: QRect) -> None:
        if self.is_hot():
            fill(painter, rect, "hover")
        mark = slot(rect, 7, px(22))
        fill(painter, mark, "text")
        draw_text(painter, mark, self.text()[:1].upper(), "meta_strong", "bg", CENTRE)
        draw_text(painter, rect.adjusted(px(22) + 15, 0, -px(28), 0), self.text(), "card", "text")
        paint_icon(painter, slot(rect, rect.width() - px(14) - 10, px(14)), "chevrons-up-down")


class _PaletteButton(_WideButton):
    def paint(self, painter: QPainter, rect: QRect) -> None:
        fill(painter, rect, "bg")
        outline(painter, rect, "handle" if self.is_hot() else "line")
        paint_icon(painter, slot(rect, 10, px(16)), "search")
        draw_text(painter, rect.adjusted(px(16) + 20, 0, 0, 0), self.text(), "body", "text3")
        draw_chip(painter, rect.adjusted(0, 0, -6, 0), key_text("Ctrl+K"))


class Sidebar(QFrame):
    page_chosen = Signal(str)

    def __init__(self, pages: Sequence[PageKind]) -> None:
        """The last two pages, for settings and for problems, stand at the foot."""
        super().__init__()
        self.setProperty("surface", "side")
        self.setFixedWidth(px(_WIDTH) - 1)
        self.space_button, self.palette_button = _SpaceButton(), _PaletteButton("Go to or run…")
        self._pages = pages
        self.more = SidebarItem("ellipsis", "More")
        self.more.setCheckable(False)
        self.more.opens(self._hidden_pages)
        self.items = {
            title: SidebarItem(icon, title, partial(self.page_chosen.emit, title))
            for title, icon, *_ in pages
        }
        *upper, settings, self._health = self.items.values()
        always = sum(page.shown_with is None for page in pages[:-2])
        parts: list[QWidget | int | None] = [self.space_button, 10, self.palette_button, 10]
        parts += [*upper[:always], 14, *upper[always:], self.more, None, settings, self._health]
        column(*parts, margins=(8, 11, 8, 8), gap=1, on=self)
        for item in upper[always:]:
            item.hide()

    def show_page(self, title: str) -> None:
        """One that was asked for stays in the sidebar while the space is open."""
        self.items[title].show()
        self.items[title].setChecked(True)
        self.more.setVisible(bool(self._hidden_pages()))

    def _hidden_pages(self) -> list[Choice]:
        hidden = (title for title, item in self.items.items() if item.isHidden())
        return [(title, partial(self.page_chosen.emit, title)) for title in hidden]

    def show_status(self, status: Status) -> None:
        self.space_button.setText(status.name)
        for page in self._pages:
            if not status.holds.isdisjoint(page.shown_with or ()):
                self.items[page.title].show()
        self.items["Inbox"].set_count(len(status.proposals))
        failed = sum(job.reading == "failed" for job in status.jobs)
        waiting = len(status.waiting_jobs)
        is_reading = any(job.reading == "reading" for job in status.jobs)
        state = f"{failed} failed" if failed else "Reading…" if is_reading else f"{waiting} waiting"
        self.items["Jobs"].set_trailing(state if failed or waiting else "")
        self.items["Sync"].set_trailing(status.sync_word)
        problems = len(status.report.problems) + len(status.report.warnings)
        self._health.setText(counted(problems, "problem") if problems else "No problems")
        self._health.set_icon(*(("triangle-alert", "warn") if problems else ("circle-check", "")))
