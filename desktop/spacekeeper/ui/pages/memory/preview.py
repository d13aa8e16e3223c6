"""A memory as it reads, with its links to other memories working."""

from spacekeeper.ui import theme
from spacekeeper.ui.parts.links import follow
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.markdown_html import render_markdown
from spacekeeper.ui.widgets.markdown_view import MarkdownView


class MemoryPreview(MarkdownView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._renders = session.latest(self)
        self._path = ""
        self.link_clicked.connect(self._follow)

    def show_text(self, text: str, path: str) -> None:
        self._path = path
        tokens = theme.current()
        self._renders.run(lambda: render_markdown(text, tokens), self.show_html)

    def _follow(self, target: str) -> None:
        if path := follow(target, self._path):
            self._session.page_wanted.emit("Memory", path)
