"""The tree beside the open files, and adding, renaming and deleting in it."""

import posixpath
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.files.folder import Folder
from spacekeeper.ui.editing.files.open_files import OpenFiles
from spacekeeper.ui.editing.files.tree import Children, FileTree, children_of
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import IconButton
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import Part, column, row
from spacekeeper.ui.widgets.shown_stack import ShownStack
from spacekeeper.ui.widgets.wording import file_size

_MOST_ADDED_AT_ONCE = 50 * 1024 * 1024


class FileBrowser(View):
    def __init__(self, session: Session, folder: Folder, *, below_editor: Part = 0) -> None:
        super().__init__(session)
        self._folder = folder
        self._lists = session.latest(self)
        self._wanted = ""
        self.tree, self.open = FileTree(), OpenFiles(session, folder)
        new = IconButton("file-plus", "New file…", run=self._new)
        add = IconButton("upload", "Add files…", run=self._choose_files)
        top = row(label("Files", "group"), None, new, add, margins=(18, 0, 8, 0))
        top.setFixedHeight(px(44))
        side = column(top, (self.tree, 1))
        side.setFixedWidth(px(220))
        self._views = ShownStack()
        self._views.addWidget(self.open)
        row(side, hairline(vertical=True), (column((self._views, 1), below_editor), 1), on=self)

        self._on_row = [
            Command("Rename this file…", self._rename, "F2", self.tree),
            Command("Delete this file", self._delete, "Del", self.tree),
        ]
        bind(self, self.commands())
        self.tree.file_chosen.connect(self.show_file)
        self.tree.key_activated.connect(self._activate)
        self.tree.menu = lambda: self.commands()[:4]
        self.open.tabs.current_key_changed.connect(self._follow_tab)
        session.changed.connect(self._notice)

    def commands(self) -> list[Command]:
        return [
            Command("New file…", self._new, "Ctrl+Shift+N"),
            Command("Add files…", self._choose_files),
            *self._on_row,
            Command("Save", self.open.save_current, "Ctrl+S"),
            Command("Find and replace", self.open.find_in_current, "Ctrl+F"),
            Command("Close this file", self.open.close_current, "Ctrl+W"),
            Command("Next file", partial(self.open.step, 1), "Ctrl+PgDown"),
            Command("Previous file", partial(self.open.step, -1), "Ctrl+PgUp"),
        ]

    def panes(self) -> list[QWidget]:
        return [self.tree, *([self.open.current.text] if self.open.current else [])]

    def show_file(self, path: str, line: int = 0) -> None:
        editor = self.open.open(path)
        self._views.setCurrentWidget(self.open)
        if line:
            editor.show_line(line)
            editor.setFocus()

    def bring_forward(self, part: QWidget) -> None:
        self._views.setCurrentWidget(self.open)

    def reload(self) -> None:
        folder = self._folder
        self._lists.run(lambda: children_of(folder.list()), self._show_children)

    def _notice(self, paths: frozenset[str]) -> None:
        if self._folder.is_touched(paths):
            self.invalidate()
            self.open.reload()

    def _show_children(self, children: Children) -> None:
        self.tree.show_children(children)
        if self._wanted:
            self.tree.reveal(self._wanted)
        self._wanted = ""

    def _follow_tab(self) -> None:
        if editor := self.open.current:
            self._point_at(editor.key)

    def _point_at(self, path: str) -> None:
        self.tree.reveal(path)
        self._wanted = "" if self.tree.current_key() else path

    def _activate(self, key: str) -> None:
        if key.endswith("/"):
            self.tree.toggle(key)
        else:
            self.show_file(key)
            self.panes()[-1].setFocus()

    def _place(self) -> str:
        """The folder that the selection is in, with its slash."""
        return posixpath.join(posixpath.dirname(self.tree.current_key() or ""), "")

    def _new(self) -> None:
        folder = self._folder
        dialog = ChangeDialog(
            self,
            self.session,
            "New file",
            {"Path": self._place()},
            "Create",
            lambda path: folder.add({path: b""}),
            lambda path: self.show_file(path, 1),
            "A path such as scripts/run.sh makes its folders too.",
        )
        dialog.open()
        dialog.fields[0].end(False)

    def _choose_files(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, "Add files", str(Path.home()))[0]:
            self.session.change(partial(_add, self._folder, self._place(), [*map(Path, names)]))

    def _rename(self) -> None:
        if path := (self.tree.current_key() or "").rstrip("/"):
            rename, follow = partial(self._folder.rename, path), partial(self._renamed, path)
            ChangeDialog(
                self, self.session, "Rename or move", {"Path": path}, "Rename", rename, follow
            ).open()

    def _renamed(self, path: str, new_path: str) -> None:
        self._wanted = f"{new_path}/" if self.tree.current_key() == f"{path}/" else new_path
        self.open.follow_rename(path, new_path)

    def _delete(self) -> None:
        if path := (self.tree.current_key() or "").rstrip("/"):
            self.session.change(partial(self._folder.delete, path))


def _add(folder: Folder, place: str, files: list[Path]) -> Outcome:
    if (size := sum(file.stat().st_size for file in files)) > _MOST_ADDED_AT_ONCE:
        raise SpaceError("too_large", f"{file_size(size)} is over the 50 MB that can be added.")
    return folder.add({place + file.name: file.read_bytes() for file in files})
