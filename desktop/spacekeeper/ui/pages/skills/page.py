"""The Skills page: the cards, or one opened skill."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.records.skills.sources.folder import looks_like_skills
from spacekeeper.ui.editing.conflicts import ask_to_save
from spacekeeper.ui.editing.editor import save_all_in, unsaved_in
from spacekeeper.ui.pages.skills.actions import Actions
from spacekeeper.ui.pages.skills.gallery import Gallery
from spacekeeper.ui.pages.skills.installer import Installer
from spacekeeper.ui.pages.skills.opened import OpenedSkill
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.layout import column, vertical
from spacekeeper.ui.widgets.lazy import Lazy


class SkillsPage(Page):
    title = "Skills"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.opened: OpenedSkill | None = None
        self._actions, self._stack = Actions(session, self), QStackedWidget()
        column(above := vertical(), (self._stack, 1), on=self)
        self.installer = Lazy(self._make_installer, above)
        self.gallery = Gallery(session, self._actions)
        self._stack.addWidget(self.gallery)

        self._new = Command("New skill", self._actions.new, "Ctrl+N")
        bind(self, [self._new])
        self.gallery.opened.connect(self.open_skill)
        self.gallery.strip.choose_requested.connect(self.ask_for_source)
        self._actions.created.connect(self.open_skill)
        self._actions.copied.connect(self._show_card)
        self._actions.renamed.connect(self._follow_rename)
        self._actions.update_wanted.connect(self._update)

    def commands(self) -> list[Command]:
        install = Command("Install skills…", self.ask_for_source)
        return [self._new, install, *(self.opened or self.gallery).commands()]

    def panes(self) -> list[QWidget]:
        return (self.opened or self.gallery).panes()

    def reveal(self, key: str) -> None:
        """`key` is a skill's name, a path in it from the top of the space, or a git address."""
        if "://" in key:
            self.installer().ask(key)
        else:
            self.open_skill(key.removeprefix("skills/").partition("/")[0])

    def left_open(self) -> list[str]:
        return [self.opened.name] if self.opened else []

    def take_into_open(self, paths: Sequence[Path]) -> bool:
        skill = self.opened and self.opened.skill
        if not skill or any(map(looks_like_skills, paths)):
            return False
        self.session.change(partial(self.session.space.skills.copy_in, skill.name, paths))
        return True

    def take_dropped(self, paths: Sequence[Path]) -> bool:
        self.session.page_wanted.emit(self.title, "")
        self.installer().look_at([str(path) for path in paths])
        return True

    def show_drag(self, is_over: bool) -> None:
        self.gallery.strip.set_active(is_over)

    def ask_for_source(self) -> None:
        self.installer().ask()

    def open_skill(self, name: str, tab: str = "") -> None:
        if self.opened and self.opened.name == name:
            self.opened.show_tab(tab or "Files")
        else:
            self._leave_for(partial(self._open, name, tab or "Files"))

    def _open(self, name: str, tab: str) -> None:
        self._close()
        opened = self.opened = OpenedSkill(self.session, self._actions, name, tab)
        opened.left.connect(self._go_back)
        self._stack.addWidget(opened)
        self._stack.setCurrentWidget(opened)

    def _go_back(self) -> None:
        self._leave_for(self._close)

    def _close(self) -> None:
        if opened := self.opened:
            self.opened = None
            opened.left.disconnect(self._go_back)
            self._stack.removeWidget(opened)
            opened.deleteLater()
            if self.isVisible():
                self.gallery.panes()[0].setFocus()

    def _leave_for(self, go: Callable[[], object]) -> None:
        if titles := unsaved_in(self):
            ask_to_save(self, titles, partial(save_all_in, self, go), go)
        else:
            go()

    def _show_card(self, name: str) -> None:
        if not unsaved_in(self) and not (self.opened and self.opened.name == name):
            self._close()
        self.gallery.reveal(name)

    def _follow_rename(self, name: str, new_name: str) -> None:
        self.gallery.reveal(new_name)
        if self.opened and self.opened.name == name and not unsaved_in(self):
            self.open_skill(new_name)

    def _update(self, name: str) -> None:
        self.installer().check_updates(name)

    def _make_installer(self) -> Installer:
        installer = Installer(self.session)
        installer.installed.connect(self._show_card)
        installer.report.review_wanted.connect(partial(self.open_skill, tab="Review"))
        return installer
