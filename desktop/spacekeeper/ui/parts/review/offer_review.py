"""Reviewing words that wait for a person: a learning, a decision, a request to join."""

from functools import partial

from spacekeeper.records.team.offers import DECISION, LEARNING, MEMBER
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.form_dialog import ask_for_text
from spacekeeper.ui.parts.review.review import Review
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label

# By kind: the file that it goes into, and the words for yes and no.
ANSWERS = {
    LEARNING: ("smriti.md", "Promote", "Keep it out"),
    DECISION: ("decisions/log.md", "Record it", "Reject"),
    MEMBER: ("roster.md", "Let them in", "Decline"),
}


class OfferReview(Review):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "users", DiffView())
        self._words = label("", "prose", wrap=True)
        self.body.addWidget(self._words)
        self.diff.hide()
        self.layouts.hide()

    def show_proposal(self, proposal: Proposal) -> None:
        if proposal != self.proposal:
            self.proposal = proposal
            self.show_subject(proposal, ANSWERS[proposal.kind][0], {}, is_new=True)
            self.changes.setText("Text" if proposal.text else "")
            self._words.setText(reveal(proposal.text))
            self.show_buttons()

    def apply(self) -> None:
        if proposal := self.proposal:
            self.decided.emit(proposal.id, partial(self.session.space.inbox.apply, proposal.id))

    def begin_editing(self) -> None:
        if proposal := self.proposal:
            promote = partial(self.session.space.team_memory.promote, proposal.id)
            ask_for_text(
                self, self.session, "Edit, then promote", "Promote", promote, proposal.text
            )

    def show_buttons(self) -> None:
        if proposal := self.proposal:
            _, yes, no = ANSWERS[proposal.kind]
            self.apply_button.set_content(yes, "A")
            self.reject_button.set_content(no, "R")
            self.edit_button.setEnabled(proposal.kind == LEARNING)
            self.edit_button.setVisible(proposal.kind == LEARNING)
