"""A thread's checklist, which people and agents both tick."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from spacekeeper.records.threads.checklist import MARKS, ChecklistItem
from spacekeeper.records.threads.record import Thread
from spacekeeper.ui.editing.field_draft import FieldDraft
from spacekeeper.ui.session.drafts import THREAD
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import IconButton
from spacekeeper.ui.widgets.commands import Choice
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import Badge, label
from spacekeeper.ui.widgets.layout import column, row, vertical

_MOST_SHOWN = 100


class Checklist(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._thread = ""
        self._lines: list[_Line] = []
        self.new = line_field("Add an item", "Add an item")
        self._typed = FieldDraft(session.drafts, self.new)
        self._rest = label("", "meta")
        self._list = vertical(self._rest, self.new, gap=2)
        column(self._list, on=self)
        self.new.returnPressed.connect(self._add)

    def show_items(self, thread: Thread, items: Sequence[ChecklistItem]) -> None:
        """Lines are used again, so the focus stays on the one that was just ticked."""
        self._thread, shown = thread.id, items[:_MOST_SHOWN]
        self._typed.show_for(THREAD + thread.id, f"the checklist of “{thread.title}”")
        while len(self._lines) > len(shown):
            self._lines[-1].hide()
            self._lines.pop().deleteLater()
        while len(self._lines) < len(shown):
            self._lines.append(line := _Line())
            self._list.insertWidget(len(self._lines) - 1, line)
            line.box.clicked.connect(partial(self._tick, line))
            line.more.opens(partial(self._menu, line))
        for line, item in zip(self._lines, shown, strict=True):
            line.show_item(item)
        self._rest.setText(f"{len(items) - len(shown):,} more are in the thread’s TASKS.md.")
        self._rest.setVisible(len(items) > len(shown))

    def _add(self) -> None:
        if (draft := self._typed.draft) and draft.text.strip():
            add = partial(self._session.space.threads.add_item, self._thread, draft.text.strip())
            clear = partial(self._session.drafts.note_sent, draft.place, draft.field, draft.text)
            self._session.change(add, lambda _outcome: clear())

    def _tick(self, line: "_Line", _checked: bool = False) -> None:
        self._set(line.item, "done" if line.box.isChecked() else "todo")

    def _menu(self, line: "_Line") -> Sequence[Choice | None]:
        marks = [(f"Mark as {status}", partial(self._set, line.item, status)) for status in MARKS]
        return [*marks, None, ("Remove", partial(self._set, line.item, None))]

    def _set(self, item: ChecklistItem, status: str | None) -> None:
        threads = self._session.space.threads
        self._session.change(partial(threads.set_status, self._thread, str(item.number), status))


class _Line(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.item = ChecklistItem(0, "", "todo")
        self.box, self.more = QCheckBox(), IconButton("ellipsis", "", size=24)
        self._text, self._status = label("", wrap=True), Badge("", "accent")
        row(self.box, (self._text, 1), self._status, self.more, gap=4, on=self)

    def show_item(self, item: ChecklistItem) -> None:
        self.item = item
        self.box.setChecked(item.status == "done")
        self.box.setAccessibleName(item.text)
        self.more.set_icon("ellipsis", f"More for item {item.number}")
        self._text.setText(reveal(item.text))
        self._status.setText(item.status.capitalize())
        self._status.setVisible(item.status not in ("todo", "done"))
