"""The Files page: every file of the space and the roots, with its history."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.change import Outcome, Revision
from spacekeeper.ui.editing.history.differences import file_diff
from spacekeeper.ui.editing.history.view import HistoryView, Past
from spacekeeper.ui.pages.workspace.browser import SpaceBrowser
from spacekeeper.ui.parts.links import citation_in
from spacekeeper.ui.parts.space_folder import SpaceFolder
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.diff_view import FileDiff
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.search_field import SearchField


class WorkspacePage(Page):
    title = "Files"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._folder, self._views = SpaceFolder(session.space), QStackedWidget()
        self.header = PageHeader(self.title, ("Browse", "History"))
        self.files = SpaceBrowser(session, self._folder)
        self._views.addWidget(self.files)
        self.history = Lazy(partial(HistoryView, session), self._views)
        no_file = partial(EmptyState, "history", "No file is open", "Open one to see its past.")
        self._no_file = Lazy(no_file, self._views)
        self.search = SearchField("Search")
        self.search.setMaximumWidth(px(260))
        self.header.add_action(self.search)
        column(self.header, (self._views, 1), on=self)
        self._find = Command("Search the files", self.search.setFocus, "/")
        bind(self, [self._find])
        self.header.changed.connect(self._show_tab)
        self.search.textChanged.connect(self._search)
        self.search.left.connect(self.files.tree.setFocus)
        # A change in another space is not announced in this one.
        session.said.connect(self._look_again)

    def commands(self) -> list[Command]:
        return [self._find, *self.files.commands()]

    def panes(self) -> list[QWidget]:
        return [*self.files.panes(), self.search]

    def reveal(self, key: str) -> None:
        """`key` is a citation's link, or a path such as `User/USER.md`."""
        self.header.set_current(0)
        if cited := citation_in(key):
            self.files.show_cited(*cited)
        else:
            self.files.show_file(key)

    def left_open(self) -> list[str]:
        return self.files.open.left_open()

    def bring_forward(self, part: QWidget) -> None:
        self.header.set_current(0)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._look_again()
        self._show_tab(self.header.current())

    def _look_again(self) -> None:
        if self.isVisible():
            self.files.invalidate()
            self.files.open.reload()
            if self.history.built:
                self.history.built.invalidate()

    def _search(self, query: str) -> None:
        self._folder.query = query.strip()
        self.header.set_current(0)
        self.files.tree.unfold_next()
        self.files.invalidate()

    def _show_tab(self, position: int) -> None:
        if position and (path := self.files.path):
            self.history().show_past(_past_of(self.session, path))
        view = self.files if not position else self.history() if path else self._no_file()
        self._views.setCurrentWidget(view)


def _past_of(session: Session, path: str) -> Past:
    def content(revision: Revision | None) -> bytes | None:
        holder, inside = session.space.holder_of(path)
        try:
            return revision and holder.documents.read(inside, revision=revision.revision).data
        except SpaceError:  # That revision deleted it.
            return None

    def revisions() -> list[Revision]:
        holder, inside = session.space.holder_of(path)
        try:
            return holder.history(inside)
        except SpaceError:  # It has not been written yet.
            return []

    def compare(older: Revision | None, newer: Revision) -> list[FileDiff]:
        return [file_diff(path, content(older), content(newer))]

    def restore(revision: Revision) -> Outcome:
        holder, inside = session.space.holder_of(path)
        reason = f"Restored {inside} to {revision.revision[:8]}"
        if (data := content(revision)) is None:
            return holder.documents.delete(inside, reason=reason)
        return holder.documents.write(inside, data, reason=reason)

    return Past(revisions, compare, lambda revision: session.change(partial(restore, revision)))
