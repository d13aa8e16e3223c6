"""Home: what waits, which mistakes recur and which have stopped, the agents, and what was spent."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from spacekeeper.services.connect.health import ConnectionHealth
from spacekeeper.services.learning.effects import Report
from spacekeeper.space import Space
from spacekeeper.ui.pages.home import sections
from spacekeeper.ui.session.first_reading import Wanted
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import AFTER_LAUNCH, Session
from spacekeeper.ui.widgets.buttons import Button, IconButton
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import ScrollColumn, SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.layout import column, replace_contents, vertical
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import Banner, BannerKind

if TYPE_CHECKING:
    from spacekeeper.services.setup.survey import FoundProject

_MOST_OFFERED = 3
_LOOK_AGAIN = 10 * 60_000
_UNREAD = "Reading stopped before the end, so some earlier jobs have not been read."
_TAKEN_BACK = (
    "The projects that set-up connected are disconnected, and the jobs that it read are removed "
    "with their proposals. What you applied stays, and so do your agents’ own files."
)


class HomePage(Page):
    title = "Home"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._reads, self._looks = session.latest(self, "index"), session.latest(self, "slow")
        self._offered: list[FoundProject] = []
        self._shown: dict[str, object] = {}
        header, more = PageHeader(self.title), IconButton("ellipsis", "More")
        more.opens(self.commands)
        header.add_action(more)
        self._reading, self._failures = Banner(), Banner(dismissible=True)
        self._reading.add_action("Stop", session.first_reading.stop)
        self._unread = Banner(dismissible=True)
        self._unread.add_action("Read on", session.first_reading.read_on)
        self._unread.dismissed.connect(lambda: session.settle(session.space.setup.leave_unread))
        self._failures.dismissed.connect(lambda: session.first_reading.failures.clear())
        self._places = {name: vertical(gap=24) for name in ("next", "waiting", "new", "rest")}
        self._scroller = ScrollColumn(
            self._reading, self._failures, self._unread, *self._places.values(), width=720
        )
        column(header, (self._scroller, 1), on=self)
        session.status_changed.connect(self.invalidate)
        session.first_reading.changed.connect(session.refresh_status)
        QTimer.singleShot(AFTER_LAUNCH, self, self._look_for_projects)
        (timer := QTimer(self, interval=_LOOK_AGAIN)).timeout.connect(self._look_for_projects)
        timer.start()

    def commands(self) -> list[Command]:
        return [
            Command("Look at this computer again…", self.session.setup_wanted.emit),
            Command("Take set-up back…", self._ask_to_take_back),
        ]

    def panes(self) -> list[QWidget]:
        return [self._scroller]

    def reload(self) -> None:
        session, reading = self.session, self.session.first_reading
        self._place(
            "waiting",
            (len(waiting := session.status.proposals), waiting[:_MOST_OFFERED]),
            lambda: [sections.waiting(session)],
        )
        jobs = len(reading.jobs)
        done = sum(job.reading == "done" and job.id in reading.jobs for job in session.status.jobs)
        self._say(
            self._reading,
            f"Reading earlier jobs, newest first: {done:,} of {jobs:,}" if jobs else "",
            "info",
        )
        self._say(self._failures, "\n".join(reading.failures[:_MOST_OFFERED]), "warn")
        if session.space.actor.is_person:
            self._reads.run(partial(_read, session.space), self._show)

    def _show(self, found: tuple[Report, list[ConnectionHealth], bool]) -> None:
        (report, connections, is_cut_short), session = found, self.session
        is_idle = not session.first_reading.projects
        self._say(self._unread, _UNREAD if is_cut_short and is_idle else "", "info")

        def rest() -> list[QWidget | None]:
            return [
                *sections.mistakes(session, report),
                sections.agents(session, connections),
                sections.spent(session, report),
            ]

        step = self._next_step(connections)
        self._place("next", step and step[:3], lambda: [_step(*step) if step else None])
        self._place("rest", (found, len(session.status.jobs)), rest)
        connected = {each.project for each in connections}
        new = [each for each in self._offered if connections and str(each.path) not in connected]
        self._place("new", new, lambda: [self._offers(new[:_MOST_OFFERED])])

    def _next_step(self, connections: list[ConnectionHealth]) -> "Step | None":
        session, status = self.session, self.session.status
        if session.first_reading.projects or (status.waiting_jobs and not status.obstacles):
            return None
        if not (connections or status.proposals):
            about = (
                "Spacekeeper finds your agents and projects, and learns from their earlier jobs."
            )
            return "Connect your agents", about, "Set up…", session.setup_wanted.emit
        if status.obstacles:
            show = partial(session.page_wanted.emit, "Settings", "")
            return "Jobs are not being read", status.obstacles[0].message, "Open settings", show
        if not (status.proposals or status.memories):
            about = "When you correct an agent, or a command keeps failing, a proposal appears."
            return (
                "Work as usual",
                about,
                "Write a memory",
                partial(session.page_wanted.emit, "Memory", "New"),
            )
        return None

    def _offers(self, projects: "list[FoundProject]") -> QWidget | None:
        about = "You have worked in these. Connecting one also has its earlier jobs read."
        section = SettingsSection("New projects", about)
        for project in projects:
            no = Button("Not this one", "quiet", run=partial(self._decline, project))
            yes = Button(
                "Connect", run=partial(self.session.first_reading.start, Wanted([project]))
            )
            section.add_row(SettingsRow(project.path.name, project.summary, no, yes))
        return section if projects else None

    def _decline(self, project: "FoundProject") -> None:
        self._offered.remove(project)
        self.session.settle(lambda: self.session.space.setup.decline(project.path))

    def _look_for_projects(self) -> None:
        def take(found: "list[FoundProject]") -> None:
            self._offered = found
            self.invalidate()

        self._looks.run(lambda: self.session.space.setup.offered(), take)

    def _ask_to_take_back(self) -> None:
        def take_back() -> None:
            self.session.first_reading.stop()
            self.session.settle(
                lambda: self.session.space.setup.take_back(), "Set-up is taken back"
            )

        Dialog(self, "Take set-up back?", [_TAKEN_BACK], [("Take it back", take_back)]).open()

    def _place(
        self, name: str, facts: object, build: Callable[[], Sequence[QWidget | None]]
    ) -> None:
        """Built anew only when the facts differ, so that no button goes from under a click."""
        if self._shown.get(name) != facts:
            self._shown[name] = facts
            replace_contents(self._places[name], [part for part in build() if part])

    @staticmethod
    def _say(banner: Banner, text: str, kind: BannerKind) -> None:
        if not text:
            banner.hide()
        elif banner.isHidden() or text != banner.message.text():
            banner.show_message(text, kind)


Step = tuple[str, str, str, Callable[[], object]]  # Its title, why, and its button's text and deed.


def _step(title: str, about: str, action: str, run: Callable[[], object]) -> QWidget:
    return SettingsSection(
        "Next step", "", SettingsRow(title, about, Button(action, "primary", run=run))
    )


def _read(space: Space) -> tuple[Report, list[ConnectionHealth], bool]:
    return space.effects.report(), space.connections.list(), bool(space.setup.cut_short())
