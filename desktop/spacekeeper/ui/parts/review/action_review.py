"""Reviewing an action that an agent will not take without a person's word."""

from functools import partial

from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.parts.review.review import Review
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.plain_text import PlainText


class ActionReview(Review):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "hand", DiffView())
        self.details, thread = PlainText("What would be done", most_lines=20), LinkButton()
        thread.setText("Open its thread")
        thread.clicked.connect(self._open_thread)
        self.body.addWidget(self.details)
        self.body.addWidget(thread)
        for unused in (self.diff, self.edit_button, self.layouts):
            unused.hide()
        self.edit_button.setEnabled(False)
        self.changes.setText("What would be done")
        self.note.setText("This cannot be undone.")
        self.reject_button.set_content("Refuse", "R")
        self.show_buttons()

    def show_proposal(self, proposal: Proposal) -> None:
        if proposal != self.proposal:
            self.proposal = proposal
            self.show_subject(proposal, f"threads/{proposal.summary.subject}", {}, is_new=True)
            self.details.show_text(proposal.text)

    def apply(self) -> None:
        if proposal := self.proposal:
            self.decided.emit(proposal.id, partial(self.session.space.inbox.apply, proposal.id))

    def show_buttons(self) -> None:
        self.apply_button.set_content("Approve and release", "A")

    def _open_thread(self) -> None:
        if self.proposal:
            self.session.page_wanted.emit("Room", f"threads/{self.proposal.summary.subject}")
