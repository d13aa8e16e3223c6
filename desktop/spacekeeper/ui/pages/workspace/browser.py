"""The file browser of the workspace, which also shows what is cited, and what is only read."""

import posixpath
import re

from PySide6.QtWidgets import QWidget

from spacekeeper.base.system import clock
from spacekeeper.context.recall.citations import Citation
from spacekeeper.ui.editing.files.browser import FileBrowser
from spacekeeper.ui.editing.files.rendition import is_document
from spacekeeper.ui.pages.workspace.reader import FileReader, is_edited
from spacekeeper.ui.parts.space_folder import SpaceFolder
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.lazy import Lazy

_HOLDER = re.compile(r"^(?:Agent|User|Spaces/[^/]+)/")
_BY_AGENTS = re.compile(r"(?:artifacts|plans|threads/[^/]+/notes)/")


class SpaceBrowser(FileBrowser):
    def __init__(self, session: Session, folder: SpaceFolder) -> None:
        super().__init__(session, folder)
        self._reader = Lazy(lambda: FileReader(session, self.show_cited), self._views)

    @property
    def path(self) -> str:
        """Of the file that is showing, if one is."""
        if isinstance(shown := self._views.currentWidget(), FileReader):
            return posixpath.join(shown.citation.root, shown.citation.path)
        return self.open.current.key if self.open.current else ""

    def panes(self) -> list[QWidget]:
        shown = self._views.currentWidget()
        return [self.tree, shown.shown] if isinstance(shown, FileReader) else super().panes()

    def show_file(self, path: str, line: int = 0) -> None:
        self.show_cited(Citation("", path, line, line))

    def show_cited(self, citation: Citation, time: str = "") -> None:
        """With no `time`, as it is now."""
        path = posixpath.join(citation.root, citation.path)
        if path.startswith("shared/"):  # As agents read it.
            time = time or clock.timestamp_now()
        inside = _HOLDER.sub("", path)
        # What agents make is for reading first. A line, or an open tab, asks for its editor.
        is_for_reading = is_document(inside) or _BY_AGENTS.match(inside)
        is_being_edited = citation.first or self.open.editor_of(path)
        if time or not is_edited(inside) or (is_for_reading and not is_being_edited):
            self._reader().show_file(citation, time)
            self._views.setCurrentWidget(self._reader())
            self._point_at(path)
        else:
            super().show_file(path, citation.first)

    def reload(self) -> None:
        super().reload()
        if self._reader.built:
            self._reader.built.reload()
