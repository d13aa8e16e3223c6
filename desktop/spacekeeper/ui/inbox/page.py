"""The Inbox page: what waits for a person, oldest first."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.errors import SpaceError
from spacekeeper.review.proposal import Proposal
from spacekeeper.store.change import Outcome
from spacekeeper.ui import wording
from spacekeeper.ui.commands import Command, bind
from spacekeeper.ui.inbox.memory_review import MemoryReview
from spacekeeper.ui.inbox.review import Review
from spacekeeper.ui.jobs.obstacles import ObstacleBanner
from spacekeeper.ui.page import Page, list_and_detail
from spacekeeper.ui.selection import SelectionPanel
from spacekeeper.ui.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.dialogs import show_menu
from spacekeeper.ui.widgets.labels import KeyHint, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import EmptyState, inset
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row, RowIndex

_ICONS = {"memory": "brain", "skill": "sparkles"}


class InboxPage(Page):
    title, icon = "Inbox", "inbox"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._proposals: dict[str, Proposal] = {}
        # These leave the list at once, so that quick keys each meet the next proposal.
        self._deciding: set[str] = set()
        self._wanted = ""
        self.list = RowList("Proposals")
        self.reviews: dict[str, Review] = {"memory": MemoryReview(session)}
        self._decisions = [Command("Reject", self._reject, "R"), Command("Apply", self._apply, "A")]
        self.selection = SelectionPanel(self._decisions)
        self.empty = EmptyState(self.icon, "")
        self.obstacles = ObstacleBanner(session)
        self._detail = QStackedWidget()
        for view in (self.empty, self.selection, *self.reviews.values()):
            self._detail.addWidget(view)
        keys = (KeyHint("J"), KeyHint("K"), label("Move", "meta"), 8, KeyHint("Ctrl+A"))
        hints = row(*keys, label("Select all", "meta"), None, margins=(20, 0, 0, 0), gap=4)
        hints.setFixedHeight(px(30) + 24)
        listing = column(PageHeader(self.title), (self.list, 1), hairline(), hints)
        list_and_detail(listing, column(inset(self.obstacles), (self._detail, 1)), on=self)

        bind(self, self.commands())
        for review in self.reviews.values():
            review.decided.connect(self._decide_one)
            review.editing_ended.connect(self._focus_list)
        self.list.selection_changed.connect(self._show_current)
        self.list.current_key_changed.connect(self._show_current)
        self.list.menu_requested.connect(self._show_menu)
        self.empty.button.clicked.connect(self._open_jobs)
        session.status_changed.connect(self.invalidate)

    def commands(self) -> list[Command]:
        return [
            *self._decisions,
            Command("Edit, then apply", self._edit, "E"),
            Command("Apply the edit", self._apply, "Ctrl+Return"),
            Command("Stop editing", self._stop_editing, "Esc"),
        ]

    def panes(self) -> list[QWidget]:
        review = self._review()
        return [self.list, *([review.apply_button] if review else [])]

    def reveal(self, key: str) -> None:
        """`key` is a proposal's id, its subject, or the run that it came from."""
        self._wanted = key
        self.invalidate()

    def unsaved(self) -> list[str]:
        return [title for review in self.reviews.values() for title in review.edited_titles()]

    def save_all(self, then: Callable[[], object]) -> None:
        if self.unsaved():
            self.session.warned.emit("An edited proposal is kept only by applying it.")
        else:
            then()

    def reload(self) -> None:
        waiting = self.session.status.proposals
        shown = [proposal for proposal in waiting if proposal.id not in self._deciding]
        self._proposals = {proposal.id: proposal for proposal in shown}
        self.list.set_rows(
            shown,
            self._row,
            RowIndex.of(list(self._proposals), {0: "Oldest first"} if shown else {}),
        )
        wanted = (
            p for p in shown if self._wanted in (p.id, p.summary.subject, p.summary.evidence.job)
        )
        if self._wanted and (proposal := next(wanted, None)):
            self.list.set_current_key(proposal.id)
        elif shown and self.list.current_key() is None:
            self.list.set_current_key(shown[0].id)
        self._wanted = ""
        self._show_current()

    def _row(self, proposal: Proposal) -> Row:
        author = wording.who(proposal.actor, self.session.space.actor)
        is_stale = proposal.id in self.session.status.stale_proposals
        return Row(
            proposal.id,
            proposal.title,
            f"{proposal.headline} · {author}",
            _ICONS.get(proposal.kind, "file-text"),
            wording.seconds(proposal.time),
            warn="Changed since this was proposed"
            if is_stale
            else proposal.summary.evidence.caution,
        )

    def _show_current(self) -> None:
        proposal = self._proposals.get(self.list.current_key() or "")
        if (selected := self.list.selected_count()) > 1:
            self.selection.title.setText(f"{selected:,} proposals selected")
            self._detail.setCurrentWidget(self.selection)
        elif proposal:
            review = self.reviews.get(proposal.kind, self.reviews["memory"])
            review.show_proposal(proposal)
            self._detail.setCurrentWidget(review)
        else:
            self.empty.set_content(*self._emptiness())
            self._detail.setCurrentWidget(self.empty)

    def _emptiness(self) -> tuple[str, ...]:
        status = self.session.status
        if stuck := [job for job in status.jobs if job.error and job.state != "reading"]:
            return "circle-alert", "A job could not be read", stuck[0].error, "Open Jobs"
        if status.waiting_jobs and not status.obstacles:
            fetching = f" once the model ({wording.file_size(status.to_download)}) has downloaded"
            sentence = f"Its proposals will appear here{fetching if status.to_download else ''}."
            return "refresh-cw", f"Reading “{status.waiting_jobs[-1].title}”", sentence
        sentence = "Drop a finished job’s transcript on this window, and its proposals appear here."
        return self.icon, "Nothing to review", sentence

    def _review(self) -> Review | None:
        shown = self._detail.currentWidget()
        return shown if isinstance(shown, Review) else None

    def _edit(self) -> None:
        if review := self._review():
            review.edit()

    def _stop_editing(self) -> None:
        if review := self._review():
            review.stop_editing()

    def _apply(self) -> None:
        if review := self._review():
            review.apply()
        elif keys := self.list.selected_keys():
            self._decide(keys, lambda: self.session.space.inbox.apply(*keys))

    def _reject(self) -> None:
        if review := self._review():
            review.reject()
        elif keys := self.list.selected_keys():
            self._decide(keys, lambda: self.session.space.inbox.reject(*keys))

    def _decide_one(self, proposal_id: str, decide: Callable[[], Outcome]) -> None:
        self._decide([proposal_id], decide)

    def _decide(self, proposal_ids: Sequence[str], decide: Callable[[], Outcome]) -> None:
        def put_back(error: SpaceError) -> None:
            self._deciding.difference_update(proposal_ids)
            self.reveal(proposal_ids[0])
            self.session.tasks.failed.emit(error)

        self._deciding.update(proposal_ids)
        self.session.change(decide, lambda _outcome: self._settle(proposal_ids), put_back)
        self.reload()
        self._focus_list()

    def _settle(self, proposal_ids: Sequence[str]) -> None:
        """An older status would show them again, and hiding them for good would defeat Undo."""
        self.session.refresh_status(then=lambda: self._deciding.difference_update(proposal_ids))

    def _focus_list(self) -> None:
        self.list.setFocus(Qt.FocusReason.OtherFocusReason)

    def _show_menu(self, place: QPoint) -> None:
        show_menu(self, place, [command.menu_entry for command in reversed(self._decisions)])

    def _open_jobs(self) -> None:
        self.session.page_wanted.emit("Jobs", "")
