"""Reviewing a proposal that holds no files: a learning, a held action, a task or a mention."""

from functools import partial
from typing import NamedTuple

from spacekeeper.store.core.change import Outcome
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.form_dialog import ask_for_text
from spacekeeper.ui.parts.review.review import Review
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import prose
from spacekeeper.ui.widgets.plain_text import PlainText


class Exact(NamedTuple):
    """Words that will be acted on are shown exactly, with a link to where they belong."""

    heading: str
    note: str
    link: str
    page: str
    key: str  # What the page is to show; formatted with the proposal.


class WordsReview(Review):
    """Its buttons are named by the proposal's kind."""

    def __init__(self, session: Session, icon: str = "users", exact: Exact | None = None) -> None:
        super().__init__(session, icon, DiffView())
        self._exact = exact
        self._words = PlainText(exact.heading, most_lines=400) if exact else prose()
        self.body.addWidget(self._words)
        self.changes.setText(exact.heading if exact else "Text")
        if exact:
            self.body.addWidget(LinkButton(exact.link, run=self._follow_link))
            self.note.setText(exact.note)
        self.diff.hide()
        self.layouts.hide()

    def show_proposal(self, proposal: Proposal) -> None:
        if proposal == self.proposal:
            return
        self.proposal, kind = proposal, self.session.space.inbox.kind_of(proposal)
        self.show_subject(proposal, kind.goes_into or proposal.path, {}, is_new=True)
        # What is only to be seen need not be said twice.
        has_more = bool(proposal.text and (kind.no or proposal.text != proposal.title))
        self.changes.setVisible(has_more)
        self._words.setVisible(has_more)
        self.note_button.setVisible(kind.questions is None)
        if isinstance(self._words, PlainText):
            self._words.show_text(proposal.text)
        else:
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
            self.reject_button.setVisible(bool(kind.no))
            self.edit_button.setEnabled(kind.reword is not None)
            self.edit_button.setVisible(kind.reword is not None)

    def _follow_link(self) -> None:
        if self._exact and self.proposal:
            self.session.page_wanted.emit(self._exact.page, self._exact.key.format(self.proposal))
