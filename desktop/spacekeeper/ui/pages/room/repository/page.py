"""The Repository: the tree of the space's files beside the open one."""

import posixpath
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QWidget

from spacekeeper.base.system.clock import timestamp
from spacekeeper.context.recall.citations import Citation
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.files.open_files import OpenFiles
from spacekeeper.ui.editing.files.tree import Children, FileTree
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.pages.room.repository.own_pages import Make, own_page
from spacekeeper.ui.pages.room.repository.reader import FileReader
from spacekeeper.ui.pages.room.repository.space_folder import (
    HEADINGS,
    SpaceFolder,
    is_read_only,
    key_of,
    path_of,
)
from spacekeeper.ui.parts.links import citation_in
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import IconButton
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.dialogs import show_menu
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.shown_stack import ShownStack

_TREE_WIDTH = 232
_WHERE = "Such as docs/onboarding.md, workflows/release.md or goals/launch/GOAL.md."


class RepositoryPage(Page):
    title, icon = "Repository", "folder-tree"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._folder, self._lists = SpaceFolder(session.space), session.latest(self)
        self._wanted = ""
        self._own: dict[Make, QWidget] = {}
        self.tree, self._stack = FileTree("Repository", HEADINGS), ShownStack()
        self._stack.addWidget(EmptyState("file-text", "No file is open", "Choose one in the tree."))
        self.editors = Lazy(self._build_editors, self._stack)
        self.reader = Lazy(self._build_reader, self._stack)
        self._path, new = ElidedLabel("", "path"), IconButton("file-plus", "New file…")
        self._fold = IconButton("folder-tree", "Show or hide the tree", checkable=True)
        self._fold.setChecked(True)
        self._side = row(column(8, self.tree), hairline(vertical=True))
        self._side.setFixedWidth(px(_TREE_WIDTH))
        bar = row(self._fold, (self._path, 1), new, margins=(8, 4, 8, 4), gap=8)
        row(self._side, (column(bar, hairline(), (self._stack, 1)), 1), on=self)

        self._on_tree = [
            Command("New file…", self._new, "Ctrl+Shift+N"),
            Command("Rename this file…", self._rename, "F2", self.tree),
            Command("Delete this file", self._delete, "Del", self.tree),
            Command("Show or hide the tree", self._fold.toggle, "Ctrl+B"),
        ]
        bind(self, self._on_tree)
        new.clicked.connect(self._new)
        self._fold.toggled.connect(self._side.setVisible)
        self.tree.file_chosen.connect(lambda key: self.show_file(Citation("", path_of(key))))
        self.tree.key_activated.connect(self._activate)
        self.tree.menu_requested.connect(self._show_menu)
        session.status_changed.connect(self.invalidate)

    @property
    def shown(self) -> QWidget:
        return self._stack.currentWidget() or self._stack

    def commands(self) -> list[Command]:
        own = self.shown.commands() if isinstance(self.shown, Page) else []
        editing = self._editing_commands(self.shown) if isinstance(self.shown, OpenFiles) else []
        return [*self._on_tree, *own, *editing]

    def panes(self) -> list[QWidget]:
        return [self.tree, *self._inside()]

    def reveal(self, key: str) -> None:
        """`key` is a citation's link, or a path."""
        self.show_file(*(citation_in(key) or (Citation("", key), "")))

    def show_file(self, citation: Citation, time: str = "") -> None:
        path, is_plain = citation.path, not (time or citation.root)
        if is_plain and not citation.first and (make := own_page(path)):
            self._show_own(make)
            if isinstance(self.shown, Page) and path.startswith("shared/"):
                self.shown.reveal(path)
        elif is_plain and path.startswith("shared/"):
            self.show_file(citation, timestamp(datetime.now(UTC)))
        elif is_plain and not is_read_only(path):
            editor = self.editors().open(path)
            self._stack.setCurrentWidget(self.editors())
            if citation.first:
                editor.show_line(citation.first)
        else:
            self.reader().show_file(citation, time)
            self._stack.setCurrentWidget(self.reader())
        self._point_at(path, citation.root)

    def left_open(self) -> list[str]:
        return self.editors.built.left_open() if self.editors.built else []

    def take_dropped(self, paths: Sequence[Path]) -> list[Path]:
        return self.shown.take_dropped(paths) if isinstance(self.shown, Page) else list(paths)

    def bring_forward(self, part: QWidget) -> None:
        views = (self.editors(), *self._own.values())
        self._stack.setCurrentWidget(next(view for view in views if view.isAncestorOf(part)))

    def stop(self) -> None:
        for page in self._own.values():
            if isinstance(page, Page):
                page.stop()

    def reload(self) -> None:
        self._lists.run(self._folder.tree, self._show_tree)
        for view in (self.editors.built, self.reader.built):
            if view:
                view.reload()

    def _inside(self) -> list[QWidget]:
        shown = self.shown
        if isinstance(shown, OpenFiles):
            return [shown.current.text] if shown.current else []
        if isinstance(shown, FileReader):
            return [shown.text]
        return shown.panes() if isinstance(shown, Page) else []

    def _show_own(self, make: Make) -> None:
        if make not in self._own:
            self._own[make] = make(self.session)
        page = self._own[make]
        if self.width() - px(_TREE_WIDTH) < max(
            page.minimumWidth(), page.minimumSizeHint().width()
        ):
            self._fold.setChecked(False)
        if self._stack.indexOf(page) < 0:
            self._stack.addWidget(page)
        self._stack.setCurrentWidget(page)

    def _point_at(self, path: str, root: str = "") -> None:
        self._path.setText(reveal(posixpath.join(root, path)))
        self.tree.reveal(key := "" if root else key_of(path))
        self._wanted = "" if self.tree.current_key() else key

    def _show_tree(self, children: Children) -> None:
        self.tree.show_children(children)
        if self._wanted:
            self.tree.reveal(self._wanted)
        self._wanted = ""

    def _build_editors(self) -> OpenFiles:
        editors = OpenFiles(self.session, self._folder)
        editors.tabs.current_key_changed.connect(self._follow_tab)
        bind(editors, self._editing_commands(editors))
        return editors

    def _editing_commands(self, editors: OpenFiles) -> list[Command]:
        return [
            Command("Save", editors.save_current, "Ctrl+S"),
            Command("Find and replace", editors.find_in_current, "Ctrl+F"),
            Command("Close this file", editors.close_current, "Ctrl+W"),
        ]

    def _build_reader(self) -> FileReader:
        reader = FileReader(self.session)
        reader.today_wanted.connect(self.show_file)
        return reader

    def _follow_tab(self) -> None:
        if (editors := self.editors.built) is self.shown and editors:
            self._point_at(editors.current.key if editors.current else "")

    def _activate(self, key: str) -> None:
        if key.endswith("/"):
            self.tree.toggle(key)
        else:
            self.show_file(Citation("", path_of(key)))
            next(iter(self._inside()), self.tree).setFocus(Qt.FocusReason.OtherFocusReason)

    def _chosen(self) -> str:
        key = self.tree.current_key() or ""
        return "" if key in HEADINGS else path_of(key).rstrip("/")

    def _new(self) -> None:
        folder, place = self._folder, posixpath.dirname(path_of(self.tree.current_key() or ""))
        fields = {"Path": f"{place or 'docs'}/"}

        def add(path: str) -> Outcome:
            return folder.add({path: b""})

        dialog = ChangeDialog(
            self, self.session, "New file", fields, "Create", add, self._activate, _WHERE
        )
        dialog.open()
        dialog.fields[0].end(False)

    def _rename(self) -> None:
        if path := self._chosen():
            move, follow = partial(self._folder.rename, path), partial(self._renamed, path)
            ChangeDialog(
                self, self.session, "Rename or move", {"Path": path}, "Rename", move, follow
            ).open()

    def _renamed(self, path: str, new_path: str) -> None:
        self._wanted = key_of(new_path)
        self.editors().follow_rename(path, new_path)
        self._follow_tab()

    def _delete(self) -> None:
        if path := self._chosen():
            self.session.change(partial(self._folder.delete, path))

    def _show_menu(self, place: QPoint) -> None:
        show_menu(self, place, [command.menu_entry for command in self._on_tree[:3]])
