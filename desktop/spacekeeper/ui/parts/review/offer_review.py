"""Reviewing words that wait for a person: a learning, a decision, a request to join."""

from functools import partial

from spacekeeper.store.core.change import Outcome
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.form_dialog import ask_for_text
from spacekeeper.ui.parts.review.review import Review
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label


class OfferReview(Review):
    """The review of any proposal that holds no files, in its kind's own words."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "users", DiffView())
        self._words = label("", "prose", wrap=True)
        self.body.addWidget(self._words)
        self.diff.hide()
        self.layouts.hide()

    def show_proposal(self, proposal: Proposal) -> None:
        if proposal != self.proposal:
            self.proposal = proposal
            kind = self.session.space.inbox.kind_of(proposal)
            self.show_subject(proposal, kind.goes_into, {}, is_new=True)
            self.changes.setText("Text" if proposal.text else "")
            self._words.setText(reveal(proposal.text))
            self.show_buttons()

    def apply(self) -> None:
        if proposal := self.proposal:
            self.decided.emit(proposal.id, partial(self.session.space.inbox.apply, proposal.id))

    def begin_editing(self) -> None:
        if proposal := self.proposal:
            inbox = self.session.space.inbox
            yes = inbox.kind_of(proposal).yes

            def apply(text: str) -> Outcome:
                return inbox.apply(proposal.id, text=text)

            ask_for_text(self, self.session, f"Edit, then {yes.lower()}", yes, apply, proposal.text)

    def show_buttons(self) -> None:
        if proposal := self.proposal:
            kind = self.session.space.inbox.kind_of(proposal)
            self.apply_button.set_content(kind.yes, "A")
            self.reject_button.set_content(kind.no, "R")
            self.edit_button.setEnabled(kind.reword is not None)
            self.edit_button.setVisible(kind.reword is not None)
