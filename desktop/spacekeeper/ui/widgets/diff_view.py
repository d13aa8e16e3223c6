"""The changes to one or several files, to read or to accept hunk by hunk."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from spacekeeper.base.text.diff import Hunk
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.diff_lines import DiffRow, diff_rows, shown_text
from spacekeeper.ui.widgets.hunk_box import HunkBox
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import column, horizontal, replace_contents, vertical
from spacekeeper.ui.widgets.notices import Banner

# What is built for one "Show more", and in one turn of the event loop. Both are counted in short
# lines; a box or a message costs as much as several.
_PAGE = 200
_TURN = 70
_BOX_COST = 14


class FileDiff(NamedTuple):
    """A file's hunks, or a `message` in their place, such as "Binary file"."""

    path: str
    hunks: Sequence[Hunk] = ()
    message: str = ""


class DiffView(QWidget):
    """As tall as its content: put it in a scroll area. Long diffs end in "Show more"."""

    accepted_changed = Signal()

    def __init__(self, *, always_paths: bool = False) -> None:
        super().__init__()
        self._always_paths = always_paths
        self._files: Sequence[FileDiff] = ()
        self._accepted: dict[str, set[int]] = {}
        self._split = self._selectable = self._is_locked = False
        self._boxes: list[HunkBox] = []
        self._current = -1
        self._remaining: Iterator[tuple[FileDiff, int, DiffRow]] = iter(())
        self._next: tuple[FileDiff, int, DiffRow] | None = None
        self._last: tuple[str, int] | None = None
        self._column, self.more_button = vertical(gap=12), Button("Show more", run=self.show_more)
        column(self._column, horizontal(None, self.more_button, None), gap=12, on=self)
        self.more_button.hide()
        # Scrolling waits for the layout of boxes that were only just built.
        self._scroller = QTimer(self, singleShot=True, interval=20)
        self._scroller.timeout.connect(self._scroll_to_current)
        self._owed = 0
        self._builder = QTimer(self, singleShot=True, interval=5)
        self._builder.timeout.connect(self._build)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Changes")

    def set_files(
        self,
        files: Sequence[FileDiff],
        *,
        selectable: bool = False,
        accepted: Mapping[str, set[int]] | None = None,
    ) -> None:
        """Show `files`, by default with every hunk accepted. Paths show when there are several."""
        self._files, self._selectable = files, selectable
        self._accepted = {file.path: set(range(len(file.hunks))) for file in files}
        self._accepted |= accepted or {}
        self._rebuild()

    def accept(self, path: str, positions: Collection[int]) -> None:
        """Accept these hunks of a file, and no others."""
        self._accepted[path] = set(positions)
        for box in self._boxes:
            if box.path == path:
                box.checkbox.setChecked(box.number in positions)

    def set_locked(self, is_locked: bool) -> None:
        self._is_locked = is_locked
        for box in self._boxes:
            box.checkbox.setEnabled(not is_locked)

    def current_path(self) -> str:
        return self._boxes[self._current].path if self._current >= 0 else ""

    def set_split(self, split: bool) -> None:
        """Side by side, or inline. What was accepted stays so."""
        self._split = bool(split)
        self._rebuild()

    def accepted(self) -> dict[str, set[int]]:
        """The positions of the accepted hunks, by path, including those not yet shown."""
        return {path: set(numbers) for path, numbers in self._accepted.items()}

    def next_hunk(self) -> None:
        if self._current + 1 >= len(self._boxes):
            self.show_more()
        self._move_to(self._current + 1)

    def previous_hunk(self) -> None:
        self._move_to(self._current - 1)

    def toggle_hunk(self) -> None:
        if self._selectable and self._boxes and not self._is_locked:
            self._move_to(self._current)
            self._boxes[self._current].checkbox.toggle()

    def show_more(self) -> None:
        self._owed = _PAGE
        self._build()

    def _build(self) -> None:
        budget = turn = min(self._owed, _TURN)
        while self._next is not None and budget > 0:
            file, number, _ = self._next
            if self._last != (file.path, number):
                self._start(file, number)
                budget -= _BOX_COST
            rows = []
            while self._next is not None and self._next[0] is file and self._next[1] == number:
                if row := self._next[2]:
                    rows.append(row)
                budget -= sum(1 + len(shown_text(line)) // 100 for line in row if line)
                self._next = next(self._remaining, None)
                if budget <= 0:
                    break
            if rows:
                self._boxes[-1].lines.extend(rows)
        self._owed -= turn - budget
        if self._next is not None and self._owed > 0:
            self._builder.start()
        self.more_button.setVisible(self._next is not None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        action = {
            int(Qt.Key.Key_N): self.next_hunk,
            int(Qt.Key.Key_P): self.previous_hunk,
            int(Qt.Key.Key_Space): self.toggle_hunk,
        }.get(event.key())
        if action and not event.modifiers():
            action()
        else:
            super().keyPressEvent(event)

    def _rebuild(self) -> None:
        replace_contents(self._column, [])
        self._boxes, self._current, self._last = [], -1, None
        self._remaining = _rows(self._files, self._split)
        self._next = next(self._remaining, None)
        self.show_more()

    def _start(self, file: FileDiff, number: int) -> None:
        self._last = (file.path, number)
        if number == 0 and file.path and (self._always_paths or len(self._files) > 1):
            self._column.addWidget(ElidedLabel(reveal(file.path), "code"))
        if number == 0 and (file.message or not file.hunks):
            self._column.addWidget(Banner(file.message or "No changes"))
        if file.hunks:
            accepted = number in self._accepted[file.path] if self._selectable else None
            box = HunkBox(file.path, number, len(file.hunks), file.hunks[number].heading, accepted)
            box.checkbox.setEnabled(not self._is_locked)
            box.decided.connect(self._decide)
            self._boxes.append(box)
            self._column.addWidget(box)

    def _decide(self, path: str, number: int, accepted: bool) -> None:
        (self._accepted[path].add if accepted else self._accepted[path].discard)(number)
        box = self.sender()
        if isinstance(box, HunkBox):
            self._mark_current(self._boxes.index(box))
        self.accepted_changed.emit()

    def _mark_current(self, position: int) -> None:
        self._boxes[self._current].set_current(False)
        self._current = max(0, min(position, len(self._boxes) - 1))
        self._boxes[self._current].set_current(True)

    def _move_to(self, position: int) -> None:
        if self._boxes:
            self._mark_current(position)
            if (focused := self.window().focusWidget()) and self.isAncestorOf(focused):
                # Else Space would go to a checkbox that is no longer the current one.
                self.setFocus()
            self._scroller.start()

    def _scroll_to_current(self) -> None:
        area = self.parentWidget()
        while area is not None and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if area is not None and self._current >= 0 and (page := area.widget()):
            box = self._boxes[self._current]
            half = min(box.height(), area.viewport().height() - px(32)) // 2
            area.ensureVisible(0, box.mapTo(page, QPoint(0, half)).y(), 0, half + px(12))


def _rows(files: Sequence[FileDiff], split: bool) -> Iterator[tuple[FileDiff, int, DiffRow]]:
    for file in files:
        if not file.hunks:
            yield file, 0, ()
        for number, hunk in enumerate(file.hunks):
            if not hunk.lines:
                yield file, number, ()
            for row in diff_rows(hunk.lines, split):
                yield file, number, row
