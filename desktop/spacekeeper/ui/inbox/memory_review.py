"""Reviewing a proposal for a memory."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt

from spacekeeper.errors import SpaceError
from spacekeeper.memory import record
from spacekeeper.review.inbox import Inbox
from spacekeeper.review.proposal import Proposal
from spacekeeper.ui.editing import Refusal
from spacekeeper.ui.history.differences import memory_diff
from spacekeeper.ui.inbox.review import ProposalHead, Review
from spacekeeper.ui.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.containers import ScrollColumn, hairline
from spacekeeper.ui.widgets.diff_view import DiffView, FileDiff
from spacekeeper.ui.widgets.labels import ElidedLabel, Icon, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.navigation import SegmentedControl
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.text_editor import TextEditor

_CONFLICT = (
    "This memory has since changed in the same place. Below is what the proposal would do to "
    "today’s text: edit it to settle that, or reject it."
)


class _Effect(NamedTuple):
    proposal: Proposal
    path: str
    diffs: list[FileDiff]
    text: str | None  # What there is to edit, if anything.
    conflict: bool
    is_stale: bool


class MemoryReview(Review):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._effect: _Effect | None = None
        self._reads = session.latest(self)
        # Edits outlast a look at another proposal: by id, the title and the text.
        self._edits: dict[str, tuple[str, str]] = {}
        self._path = ElidedLabel("", "path")
        self.head, self.diff = ProposalHead(session, "brain"), DiffView()
        layouts = SegmentedControl(["Inline", "Side by side"])
        layouts.changed.connect(self.diff.set_split)
        self.warning, self.refusal = Banner(), Refusal(session)
        self.editor = TextEditor("Text to apply")
        self.editor.setMinimumHeight(px(200))
        self.editor.setProperty("field", True)
        self._editing = column(
            label("Your text", "group"), self.editor, gap=8, margins=(0, 16, 0, 0)
        )
        self._editing.hide()
        self._changes = label("", "group")
        scroller = ScrollColumn(spacing=8)
        parts = (
            self.head,
            self.warning,
            self.refusal,
            self._editing,
            column(16, self._changes),
            self.diff,
        )
        for part in parts:
            scroller.body.addWidget(part)
        top = row(Icon("file-text"), (self._path, 1), layouts, margins=(32, 0, 32, 0), gap=8)
        top.setFixedHeight(px(52) - 1)
        column(top, hairline(), (scroller, 1), hairline(), self.foot, on=self)

    def show_proposal(self, proposal: Proposal) -> None:
        if proposal != self.proposal:
            self._keep_edit()
            self.proposal, self._effect = proposal, None
        self._reads.run(
            partial(_effect, self.session.space.inbox, proposal), self._show, self._gone
        )

    def apply(self) -> None:
        # Only what is on screen can be applied.
        if not (effect := self._effect):
            return
        inbox, proposal_id = self.session.space.inbox, effect.proposal.id
        if not self._editing.isHidden():
            text = self.editor.text()
            self.session.change(
                lambda: inbox.apply_with_text(proposal_id, text),
                lambda _outcome: self._forget_edit(proposal_id),
                lambda error: self.refusal.show_error(error, text, self.apply),
            )
        elif effect.conflict:
            self.edit()
        else:
            self.decided.emit(proposal_id, lambda: inbox.apply(proposal_id))

    def edit(self) -> None:
        if not self._editing.isHidden():
            self.stop_editing()
        elif self._effect and self._effect.text is not None:
            self._show_editor(self._effect.text)
            self.editor.setFocus(Qt.FocusReason.OtherFocusReason)
            self.editor.moveCursor(self.editor.textCursor().MoveOperation.End)

    def stop_editing(self) -> None:
        if self.proposal:
            self._forget_edit(self.proposal.id)

    def edited_titles(self) -> list[str]:
        self._keep_edit()
        waiting = {proposal.id for proposal in self.session.status.proposals}
        return [title for key, (title, _) in self._edits.items() if key in waiting]

    def _show(self, effect: _Effect) -> None:
        old, self._effect = self._effect, effect
        if effect == old:
            return
        if old is None:
            self.refusal.hide()
            self._show_editor(self._edits.get(effect.proposal.id, ("", None))[1])
        self._path.setText(effect.path)
        self.head.show_proposal(effect.proposal)
        self._changes.setText("Changes" if effect.proposal.updates else "Text")
        self.diff.set_files(effect.diffs)
        merged = "This memory has changed since. The proposal is merged onto today’s text."
        self.warning.show_message(_CONFLICT if effect.conflict else merged, "warn")
        self.warning.setVisible(effect.conflict or effect.is_stale)
        self.edit_button.setEnabled(effect.text is not None)
        self._show_buttons()

    def _show_editor(self, text: str | None) -> None:
        self._editing.setVisible(text is not None)
        self.editor.set_text(text or "")
        self._show_buttons()

    def _show_buttons(self) -> None:
        is_editing = not self._editing.isHidden()
        self.edit_button.set_content(*(("Cancel", "Esc") if is_editing else ("Edit", "E")))
        self.apply_button.set_content("Apply", "Ctrl+Return" if is_editing else "A")
        self.apply_button.setEnabled(is_editing or not (self._effect and self._effect.conflict))

    def _keep_edit(self) -> None:
        effect = self._effect
        if effect and not self._editing.isHidden() and self.editor.text() != effect.text:
            self._edits[effect.proposal.id] = (effect.proposal.title, self.editor.text())

    def _forget_edit(self, proposal_id: str) -> None:
        self._edits.pop(proposal_id, None)
        if self.proposal and self.proposal.id == proposal_id:
            self.refusal.hide()
            self._show_editor(None)
        self.editing_ended.emit()

    def _gone(self, error: SpaceError) -> None:
        # A proposal that was just decided is about to leave the list.
        if error.code != "not_found":
            self.session.tasks.failed.emit(error)


def _effect(inbox: Inbox, proposal: Proposal) -> _Effect:
    changes = inbox.changes(proposal.id)
    diffs = []
    for change in changes:
        diff = memory_diff(change.path, change.before, change.after)
        if change.source != change.path and change.before is not None:
            diff = FileDiff(diff.path, diff.hunks, f"Moves {change.source} to {change.path}.")
        diffs.append(diff)
    only = changes[0].after if len(changes) == 1 else None
    return _Effect(
        proposal,
        changes[0].path if changes else "",
        diffs,
        None if only is None else record.parse(changes[0].path, only, "", "").text,
        any(change.conflict for change in changes),
        any(change.is_stale for change in changes),
    )
