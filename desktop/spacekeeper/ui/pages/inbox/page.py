"""The Inbox page: what waits for a person, best first."""

from PySide6.QtWidgets import QWidget

from spacekeeper.ui.pages.inbox.unheeded import UnheededList
from spacekeeper.ui.parts.obstacle_banner import ObstacleBanner
from spacekeeper.ui.parts.review.queue import Queue
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import Inset


class InboxPage(Page):
    title, icon = "Inbox", "inbox"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.obstacles = ObstacleBanner(session)
        self.queue = Queue(
            session,
            lambda: session.status.proposals,
            self._emptiness,
            over_list=PageHeader(self.title),
            under_list=UnheededList(session),
            over_detail=Inset(self.obstacles),
        )
        self.queue.empty.button.clicked.connect(lambda: session.page_wanted.emit("Jobs", ""))
        column(self.queue, on=self)

    def commands(self) -> list[Command]:
        return self.queue.commands()

    def panes(self) -> list[QWidget]:
        return self.queue.panes()

    def reveal(self, key: str) -> None:
        self.queue.reveal(key)

    def _emptiness(self) -> tuple[str, ...]:
        status = self.session.status
        if stuck := [job for job in status.jobs if job.error and job.reading != "reading"]:
            is_in_banner = stuck[0].error in self.obstacles.message.text()
            is_told = is_in_banner and not self.obstacles.isHidden()
            why = "It is kept, and can be read later." if is_told else stuck[0].error
            return "circle-alert", "A job could not be read", why, "Open Jobs"
        if status.waiting_jobs and not status.obstacles:
            fetching = f" once the model ({wording.file_size(status.to_download)}) has downloaded"
            sentence = f"Its proposals will appear here{fetching if status.to_download else ''}."
            return "refresh-cw", f"Reading “{status.waiting_jobs[-1].title}”", sentence
        sentence = "Drop a finished job’s transcript on this window, and its proposals appear here."
        return self.icon, "Nothing to review", sentence
