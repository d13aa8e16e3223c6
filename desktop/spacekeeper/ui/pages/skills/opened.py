"""An opened skill and its tabs."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.records.skills.links import is_page
from spacekeeper.records.skills.personal import effect_of
from spacekeeper.records.skills.shelf import Skill
from spacekeeper.records.skills.skills import Skills
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.editor import save_all_in, unsaved_in
from spacekeeper.ui.editing.history.view import HistoryView
from spacekeeper.ui.pages.skills.actions import Actions
from spacekeeper.ui.pages.skills.files_tab import FilesTab
from spacekeeper.ui.pages.skills.folder import SkillFolder
from spacekeeper.ui.pages.skills.heading import TABS, SkillHeading
from spacekeeper.ui.pages.skills.past import past_of
from spacekeeper.ui.pages.skills.preview import SkillPreview
from spacekeeper.ui.pages.skills.review_tab import ReviewTab
from spacekeeper.ui.parts.review.queue import Queue
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.commands import Command, bind, given
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.layout import column, vertical
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.notices import Banner, Inset

Tab = FilesTab | SkillPreview | HistoryView | ReviewTab | Queue
_NO_PROPOSALS = ("inbox", "No proposals", "Changes that agents propose for this skill wait here.")


class OpenedSkill(View):
    watched = ("skills", "proposals")
    left = Signal()

    def __init__(self, session: Session, actions: Actions, name: str, tab: str) -> None:
        super().__init__(session)
        self.name, self._actions, self._first_tab = name, actions, tab
        self.skill: Skill | None = None
        self._folder = SkillFolder(session.space.skills, name)
        self._reads = session.latest(self)
        self.heading, self._stack = SkillHeading(session, name), QStackedWidget()
        self.files = Lazy(partial(FilesTab, session, self._folder), self._stack)
        self.preview = Lazy(self._make_preview, self._stack)
        self.history = Lazy(self._make_history, self._stack)
        self.review = Lazy(partial(ReviewTab, session, self._folder), self._stack)
        self.proposals = Lazy(self._make_proposals, self._stack)
        self._tabs = (self.files, self.preview, self.history, self.review, self.proposals)
        self._banner = Banner()
        self._remedy = self._banner.add_action("", self._bring_back)
        self._clash = Lazy(self._make_clash, notices := vertical())
        column(self.heading, Inset(self._banner), notices, (self._stack, 1), on=self)

        bind(self, self._own_commands())
        self.heading.tabs.changed.connect(self._show_tab)
        self.heading.back.clicked.connect(self.left)
        self.heading.switch.clicked.connect(self._evolve)
        self.heading.try_it.clicked.connect(
            lambda: save_all_in(self, partial(actions.try_it, name))
        )
        self.heading.more.opens(self._whole_commands)
        session.decided_here.connect(self.invalidate)

    def commands(self) -> list[Command]:
        tab = self._stack.currentWidget()
        commands = tab.commands() if isinstance(tab, FilesTab | Queue) else []
        named = [Command(f"{self.name}: {c.name}", c.run) for c in self._whole_commands()]
        return [*commands, *self._own_commands(), *named]

    def panes(self) -> list[QWidget]:
        tab = self._stack.currentWidget()
        return tab.panes() if isinstance(tab, Tab) else []

    def show_tab(self, name: str) -> None:
        self.heading.tabs.set_current(TABS.index(name))
        self._show_tab()
        self.panes()[0].setFocus()

    def bring_forward(self, part: QWidget) -> None:
        self.show_tab("Files")

    def reload(self) -> None:
        self._reads.run(partial(_find, self._folder.skills, self.name), self._show)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif (panes := self.panes()) and not panes[0].hasFocus():
            panes[0].setFocus(Qt.FocusReason.ShortcutFocusReason)
        else:
            self.left.emit()

    def _own_commands(self) -> list[Command]:
        tabs = enumerate(TABS, 1)
        return [
            *(Command(f"Show {t}", partial(self.show_tab, t), f"Alt+{n}") for n, t in tabs),
            Command("Edit or preview", self._toggle_preview, "Ctrl+E"),
            Command("Back to all skills", self.left.emit, "Ctrl+["),
        ]

    def _show(self, found: tuple[Skill | None, bool, tuple[str, ...]]) -> None:
        old, (self.skill, is_removed, overlaps) = self.skill, found
        skill = self.skill
        if not skill and (old or not is_removed) and not unsaved_in(self):
            self.left.emit()
            return
        self.heading.show_skill(skill, overlaps)
        if skill and skill.clashes:
            self._clash().show()
            self._clashing.show_message(reveal(" ".join(map(effect_of, skill.clashes))), "warn")
        else:
            self._clash.hide()
        self._show_banner(is_removed)
        if self._first_tab:
            self.show_tab(self._first_tab)
            self._first_tab = ""
        elif skill and not old and self.files.built:
            self.files().show_file(SKILL_FILE)
        if skill and self.review.built:
            self.review().show_skill(skill)
        if self.proposals.built:
            self.proposals().invalidate()
        # Only now, as a skill that was renamed has no history under this name.
        if self.history.built and (skill or is_removed):
            self.history().invalidate()

    def _show_banner(self, is_removed: bool) -> None:
        if self.skill and self.skill.enabled:
            self._banner.hide()
        elif self.skill:
            self._banner.show_message("This skill is switched off, so agents do not see it.")
        else:
            gone = "removed" if is_removed else "renamed. What you save goes into it all the same"
            self._banner.show_message(f"This skill has been {gone}.", "warn")
        self._remedy.set_content("Switch on" if self.skill else "Restore this skill")
        self._remedy.setVisible(bool(self.skill) or is_removed)

    def _show_tab(self) -> None:
        self._stack.setCurrentWidget(tab := self._tabs[self.heading.tabs.current()]())
        if isinstance(tab, ReviewTab) and self.skill:
            tab.show_skill(self.skill)
        elif isinstance(tab, SkillPreview):
            editor = self.files.built.open.current if self.files.built else None
            tab.show_file(editor.key if editor and is_page(editor.key) else SKILL_FILE)

    def _toggle_preview(self) -> None:
        self.show_tab("Files" if self.heading.tabs.current() else "Preview")

    def _show_file(self, path: str) -> None:
        self.show_tab("Files")
        self.files().show_file(path)

    def _typed(self, path: str) -> str | None:
        editor = self.files.built.open.editor_of(path) if self.files.built else None
        return editor.current_text() if editor and editor.is_unsaved() else None

    def _waiting(self) -> list[Proposal]:
        own = self.skill.proposals if self.skill else ()
        return [proposal for proposal in self.session.status.proposals if proposal.id in own]

    def _make_clash(self) -> Inset:
        self._clashing = Banner()
        self._clashing.add_action(
            "Move it aside…", given(lambda: self.skill, self._actions.move_aside)
        )
        return Inset(self._clashing)

    def _make_preview(self) -> SkillPreview:
        preview = SkillPreview(self.session, self._folder, self._typed)
        preview.file_wanted.connect(self._show_file)
        return preview

    def _make_history(self) -> HistoryView:
        history = HistoryView(self.session, has_files=True)
        history.show_past(past_of(self.session, self.name, self))
        return history

    def _make_proposals(self) -> Queue:
        queue = Queue(self.session, self._waiting, lambda: _NO_PROPOSALS)
        queue.escaped.connect(self.left)
        return queue

    def _evolve(self, on: bool) -> None:
        # It moves once the change has landed, so that a refusal leaves it right.
        self.heading.switch.setChecked(not on)
        self._actions.evolve(self.name, on)

    def _bring_back(self) -> None:
        if self.skill:
            self._actions.toggle([self.skill])
        else:
            self._actions.restore(self.name)

    def _whole_commands(self) -> list[Command]:
        """Each saves first, so that it acts on the text that is on screen."""
        commands = self._actions.commands(self.skill) if self.skill else []
        return [Command(c.name, partial(save_all_in, self, c.run)) for c in commands]


def _find(skills: Skills, name: str) -> tuple[Skill | None, bool, tuple[str, ...]]:
    """The skill, whether it is among the removed ones, and those that it overlaps with."""
    if skill := skills.find(name):
        return skill, False, skills.overlapping(name)
    return None, any(removed.name == name for removed in skills.removed()), ()
