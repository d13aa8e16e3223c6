"""What reviewing any proposal has in common."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.files.moves import is_movable
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.conflicts import Refusal
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.parts.move_dialog import ask_to_move
from spacekeeper.ui.parts.review.head import ProposalHead
from spacekeeper.ui.parts.review.own_text import OwnText
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button, IconButton
from spacekeeper.ui.widgets.containers import ScrollColumn, hairline
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.labels import ElidedLabel, Icon, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.navigation import SegmentedControl
from spacekeeper.ui.widgets.notices import Banner

Effect = TypeVar("Effect")

_CAN_BE_UNDONE = "You can undo this afterwards."
_IS_SENT = "Once applied, it goes to the team."


class Review(QWidget):
    """The detail pane for one kind of proposal."""

    # With the proposal's id and a function that decides it, to be run as a change.
    decided = Signal(str, object)
    editing_ended = Signal()

    def __init__(self, session: Session, icon: str, diff: DiffView) -> None:
        super().__init__()
        self.session, self.diff = session, diff
        self.proposal: Proposal | None = None
        self._reads = session.latest(self)
        self._path = ElidedLabel("", "path")
        layouts = self.layouts = SegmentedControl(["Inline", "Side by side"])
        layouts.changed.connect(diff.set_split)
        top = row(Icon("file-text"), (self._path, 1), layouts, margins=(32, 0, 32, 0), gap=8)
        top.setFixedHeight(px(52) - 1)

        self.head, self.changes = ProposalHead(session, icon), label("", "group")
        self.warning, self.refusal, self.own = Banner(), Refusal(session), OwnText(session)
        parts = (self.head, self.warning, self.refusal, self.own, column(16, self.changes), diff)
        self._scroller = ScrollColumn(*parts, spacing=8)
        self.body = self._scroller.body
        self.note = ElidedLabel(_CAN_BE_UNDONE, "meta")
        self.note_button = IconButton("note", "Reject with a note…", run=self.ask_for_note)
        self.reject_button = Button("Reject", keys="R", run=self.reject)
        self.edit_button = Button("Edit", keys="E", run=self.edit)
        self.apply_button = Button("Apply", "primary", keys="A", run=self.apply)
        self._mover = IconButton(
            "corner-down-right", "Move to another place…", run=self.ask_for_place
        )
        deciding = (self.reject_button, self.edit_button, self.apply_button)
        foot = row(
            (self.note, 1),
            self._mover,
            self.note_button,
            *deciding,
            margins=(32, 12, 32, 12),
            gap=6,
        )
        column(top, hairline(), (self._scroller, 1), hairline(), foot, on=self)
        self.own.state_changed.connect(self.show_buttons)
        self.own.draft_found.connect(self.begin_editing)
        self.own.began.connect(self._scroll_to_editor)

    def show_proposal(self, proposal: Proposal) -> None:
        """Called again for the same proposal whenever the space changes."""
        raise NotImplementedError

    def apply(self) -> None:
        raise NotImplementedError

    def begin_editing(self) -> None:
        raise NotImplementedError

    def settle(self, *, take: bool) -> None:
        """Choose a side in each conflict, where a kind of proposal has sides."""

    def edit(self) -> None:
        if self.own.is_editing():
            self.stop_editing()
        elif self.edit_button.isEnabled():
            self.begin_editing()

    def stop_editing(self) -> None:
        if self.proposal:
            self._forget_edit(self.proposal.id)

    def reject(self) -> None:
        if proposal := self.proposal:
            self.decided.emit(proposal.id, partial(self.session.space.inbox.reject, proposal.id))

    def ask_for_note(self) -> None:
        if proposal := self.proposal:
            inbox, title = self.session.space.inbox, f"Reject “{proposal.title}”"
            ChangeDialog(
                self,
                self.session,
                title,
                {"Note": ""},
                "Reject",
                lambda note: inbox.reject(proposal.id, note=note),
                hint="The note is kept in history, with the proposal.",
            ).open()

    def ask_for_place(self) -> None:
        if (proposal := self.proposal) and is_movable(proposal):
            move = partial(self.session.space.workspace.move_proposal, proposal)
            ask_to_move(self, self.session, move)

    def read(self, work: Callable[[], Effect], done: Callable[[Effect], object]) -> None:
        self._reads.run(work, done, self._gone)

    def show_subject(
        self, proposal: Proposal, path: str, today: Mapping[str, str | None], *, is_new: bool
    ) -> None:
        if proposal.planned and self.note.text() in (_CAN_BE_UNDONE, _IS_SENT):
            is_sent = self.session.status.sync.url and not proposal.root
            self.note.setText(_IS_SENT if is_sent else _CAN_BE_UNDONE)
        if is_new:
            self.refusal.hide()
            self._scroller.verticalScrollBar().setValue(0)
        self._path.setText(f"{proposal.root}/{path}" if proposal.root else path)
        self._mover.setVisible(is_movable(proposal))
        self.head.show_proposal(proposal)
        self.own.show_for(proposal, today)

    def show_buttons(self) -> None:
        is_editing = self.own.is_editing()
        self.edit_button.set_content(*(("Cancel", "Esc") if is_editing else ("Edit", "E")))
        self.apply_button.set_content("Apply", "Ctrl+Return" if is_editing else "A")
        self.apply_button.setEnabled(not self.own.is_overtaken())

    def apply_own(self, proposal_id: str, text: str, work: Callable[[], Outcome]) -> None:
        """The proposal stays on screen until that has worked, as a refusal must lose no text."""
        self.session.change(
            work,
            lambda _outcome: self._forget_edit(proposal_id),
            lambda error: self.refusal.show_error(error, text, self.apply),
        )

    def _scroll_to_editor(self) -> None:
        # Once it has been laid out.
        QTimer.singleShot(20, self, lambda: self._scroller.ensureWidgetVisible(self.own, 0, 12))

    def _forget_edit(self, proposal_id: str) -> None:
        self.own.forget(proposal_id)
        self.refusal.hide()
        self.editing_ended.emit()

    def _gone(self, error: SpaceError) -> None:
        # A proposal that was just decided is about to leave the list.
        if error.code != "not_found":
            self.session.tasks.failed.emit(error)
