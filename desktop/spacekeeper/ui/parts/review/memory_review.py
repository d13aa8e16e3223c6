"""Reviewing a proposal for a memory."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.records.memory import record
from spacekeeper.records.memory.keys import LISTS
from spacekeeper.records.memory.record import Memory
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.review.choices import state_of
from spacekeeper.store.review.inbox import Inbox
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.history.differences import memory_diff
from spacekeeper.ui.parts.memory_keys import TriggerBox, edit_keys
from spacekeeper.ui.parts.review.head import says_the_same
from spacekeeper.ui.parts.review.own_text import Editable
from spacekeeper.ui.parts.review.review import Review
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.session.status import Status
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.diff_view import DiffView, FileDiff
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import row

_TEXT = "memory.md"
_MOST_SHOWN = 5
_CONFLICT = (
    "This memory has since changed in the same place. Below is what the proposal would do to "
    "today’s text: edit it to settle that, or reject it."
)


class _Effect(NamedTuple):
    proposal: Proposal
    path: str
    diffs: list[FileDiff]
    text: Editable | None
    conflict: bool
    is_stale: bool
    state: str | None
    compared: str  # The texts that tidying compared.
    later: str  # Later jobs' evidence.
    memory: Memory | None  # As it would be.
    tried: str
    origin: str  # The project of its job.


class MemoryReview(Review):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "brain", DiffView())
        self._effect: _Effect | None = None
        self._compared = label("", "description", wrap=True)
        self._later = label("", "description", wrap=True)
        self.place = Button("", icon="folder", keys="W", run=self.switch_place)
        self.keys = Button("Tags and triggers…", "quiet", run=self._edit_keys)
        self._where = row(
            label("Holds in", "meta"), self.place, self.keys, None, gap=8, margins=(0, 8, 0, 0)
        )
        self.triggers = TriggerBox()
        self.triggers.guard_wanted.connect(self.switch_guard)
        for part in (self.triggers, self._where, self._compared):
            self.body.insertWidget(1, part)
        # Last, or a long list of jobs would push what is to be applied out of sight.
        self.body.addWidget(self._later)

    def show_proposal(self, proposal: Proposal) -> None:
        if proposal != self.proposal:
            self.proposal, self._effect = proposal, None
        self.read(partial(_effect, self.session.space, self.session.status, proposal), self._show)

    def switch_place(self) -> None:
        if (effect := self._effect) and effect.memory:
            if effect.memory.project or effect.origin:
                self._amend(project="" if effect.memory.project else effect.origin)
            else:
                self._edit_keys()

    def switch_guard(self) -> None:
        if (effect := self._effect) and effect.memory and not self.triggers.isHidden():
            self._amend(guard=not effect.memory.guard)

    def _amend(self, **keys: object) -> None:
        if effect := self._effect:
            self._effect = None  # What is on screen is no longer what would be applied.
            self.session.change(
                partial(self._amending(effect.proposal), **keys),
                lambda _: self.show_proposal(effect.proposal),
                self._refused,
            )

    def _refused(self, error: SpaceError) -> None:
        self.session.tasks.failed.emit(error)
        if self.proposal:
            self.show_proposal(self.proposal)

    def _edit_keys(self) -> None:
        if (effect := self._effect) and effect.memory:
            edit_keys(self, self.session, effect.memory, self._amending(effect.proposal))

    def _amending(self, proposal: Proposal) -> Callable[..., Outcome]:
        space = self.session.space
        return lambda **keys: space.memories_in(proposal.root).amend(proposal, **keys)

    def apply(self) -> None:
        # Only what is on screen can be applied.
        if not (effect := self._effect) or self.own.is_overtaken():
            return
        inbox, key = self.session.space.inbox, effect.proposal.id
        if self.own.is_editing():
            (text,) = self.own.texts().values()
            self.apply_own(key, text, partial(inbox.apply, key, text=text, seen=effect.state))
        elif effect.conflict:
            self.edit()
        else:
            self.decided.emit(key, partial(inbox.apply, key, seen=effect.state))

    def begin_editing(self) -> None:
        if self._effect and self._effect.text:
            self.own.begin({_TEXT: self._effect.text}, _TEXT)
            self.own.editor.moveCursor(self.own.editor.textCursor().MoveOperation.End)

    def show_buttons(self) -> None:
        super().show_buttons()
        if (effect := self._effect) and not self.own.is_editing():
            self.edit_button.setEnabled(effect.text is not None)
            self.apply_button.setEnabled(not effect.conflict)

    def _show(self, effect: _Effect) -> None:
        old, self._effect = self._effect, effect
        if effect == old:
            return
        today = {_TEXT: effect.text.today} if effect.text else {}
        self.show_subject(effect.proposal, effect.path, today, is_new=old is None)
        self.changes.setText("Changes" if effect.proposal.updates else "Text")
        self.diff.set_files(effect.diffs)
        for part, text in ((self._compared, effect.compared), (self._later, effect.later)):
            part.setText(reveal(text))
            part.setVisible(bool(text))
        self._where.setVisible(effect.memory is not None)
        self.place.set_content((effect.memory and effect.memory.project) or "Every project", "W")
        self.triggers.show_memory(effect.memory, effect.tried)
        merged = "This memory has changed since. The proposal is merged onto today’s text."
        self.warning.show_message(_CONFLICT if effect.conflict else merged, "warn")
        self.warning.setVisible(effect.conflict or effect.is_stale)


def _effect(space: Space, status: Status, proposal: Proposal) -> _Effect:
    inbox = space.inbox
    proposal = inbox.get(proposal.id)
    memory = space.memories_in(proposal.root).proposed(proposal)
    trial, job = (
        memory and space.effects.trial(memory),
        status.job_of(proposal.summary.evidence.job),
    )
    changes = inbox.changes(proposal.id)
    diffs = []
    for change in changes:
        # Those of a new memory stand above its text.
        unsaid = ("name", "project", "guard", *LISTS) if memory and change.before is None else ()
        diff = memory_diff(change.path, change.before, change.after, *unsaid)
        if change.source != change.path and change.before is not None:
            diff = FileDiff(diff.path, diff.hunks, f"Moves {change.source} to {change.path}.")
        diffs.append(diff)
    path, text = changes[0].path if changes else "", None
    if len(changes) == 1 and (after := changes[0].after) is not None:
        before = changes[0].before
        today = None if before is None else record.parse(path, before, "", "").text
        text = Editable(today, record.parse(path, after, "", "").text)
    # A new memory replaces nothing, and applying the one before it may take its file name.
    replaces = any(change.before is not None for change in changes)
    return _Effect(
        proposal,
        path,
        diffs,
        text,
        any(change.conflict for change in changes),
        any(change.is_stale for change in changes),
        state_of(changes) if replaces else None,
        proposal.text if proposal.actor == "agent:tidy" and not memory else "",
        _later_jobs(inbox, status, proposal),
        memory,
        trial.sentence(is_guard=memory.guard) if memory and trial else "",
        space.projects.of(job.project) if job else "",
    )


def _later_jobs(inbox: Inbox, status: Status, proposal: Proposal) -> str:
    later, lines = inbox.later_evidence(proposal), []
    for said in later[:_MOST_SHOWN]:
        job = status.job_of(said.job)
        is_same = said.speaker == "tool" or says_the_same(said.quote, proposal.quote)
        words = "" if is_same else shorten(said.quote, 200)
        lines.append(f"Again in “{job.title if job else said.job}”" + (words and f": {words}"))
    if len(later) > _MOST_SHOWN:
        lines.append(f"And in {counted(len(later) - _MOST_SHOWN, 'more job')}.")
    return "\n".join(lines)
