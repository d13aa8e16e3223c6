"""Confirming a task in the Inbox."""

from functools import partial

from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.parts.review.review import Review
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.plain_text import PlainText


class TaskReview(Review):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "square-kanban", DiffView())
        self.request = PlainText("What the agent is asked", most_lines=20)
        board = LinkButton("Show on the Board")
        board.clicked.connect(self._open_board)
        self.body.addWidget(self.request)
        self.body.addWidget(board)
        for unused in (self.diff, self.edit_button, self.layouts):
            unused.hide()
        self.edit_button.setEnabled(False)
        self.changes.setText("What the agent is asked")
        self.note.setText("It still asks for its own approvals.")
        self.reject_button.set_content("Cancel the task", "R")
        self.show_buttons()

    def show_proposal(self, proposal: Proposal) -> None:
        if proposal != self.proposal:
            self.proposal = proposal
            self.show_subject(proposal, proposal.path, {}, is_new=True)
            self.request.show_text(proposal.text)

    def apply(self) -> None:
        if proposal := self.proposal:
            board, task = self.session.space.board, proposal.summary.subject
            self.decided.emit(proposal.id, partial(board.confirm, task, seen=proposal.id))

    def show_buttons(self) -> None:
        self.apply_button.set_content("Confirm and start", "A")

    def _open_board(self) -> None:
        if self.proposal:
            self.session.page_wanted.emit("Room", f"Board:{self.proposal.summary.subject}")
