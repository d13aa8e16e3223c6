"""The tree of a folder's files."""

import posixpath
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from spacekeeper.ui.theme import has_keyboard_focus, paint_icon, px
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.paint import draw_text, fill, focus_ring, slot
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.row_model import AnyIndex, RowModel
from spacekeeper.ui.widgets.rows import Row, RowIndex

# What each folder holds, by its path. A folder's path ends in a slash, and the top one is "".
Children = dict[str, list[str]]
_ICONS = {
    **dict.fromkeys((".md", ".markdown", ".txt"), "file-text"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico", ".svg"), "image"),
    **dict.fromkeys((".py", ".sh", ".js", ".ts", ".json", ".yaml", ".toml", ".html"), "file-code"),
}
_MOST_UNFOLDED = 40


def children_of(paths: Sequence[str]) -> Children:
    children: Children = {"": []}
    for path in paths:
        folder = ""
        for name in path.split("/")[:-1]:
            if (inner := f"{folder}{name}/") not in children:
                children[inner] = []
                children[folder].append(inner)
            folder = inner
        if not path.endswith("/"):
            children[folder].append(path)
    return {f: sorted(held, key=lambda p: p.endswith("/")) for f, held in children.items()}


def file_icon(path: str) -> str:
    return _ICONS.get(posixpath.splitext(path)[1].lower(), "file")


class FileTree(RowList):
    """A list that indents, as Qt's tree view lays out every row of an open folder."""

    file_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__("Files", single=True)
        self._children: Children = {"": []}
        self._open: set[str] | None = None
        self.setItemDelegate(_Indenting(self))
        self.verticalHeader().setMinimumSectionSize(px(28))
        self.verticalHeader().setDefaultSectionSize(px(28))
        self.clicked.connect(self._click)

    def show_children(self, children: Children) -> None:
        self._children = children
        if self._open is None:
            is_small = sum(map(len, children.values())) <= _MOST_UNFOLDED
            self._open = set(children) if is_small else set()
        self._show()

    def unfold_next(self) -> None:
        """Open every folder of the next listing, if that is a short one."""
        self._open = None

    def reveal(self, path: str) -> None:
        parts = path.split("/")
        above = {"/".join(parts[:end]) + "/" for end in range(1, len(parts))}
        if self._open is not None and not above <= self._open:
            self._open |= above
            self._show()
        self.set_current_key(path)

    def toggle(self, folder: str) -> None:
        self._open = (self._open or set()) ^ {folder}
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = self.current_key() or ""
        is_open = key in (self._open or ())
        if event.modifiers() or event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
        elif key.endswith("/") and is_open == (event.key() == Qt.Key.Key_Left):
            self.toggle(key)
        elif event.key() == Qt.Key.Key_Left and (parent := posixpath.dirname(key.rstrip("/"))):
            self.set_current_key(f"{parent}/")

    def _click(self, index: QModelIndex) -> None:
        key = self.keys()[index.row()]
        (self.toggle if key.endswith("/") else self.file_chosen.emit)(key)

    def _show(self) -> None:
        keys = list(self._below(""))
        self.set_rows(keys, self._row, RowIndex.of(keys))

    def _below(self, folder: str) -> Iterator[str]:
        for path in self._children.get(folder, ()):
            yield path
            if self._open and path in self._open:
                yield from self._below(path)

    def _row(self, path: str) -> Row:
        name = reveal(posixpath.basename(path.rstrip("/")))
        if not path.endswith("/"):
            return Row(path, name, posixpath.dirname(path), file_icon(path))
        if path in (self._open or ()):
            return Row(path, name, "open folder", "chevron-down")
        return Row(path, name, "closed folder", "chevron-right")


class _Indenting(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        model = index.model()
        assert isinstance(model, RowModel)
        row, box = model.row_at(index.row()), option.rect.adjusted(8, 1, -8, -1)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            fill(painter, box, "tint" if selected else "side")
        if option.state & QStyle.StateFlag.State_HasFocus and has_keyboard_focus(option.widget):
            focus_ring(painter, box)
        left = box.left() + 10 + min(row.key.rstrip("/").count("/"), 6) * px(14)
        paint_icon(painter, slot(box, left, px(14)), row.icon, "accent" if selected else "text3")
        box.setLeft(left + px(14) + 8)
        draw_text(painter, box, row.title, "body", "text" if selected else "text2")
        painter.restore()
