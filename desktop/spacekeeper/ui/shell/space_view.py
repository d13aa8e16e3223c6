"""An open space in the window: the sidebar, the pages, and what is said above and below them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.ui.editing.editor import save_all_in, unsaved_in
from spacekeeper.ui.session.page import LIST_WIDTH, Page, View
from spacekeeper.ui.session.session import AFTER_LAUNCH, Session
from spacekeeper.ui.shell.everything import close_in_meaning, search
from spacekeeper.ui.shell.handing_in import HandingIn
from spacekeeper.ui.shell.pages import KEYS, KINDS
from spacekeeper.ui.shell.palette import Palette, entry_for
from spacekeeper.ui.shell.preferences import LeftOpen
from spacekeeper.ui.shell.recovery import Recovery
from spacekeeper.ui.shell.sidebar import Sidebar
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.notices import Banner, Inset
from spacekeeper.ui.widgets.shown_stack import ShownStack
from spacekeeper.ui.widgets.toast import Toast

# Someone who is not on the team can change nothing, and asks to join in the Room.
_FOR_OUTSIDERS = ("Room", "Jobs", "Sync", "Problems")


class SpaceView(View):
    def __init__(
        self, session: Session, window_commands: Sequence[Command], left_open: LeftOpen
    ) -> None:
        super().__init__(session)
        self._window_commands = window_commands
        self._toast_revision: str | None = None
        self._told_of: set[str] = set()
        self._is_banner_of_page = False  # It is about what was done there, and does not follow.
        self._left_open = dict(left_open)
        self._stack = ShownStack()
        self.pages: dict[str, Page] = {}  # Those that have been shown.
        self.sidebar = Sidebar(KINDS)
        self.banner = Banner(dismissible=True)
        self._see_problems = self.banner.add_action("Show", self._open_problems)
        self.recovery = Recovery(session)
        self.handing_in = HandingIn(self, session, self._page)
        content = column(Inset(self.banner), Inset(self.recovery), (self._stack, 1))
        self.toast = Toast(content, bottom=68, left=LIST_WIDTH)
        row(self.sidebar, hairline(vertical=True), (content, 1), on=self)

        bind(self, self.own_commands())
        self.sidebar.page_chosen.connect(self._move_on_to)
        self.sidebar.palette_button.clicked.connect(self.open_palette)
        self.toast.undo_requested.connect(self._undo_toast)
        session.page_wanted.connect(self.go_to)
        session.said.connect(self._say)
        session.warned.connect(self._warn)
        session.tasks.failed.connect(self.show_error)
        session.status_changed.connect(self._show_status)
        session.running.changed.connect(self._show_running)
        self._show_status()
        first = next(
            (title for title in reversed(left_open) if title in self.sidebar.items), "Home"
        )
        session.next_turn(self, partial(self.go_to, first))
        QTimer.singleShot(AFTER_LAUNCH, self, partial(session.tasks.run, "slow", self, _load_pages))
        if not session.space.actor.is_person:
            self._warn(
                f"This window was started by {session.space.actor}, and has only its rights."
            )

    @property
    def page(self) -> Page:
        page = self._stack.currentWidget() or self._page(KINDS[0].title)
        assert isinstance(page, Page)
        return page

    def own_commands(self) -> list[Command]:
        return [
            *(
                Command(name, partial(self._run_on, kind.title, name), KEYS.get(name, ""))
                for kind in KINDS
                for name in kind.offers
            ),
            *(
                Command(
                    f"Go to {title}",
                    partial(self._move_on_to, title),
                    f"Ctrl+{n}" if n < 10 else KEYS.get(f"Go to {title}", ""),
                )
                for n, title in enumerate(self.sidebar.items, 1)
            ),
            Command("Show what jobs get", partial(self.go_to, "Memory", "What jobs get")),
            Command("Go to Profiles", partial(self.go_to, "Agents", "Profiles")),
            Command("Undo", self.session.undo, "Ctrl+Z"),
            Command("Redo", self.session.redo, "Ctrl+Shift+Z"),
            Command("Next pane", self._next_pane, "F6"),
            Command("Go to or run…", self.open_palette, "Ctrl+K"),
            Command("Show all keys", self.open_palette, "?"),
        ]

    def go_to(self, title: str, key: str = "") -> None:
        title, key = (title, key) if self._is_open(title) else ("Room", "")
        is_new, page = title not in self.pages, self._page(title)
        if is_new and self._stack.count() > 1:
            self.session.next_turn(self, partial(self.go_to, title, key))
            return
        self._stack.setCurrentWidget(page)
        self.sidebar.show_page(title)
        if key:
            page.reveal(key)
        shown = [pane for pane in page.panes() if pane.isVisibleTo(page)]
        (shown[0] if shown else page).setFocus()

    def all_commands(self) -> list[Command]:
        offered = {name for kind in KINDS for name in kind.offers}
        own = (command for command in self.page.commands() if command.name not in offered)
        return [*own, *self.own_commands(), *self._window_commands]

    def open_palette(self) -> None:
        entries = [*map(entry_for, self.all_commands())]
        find, hint = partial(search, self.session.space), "A command, a page, or any words"
        session = self.session
        palette = Palette(self, session, "Go to or run", hint, entries, find)
        reads = session.latest(palette)

        def ask(query: str) -> None:
            reads.cancel()
            session.meaning.ask(
                palette,
                ("memories", "files", "jobs"),
                query.strip(),
                lambda found: reads.run(
                    partial(close_in_meaning, session.space, found), palette.add
                ),
            )

        if session.status.has_meaning and session.space.actor.is_person:
            palette.query.textChanged.connect(ask)
        palette.open()

    def take_dropped(self, paths: Sequence[Path]) -> None:
        self.banner.hide()
        if self.page.title == "Room" and self.page.take_dropped(paths):
            return
        if not self._is_open("Memory"):
            self._warn("Only a member of this team can add to its space.")
        elif not self.page.take_into_open(paths):
            self.handing_in.take_files(paths)

    def unsaved(self) -> list[str]:
        return unsaved_in(self)

    def save_all(self, then: Callable[[], object]) -> None:
        save_all_in(self, then)

    def bring_forward(self, part: QWidget) -> None:
        self.go_to(next(title for title, page in self.pages.items() if page.isAncestorOf(part)))

    def left_open(self) -> LeftOpen:
        pages = sorted(self.pages.values(), key=lambda page: page is self.page)
        return self._left_open | {page.title: page.left_open() for page in pages}

    def stop(self) -> None:
        # Whoever leaves has been asked about these.
        self.session.drafts.close(given_up=self.unsaved())
        self.session.stop()

    def show_error(self, error: SpaceError) -> None:
        self._see_problems.hide()
        self._is_banner_of_page = True
        self.banner.show_message(error.message, "error")

    def _page(self, title: str) -> Page:
        if title not in self.pages:
            kind = next(kind for kind in KINDS if kind.title == title)
            page = self.pages[title] = kind.load()(self.session)
            self._stack.addWidget(page)
            page.reopen(self._left_open.pop(title, []))
        return self.pages[title]

    def _run_on(self, title: str, name: str) -> None:
        self._page(title)
        self.go_to(title)
        if self._is_open(title):
            next(command for command in self.page.commands() if command.name == name).run()

    def _move_on_to(self, title: str) -> None:
        """By the person's own choice, so what was said of the last page does not follow."""
        if self._is_banner_of_page and title != self.page.title:
            self.banner.hide()
        self.go_to(title)

    def _is_open(self, title: str) -> bool:
        is_outsider = self.session.space.actor.is_person and not self.session.status.is_member
        return title in _FOR_OUTSIDERS or not is_outsider

    def _warn(self, text: str) -> None:
        self._see_problems.hide()
        self._is_banner_of_page = bool(self.pages)
        self.banner.show_message(text, "warn")

    def _say(self, text: str, revision: str | None) -> None:
        if not (revision or self.banner.isHidden()) and text in self.banner.message.text():
            return
        self._toast_revision = revision
        self.toast.show_message(
            text, undo=revision is not None, is_undoing=text.startswith("Undid: ")
        )

    def _undo_toast(self) -> None:
        self.session.undo(self._toast_revision)

    def _show_status(self) -> None:
        status = self.session.status
        self.sidebar.show_status(status)
        if status.is_member and not self.sidebar.items["Inbox"].isEnabled():
            self.banner.hide()  # What they were refused before they were let in.
        for title, item in self.sidebar.items.items():
            item.setEnabled(self._is_open(title))
        if self._stack.count() and not self._is_open(self.page.title):
            self.go_to("Room")
        self.window().setWindowTitle(f"{status.name} – Spacekeeper")
        # A file that was moved or put back is news; the sidebar's count is too quiet for that.
        standing = {p.id: p for p in (*status.report.problems, *status.report.warnings) if p.id}
        if news := [problem for key, problem in standing.items() if key not in self._told_of]:
            self.banner.show_message(f"{news[-1].path}: {news[-1].message}", "warn")
            self._see_problems.show()
            self._is_banner_of_page = False
        elif not standing and not self._see_problems.isHidden():
            self.banner.hide()
        self._told_of = set(standing)

    def _show_running(self) -> None:
        count = self.session.running.count()
        self.sidebar.items["Room"].set_trailing(f"{count} running" if count else "")

    def _open_problems(self) -> None:
        self.banner.hide()
        self.go_to("Problems")

    def _next_pane(self) -> None:
        panes = [self.sidebar.items[self.page.title], *filter(QWidget.isVisible, self.page.panes())]
        focused = next((n for n, pane in enumerate(panes) if pane.hasFocus()), 0)
        panes[(focused + 1) % len(panes)].setFocus(Qt.FocusReason.TabFocusReason)


def _load_pages() -> None:
    """Only their code, which takes longer than building one does."""
    for kind in KINDS:
        kind.load()
