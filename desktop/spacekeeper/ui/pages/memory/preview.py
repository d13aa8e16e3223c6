"""A memory as it reads, with its links to other memories working."""

from urllib.parse import quote, unquote

from spacekeeper.records.memory.links import links_in
from spacekeeper.ui import theme
from spacekeeper.ui.pages.memory.links import Links
from spacekeeper.ui.parts.links import follow
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.markdown_html import render_markdown
from spacekeeper.ui.widgets.markdown_view import MarkdownView

_NAMED = "memory:"


class MemoryPreview(MarkdownView):
    def __init__(self, session: Session, links: Links) -> None:
        super().__init__()
        self._links = links
        self._session = session
        self._renders = session.latest(self)
        self._path = ""
        self.link_clicked.connect(self._follow)

    def show_text(self, text: str, path: str) -> None:
        self._path = path
        tokens = theme.current()
        self._renders.run(lambda: render_markdown(text, tokens, links=_targets), self.show_html)

    def _follow(self, target: str) -> None:
        if target.startswith(_NAMED):
            self._links.follow(unquote(target.removeprefix(_NAMED)))
        elif path := follow(target, self._path):
            self._session.page_wanted.emit("Memory", path)


def _targets(text: str) -> list[tuple[int, int, str]]:
    return [(start, end, _NAMED + quote(name)) for start, end, name in links_in(text)]
