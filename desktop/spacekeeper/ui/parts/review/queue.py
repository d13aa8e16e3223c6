"""A list of proposals beside the review of the current one, all worked from the keyboard."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.review.order import backlog
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.parts.review.groups import grouped
from spacekeeper.ui.parts.review.memory_review import MemoryReview
from spacekeeper.ui.parts.review.review import Review
from spacekeeper.ui.parts.review.skill_review import SkillReview
from spacekeeper.ui.parts.review.words_review import Exact, WordsReview
from spacekeeper.ui.session.page import View, list_and_detail
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command, bind, given
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.labels import KeyHint, label
from spacekeeper.ui.widgets.layout import Part, column, row
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row, RowIndex
from spacekeeper.ui.widgets.selection import SelectionPanel

_MORE = "more"  # The key of the row that stands for the backlog.


class _Look(NamedTuple):
    icon: str
    review: Callable[[Session], Review]


def _exact(icon: str, *words: str) -> _Look:
    return _Look(icon, partial(WordsReview, icon=icon, exact=Exact(*words)))


_THREAD = ("Open its thread", "Room", "threads/{0.summary.subject}")
_SKILL = ("Open the skill", "Skills", "{0.path}")
_BOARD = ("Show on the Board", "Room", "Board:{0.summary.subject}")
_STARTS = "The agent starts on this machine."
# A kind without a row has the review of files, or that of words if it holds none.
_LOOKS = {
    "memory": _Look("brain", MemoryReview),
    "skill": _Look("sparkles", SkillReview),
    "action": _exact("hand", "What would be done", "This cannot be undone.", *_THREAD),
    "powers": _exact("shield-alert", "What it runs or grants", "For this machine only.", *_SKILL),
    "task": _exact("square-kanban", "What the agent is asked", _STARTS, *_BOARD),
    "unfinished": _exact("circle-alert", "What the agent was asked", _STARTS, *_BOARD),
    "assigned": _exact("square-kanban", "What to do", "It stays on the Board.", *_BOARD),
    "mention": _exact("message-square", "What was said", "A reply there clears it.", *_THREAD),
}


class Queue(View):
    escaped = Signal()  # Esc, with no edit to stop.

    def __init__(
        self,
        session: Session,
        waiting: Callable[[], Sequence[Proposal]],
        emptiness: Callable[[], tuple[str, ...]],
        *,
        over_list: Part = 0,
        under_list: Part = 0,
        over_detail: Part = 0,
    ) -> None:
        super().__init__(session)
        self._waiting, self._emptiness = waiting, emptiness
        self._proposals: dict[str, Proposal] = {}
        # These leave the list at once, so that quick keys each meet the next proposal.
        self._deciding: set[str] = set()
        self._wanted = ""
        self._hidden: list[Proposal] = []
        self._is_backlog_open = False
        self.list = RowList("Proposals")
        self.reviews: dict[Callable[[Session], Review], Review] = {}
        self._decisions = [Command("Reject", self._reject, "R"), Command("Apply", self._apply, "A")]
        self.selection = SelectionPanel(self._decisions)
        self.empty = EmptyState("inbox", "")
        self._detail, self._blank = QStackedWidget(), QWidget()
        self._more = EmptyState("ellipsis", "")
        self._more.button.clicked.connect(self._open_backlog)
        for view in (self._blank, self.empty, self.selection, self._more):
            self._detail.addWidget(view)
        move = (KeyHint("J"), KeyHint("K"), label("Move", "meta"), 6)
        choose = (KeyHint("N"), label("Next", "meta"), 6, KeyHint("Space"))
        hints = row(*move, *choose, label("Accept", "meta"), None, margins=(20, 0, 0, 0), gap=4)
        hints.setFixedHeight(px(30) + 24)
        self._clear = Button("", run=self._clear_overtaken)
        self._clear_row = column(self._clear, margins=(8, 8, 8, 8))
        listing = column(over_list, (self.list, 1), self._clear_row, under_list, hairline(), hints)
        list_and_detail(listing, column(over_detail, (self._detail, 1)), on=self)

        bind(self, self.commands())
        self.list.selection_changed.connect(self._show_current)
        self.list.current_key_changed.connect(self._show_current)
        self.list.menu = lambda: self._decisions[::-1]
        self.list.clicked.connect(self._open_if_backlog)
        self.list.key_activated.connect(self._open_if_backlog)
        session.status_changed.connect(self.invalidate)

    def commands(self) -> list[Command]:
        review = self._review
        return [
            *self._decisions,
            Command("Clear what is outdated", self._clear_overtaken, "C"),
            Command("Reject with a note…", given(review, lambda r: r.ask_for_note()), "Shift+R"),
            Command(
                "Move to another place…", given(review, lambda r: r.ask_for_place()), "Shift+M"
            ),
            Command(
                "For its project, or for every one",
                given(self._of_a_memory, MemoryReview.switch_place),
                "W",
            ),
            Command(
                "With a guard, or without", given(self._of_a_memory, MemoryReview.switch_guard), "G"
            ),
            Command("Edit, then apply", given(review, lambda r: r.edit()), "E"),
            Command("Apply the edit", self._apply, "Ctrl+Return"),
            Command("Stop editing", self._stop_editing, "Esc"),
            Command("Next change", given(review, lambda r: r.diff.next_hunk()), "N"),
            Command("Previous change", given(review, lambda r: r.diff.previous_hunk()), "P"),
            Command("Accept or skip", self._toggle, "Space", self.list),
            Command(
                "In a conflict, keep today’s", given(review, lambda r: r.settle(take=False)), "M"
            ),
            Command(
                "In a conflict, take the proposal’s",
                given(review, lambda r: r.settle(take=True)),
                "T",
            ),
        ]

    def panes(self) -> list[QWidget]:
        review = self._review()
        return [self.list, *([review.diff, review.apply_button] if review else [])]

    def reveal(self, key: str) -> None:
        """`key` is a proposal's id, its subject, or the run that it came from."""
        self._wanted = key
        self.invalidate()

    def reload(self) -> None:
        waiting = [proposal for proposal in self._waiting() if proposal.id not in self._deciding]
        self._proposals = {proposal.id: proposal for proposal in waiting}
        wanted = self._find_wanted()
        self._clear_row.setVisible(bool(overtaken := self._overtaken()))
        self._clear.set_content(f"Clear {len(overtaken):,} outdated", "C")
        self._fill_list(waiting, wanted)
        self._wanted = ""
        self._show_current()

    def _find_wanted(self) -> str:
        for p in self._proposals.values() if self._wanted else ():
            if self._wanted in (p.id, p.summary.subject, p.summary.evidence.job):
                return p.id
        return ""

    def _fill_list(self, waiting: Sequence[Proposal], wanted: str) -> None:
        rest = backlog(waiting, self.session.status.overtaken)
        self._is_backlog_open = self._is_backlog_open and bool(rest)
        if not self._is_backlog_open:
            # Better ones that arrive never take away what the person is looking at.
            in_use = {wanted, self.list.current_key(), *self.list.selected_keys()}
            rest = [proposal for proposal in rest if proposal.id not in in_use]
        behind = {proposal.id for proposal in rest}
        groups = grouped([p for p in waiting if p.id not in behind], self.session.status)
        if self._is_backlog_open:
            groups["The rest"] = rest
        self._hidden = [] if self._is_backlog_open else rest
        keys: list[str] = []
        labels = {}
        for heading, members in groups.items():
            labels[len(keys)] = heading
            keys += [proposal.id for proposal in members]
        if self._hidden:
            keys.append(_MORE)
        self.list.wanted = wanted
        self.list.show_rows(keys, self._row, RowIndex.of(keys, labels))

    def _open_if_backlog(self) -> None:
        if self.list.current_key() == _MORE and self.list.selected_count() == 1:
            self._open_backlog()

    def _open_backlog(self) -> None:
        self._is_backlog_open = True
        self.reload()
        self._focus_list()

    def _toggle(self) -> None:
        if review := self._review():
            review.diff.toggle_hunk()
        else:
            self._open_if_backlog()

    def _selected(self) -> list[str]:
        return [key for key in self.list.selected_keys() if key != _MORE]

    def _row(self, key: str) -> Row:
        if key == _MORE:
            return Row(key, f"{len(self._hidden):,} more", "Learned from jobs", "ellipsis")
        proposal, status = self._proposals[key], self.session.status
        author = wording.who(proposal.actor, self.session.space.actor)
        job = status.job_of(proposal.summary.evidence.job) if proposal.is_learned else None
        evidence = proposal.summary.evidence
        # Every lesson rests on tool output, and its review says so.
        warn = "" if evidence.worked else evidence.caution
        if warn and proposal.recurrence:
            warn = f"{proposal.recurrence} · {warn}"
        if why := status.overtaken.get(proposal.id):
            warn = f"Outdated: {why}"
        elif proposal.id in status.stale_proposals:
            warn = "Changed since this was proposed"
        about = proposal.recurrence or (job.title if job else author)
        return Row(
            proposal.id,
            proposal.title,
            " · ".join(filter(None, (proposal.headline, proposal.project, about))),
            _look_of(proposal).icon,
            wording.seconds(proposal.time),
            warn=warn,
        )

    def _show_current(self) -> None:
        proposal = self._proposals.get(self.list.current_key() or "")
        hidden = counted(len(self._hidden), "more proposal")
        if self.list.selected_count() > 1:
            self.selection.title.setText(f"{counted(len(self._selected()), 'proposal')} selected")
            self.selection.left_out.setText(f"This leaves out the {hidden} behind the last row.")
            self.selection.left_out.setVisible(bool(self._hidden))
            self._detail.setCurrentWidget(self.selection)
        elif self.list.current_key() == _MORE:
            sentence = "The best ten are in view. These move up as you decide those."
            self._more.set_content("ellipsis", hidden, sentence, "Show all")
            self._detail.setCurrentWidget(self._more)
        elif proposal and _look_of(proposal).review not in self.reviews:
            self.session.next_turn(self, partial(self._build_review, proposal))
            self._detail.setCurrentWidget(self._blank)
        elif proposal:
            review = self.reviews[_look_of(proposal).review]
            review.show_proposal(proposal)
            self._detail.setCurrentWidget(review)
        else:
            self.empty.set_content(*self._emptiness())
            self._detail.setCurrentWidget(self.empty)

    def _review(self) -> Review | None:
        shown = self._detail.currentWidget()
        return shown if isinstance(shown, Review) else None

    def _of_a_memory(self) -> MemoryReview | None:
        return review if isinstance(review := self._review(), MemoryReview) else None

    def _build_review(self, proposal: Proposal) -> None:
        if (kind := _look_of(proposal).review) not in self.reviews:
            review = self.reviews[kind] = kind(self.session)
            review.decided.connect(self._decide_one)
            review.editing_ended.connect(self._focus_list)
            self._detail.addWidget(review)
        self.session.next_turn(self, self._show_current)

    def _stop_editing(self) -> None:
        if (review := self._review()) and review.own.is_editing():
            review.stop_editing()
        else:
            self.escaped.emit()

    def _apply(self) -> None:
        if review := self._review():
            review.apply()
        elif self.list.selected_count() > 1:
            keys = self._selected()
            self._decide(keys, lambda: self.session.space.inbox.apply(*keys))

    def _reject(self) -> None:
        if review := self._review():
            review.reject()
        elif keys := self._selected():
            self._decide(keys, lambda: self.session.space.inbox.reject(*keys))

    def _overtaken(self) -> list[str]:
        return [key for key in self.session.status.overtaken if key in self._proposals]

    def _clear_overtaken(self) -> None:
        if keys := self._overtaken():
            self._decide(keys, lambda: self.session.space.inbox.clear(*keys))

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
        self.list.setFocus()


def _look_of(proposal: Proposal) -> _Look:
    plain = _Look("file-text", MemoryReview if proposal.planned else WordsReview)
    return _LOOKS.get(proposal.kind, plain)
