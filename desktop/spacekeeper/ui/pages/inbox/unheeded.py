"""Below the Inbox's list: what instruction files say in vain. There is nothing to decide."""

from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.lines import shorten
from spacekeeper.services.learning.unheeded import HEADING, Unheeded
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, replace_contents, row, vertical

_LONGEST_TIP = 300


class UnheededList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: list[Unheeded] = []
        self._items = vertical(gap=4)
        heading = row(4, label(HEADING, "group"), None)
        column(hairline(), column(heading, self._items, gap=8, margins=(16, 12, 12, 8)), on=self)
        self.hide()
        session.status_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        if (found := self._session.status.unheeded) != self._shown:
            self._shown = found
            replace_contents(self._items, [self._item(each) for each in found])
            self.setVisible(bool(found))

    def _item(self, item: Unheeded) -> QWidget:
        text = ElidedLabel(reveal(shorten(item.text, _LONGEST_TIP)), "description")
        link = LinkButton(item.summary, "meta")
        link.clicked.connect(lambda: self._session.page_wanted.emit("Jobs", item.jobs[0]))
        return column(row(4, (text, 1)), row(link, None))
