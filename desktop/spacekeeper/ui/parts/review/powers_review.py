"""Reviewing what a skill that is held back would run or grant."""

from functools import partial

from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.parts.review.review import Review
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.plain_text import PlainText


class PowersReview(Review):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "shield-alert", DiffView())
        self.parts, skill = PlainText("What it runs or grants", most_lines=400), LinkButton()
        skill.setText("Open the skill")
        skill.clicked.connect(self._open_skill)
        self.body.addWidget(self.parts)
        self.body.addWidget(skill)
        for unused in (self.diff, self.edit_button, self.layouts, self.note_button):
            unused.hide()
        self.edit_button.setEnabled(False)
        self.changes.setText("What it runs or grants")
        self.note.setText("For this machine only.")
        self.reject_button.set_content("Decline", "R")
        self.show_buttons()

    def show_proposal(self, proposal: Proposal) -> None:
        if proposal != self.proposal:
            self.proposal = proposal
            self.show_subject(proposal, proposal.path, {}, is_new=True)
            self.parts.show_text(proposal.text)

    def apply(self) -> None:
        if proposal := self.proposal:
            self.decided.emit(proposal.id, partial(self.session.space.inbox.apply, proposal.id))

    def show_buttons(self) -> None:
        self.apply_button.set_content("Allow", "A")

    def _open_skill(self) -> None:
        if self.proposal:
            self.session.page_wanted.emit("Skills", self.proposal.path)
