"""A skill's files, with what is wrong with its SKILL.md as that is typed."""

from functools import partial

from PySide6.QtCore import QTimer

from spacekeeper.records.skills.format import FormatProblem, format_problems
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.ui.editing.files.browser import FileBrowser
from spacekeeper.ui.pages.skills.folder import SkillFolder
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.layout import column, replace_contents, vertical
from spacekeeper.ui.widgets.notices import Banner

_MOST_SHOWN = 3


class FilesTab(FileBrowser):
    def __init__(self, session: Session, folder: SkillFolder) -> None:
        self._banners = vertical(margins=(12, 8, 12, 12), gap=6)
        self._problems = column(self._banners)
        super().__init__(session, folder, below_editor=self._problems)
        self._name = folder.name
        self._checks = session.latest(self)
        self._said: list[FormatProblem] = []
        self._problems.hide()
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._check)
        self.open.current_changed.connect(self._pause.start)
        self.open.text_changed.connect(self._pause.start)
        session.next_turn(self, self._open_first)

    def _open_first(self) -> None:
        if not self.open.current:
            self.show_file(SKILL_FILE)

    def _main_text(self) -> str | None:
        editor = self.open.current
        return editor.current_text() if editor and editor.key == SKILL_FILE else None

    def _check(self) -> None:
        name, text = self._name, self._main_text()
        self._checks.run(lambda: [] if text is None else format_problems(name, text), self._show)

    def _show(self, problems: list[FormatProblem]) -> None:
        # The fixed text differs with every key, and the banners must not flicker for that.
        said = [problem._replace(fixed=problem.fixed and "yes") for problem in problems]
        if said != self._said:
            self._said = said
            replace_contents(self._banners, [*map(self._banner, said[:_MOST_SHOWN])])
            self._problems.setVisible(bool(said))

    def _banner(self, problem: FormatProblem) -> Banner:
        text = reveal(f"Line {problem.line}: {problem.message} {problem.fix}")
        banner = Banner(text, "error" if problem.blocks else "warn")
        banner.add_action("Fix" if problem.fixed else "Show", partial(self._fix, problem))
        return banner

    def _fix(self, shown: FormatProblem) -> None:
        if (text := self._main_text()) is not None:
            check = partial(format_problems, self._name, text)
            self.session.tasks.run("read", self, check, partial(self._apply_fix, shown, text))

    def _apply_fix(self, shown: FormatProblem, text: str, problems: list[FormatProblem]) -> None:
        fixed = next((p.fixed for p in problems if p[:3] == shown[:3]), None)
        if (editor := self.open.current) and self._main_text() == text:
            if fixed:
                editor.replace_text(fixed)
                editor.setFocus()
            else:
                self.show_file(SKILL_FILE, shown.line)
