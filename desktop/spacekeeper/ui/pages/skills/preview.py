"""A skill as it reads, with the links between its files working."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.codec import text_or_none
from spacekeeper.records.skills.links import from_top, is_page
from spacekeeper.records.skills.shelf import Skill
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.ui import theme
from spacekeeper.ui.editing.files.folder import Folder
from spacekeeper.ui.parts.links import follow
from spacekeeper.ui.parts.review.skill_effect import rendered_page
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button, IconButton
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.markdown_view import MarkdownView


class SkillPreview(View):
    watched = ("skills",)
    file_wanted = Signal(str)

    def __init__(
        self, session: Session, folder: Folder, typed: Callable[[str], str | None]
    ) -> None:
        """`typed` gives a file's text where it is open, so that unsaved changes show."""
        super().__init__(session)
        self._folder, self._typed = folder, typed
        self._trail = [SKILL_FILE]
        self._html = ""
        self._renders = session.latest(self)
        self.view, self._path = MarkdownView(), ElidedLabel("", "path")
        self._back = IconButton("arrow-left", "Previous page", run=self._go_back)
        edit = Button("Edit", "quiet", run=self._edit)
        top = row(self._back, (self._path, 1), edit, margins=(0, 7, 12, 0), gap=8)
        column(top, (self.view, 1), margins=(48, 0, 8, 0), on=self)
        self.view.link_clicked.connect(self._follow)

    def panes(self) -> list[QWidget]:
        return [self.view]

    def show_file(self, path: str) -> None:
        self._trail = list(dict.fromkeys([SKILL_FILE, path]))
        self.invalidate()

    def reload(self) -> None:
        path = self._trail[-1]
        self._back.setVisible(len(self._trail) > 1)
        self._path.setText(reveal(path))
        render = partial(_render, self._folder, path, self._typed(path), theme.current())
        self._renders.run(render, self._show)

    def _show(self, html: str) -> None:
        if html != self._html:
            self._html = html
            self.view.show_html(html)

    def _go_back(self) -> None:
        self._trail.pop()
        self.reload()

    def _edit(self) -> None:
        self.file_wanted.emit(self._trail[-1])

    def _follow(self, target: str) -> None:
        # Skills name their files from their own top as often as from the linking file.
        if path := follow(target, self._trail[-1]):
            meant = [path, follow(from_top(target), SKILL_FILE) or path]
            self.session.tasks.run("read", self, self._folder.list, partial(self._open, meant))

    def _open(self, meant: list[str], files: Sequence[str]) -> None:
        found = [p for p in meant if p in files] or [
            file for p in meant for file in files if file.startswith(f"{p}/")
        ]
        if not found and (beside := re.fullmatch(r"\.\./([^/.][^/]*)(?:/.*)?", meant[0])):
            find = partial(self.session.space.skills.find, beside[1])
            self.session.tasks.run("read", self, find, partial(self._open_other, meant[0]))
        elif not found:
            self.session.warned.emit(f"That link is dead: {meant[0]} is not in this skill.")
        elif is_page(found[0]):
            self._trail.append(found[0])
            self.reload()
        else:
            self.file_wanted.emit(found[0])

    def _open_other(self, path: str, skill: Skill | None) -> None:
        if skill:
            self.session.page_wanted.emit("Skills", skill.name)
        else:
            self.session.warned.emit(f"That link is dead: {path} is in no skill of this space.")


def _render(folder: Folder, path: str, text: str | None, tokens: theme.Tokens) -> str:
    if text is None:
        file = folder.read(path)
        text = (text_or_none(file.data) if file else None) or ""
    return rendered_page(text, tokens)
